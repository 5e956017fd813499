package controller

import (
	"context"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/explain"
	"github.com/slipway-k8s/slipway/internal/names"
	"github.com/slipway-k8s/slipway/internal/plan"
)

// ownMark is the value by which Slipway knows the deletion marks that it has set.
const ownMark = "slipway"

// markForRemoval has Cluster API remove the machines that the plan named, and no
// others. A shrink that was withdrawn keeps its marks until the owner's count is
// restored, or Cluster API would pick for itself. It reports whether it changed any.
func (r *clusterReconciler) markForRemoval(ctx context.Context, s *scope, restored bool) (changed bool, _ error) {
	current, _ := plan.Current(&s.revision.Spec)
	for i := range s.machines {
		machine := &s.machines[i]
		step, _ := stepOf(current, explain.GroupOf(machine))
		mark, has := machine.Annotations[clusterv1.DeleteMachineAnnotation]
		next := machine.DeepCopy()
		switch wanted := slices.Contains(step.Remove, machine.Name); {
		case wanted && !has:
			metav1.SetMetaDataAnnotation(&next.ObjectMeta, clusterv1.DeleteMachineAnnotation, ownMark)
		// Another's mark would take the place of a machine that the plan named.
		case !wanted && has && (mark == ownMark && restored || len(step.Remove) > 0):
			delete(next.Annotations, clusterv1.DeleteMachineAnnotation)
		default:
			continue
		}
		if err := r.client.Patch(ctx, next, client.MergeFrom(machine)); client.IgnoreNotFound(err) != nil {
			return false, fmt.Errorf("marking machine %s: %w", machine.Name, err)
		}
		changed = true
	}
	return changed, nil
}

// deleteMachine first makes sure, past the cache, that no other of its group is going.
func (r *clusterReconciler) deleteMachine(ctx context.Context, s *scope, step v1.RolloutStep, name string) error {
	machines, err := r.machines(ctx, r.live, s.key)
	if err != nil {
		return err
	}
	members := membersOf(machines, step.Group)
	cached := membersOf(s.machines, step.Group)
	for _, machine := range members {
		if !machine.DeletionTimestamp.IsZero() || !slices.ContainsFunc(cached, func(seen clusterv1.Machine) bool { return seen.UID == machine.UID }) {
			return nil
		}
	}
	i := slices.IndexFunc(members, func(machine clusterv1.Machine) bool { return machine.Name == name })
	if i < 0 || len(members) != len(cached) {
		return nil
	}
	if err := r.client.Delete(ctx, &members[i], client.Preconditions{UID: &members[i].UID}); client.IgnoreNotFound(err) != nil {
		return fmt.Errorf("deleting machine %s: %w", name, err)
	}
	return nil
}

// dropWrongWorkers undoes a stopped rollout's last move. Cluster API took a worker
// with the wrong kubelet for a good one, and shrank the old machine set for it. It
// would now delete a healthy machine before the one that the plan removes.
func (r *clusterReconciler) dropWrongWorkers(ctx context.Context, s *scope, step v1.RolloutStep, outdated []string) error {
	members := membersOf(s.machines, step.Group)
	if step.Group == names.ControlPlane || !slices.ContainsFunc(members, func(m clusterv1.Machine) bool {
		return explain.HasWrongKubelet(&m) && slices.Contains(step.Remove, m.Name) && slices.Contains(outdated, m.Name)
	}) {
		return nil
	}
	staying := map[string]int32{}
	for _, machine := range members {
		set := machine.Labels[clusterv1.MachineSetNameLabel]
		count := staying[set]
		if machine.DeletionTimestamp.IsZero() && !slices.Contains(step.Remove, machine.Name) {
			count++
		}
		staying[set] = count
	}
	for name, count := range staying {
		set, err := find[clusterv1.MachineSet](ctx, r.client, client.ObjectKey{Namespace: s.key.Namespace, Name: name})
		if set != nil && ptr.Deref(set.Spec.Replicas, 0) != count {
			before := set.DeepCopy()
			set.Spec.Replicas = &count
			err = r.client.Patch(ctx, set, client.MergeFromWithOptions(before, client.MergeFromWithOptimisticLock{}))
		}
		if err != nil {
			return fmt.Errorf("resizing machine set %s: %w", name, err)
		}
	}
	return nil
}
