package controller

import (
	"context"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/explain"
	"github.com/slipway-k8s/slipway/internal/names"
	"github.com/slipway-k8s/slipway/internal/plan"
	"github.com/slipway-k8s/slipway/internal/render"
	"github.com/slipway-k8s/slipway/internal/spec"
)

func stepOf(steps []v1.RolloutStep, group string) (v1.RolloutStep, bool) {
	if i := slices.IndexFunc(steps, func(step v1.RolloutStep) bool { return step.Group == group }); i >= 0 {
		return steps[i], true
	}
	return v1.RolloutStep{}, false
}

// advance moves the rollout on once every step that is under way is done.
func (r *clusterReconciler) advance(ctx context.Context, s *scope) error {
	current, later := plan.Current(&s.revision.Spec)
	if len(current) == 0 || !s.applied {
		return nil
	}
	finished := true
	for _, step := range current {
		done, err := r.follow(ctx, s, step)
		if err != nil {
			return err
		}
		finished = finished && done
	}
	if !finished || s.observed.AddonHoldsStep(later) || r.awaitsKubeProxy(ctx, s, current, later) {
		return nil
	}
	next := s.revision.Spec.DeepCopy()
	if step, ok := stepOf(current, names.ControlPlane); ok && spec.IsHosted(&next.Cluster) {
		next.HostedVersion = next.ImageAt(step).Spec.Version
	}
	if next.Rollout.Steps, next.Rollout.Since = later, metav1.Now(); len(later) == 0 {
		next.Rollout = nil
	}
	return r.record(ctx, s, next)
}

// follow does a step's own deletions, and reports whether the step is done. It
// judges the machines themselves, since their owner's status may be older than its spec.
func (r *clusterReconciler) follow(ctx context.Context, s *scope, step v1.RolloutStep) (bool, error) {
	members := slices.DeleteFunc(slices.Clone(s.observed.Machines), func(m explain.Machine) bool { return m.Group != step.Group })
	if !slices.Contains(spec.Parts(&s.revision.Spec.Cluster), step.Group) {
		return len(members) == 0, nil
	}
	step = s.observed.AsScaled(step)
	renderer, err := r.renderer(s)
	if err != nil {
		return false, err
	}
	objects, err := renderer.Step(step)
	if err != nil {
		return false, err
	}
	owner, err := r.own(ctx, objects.Owner())
	if err != nil || owner == nil || !hasStampOf(owner, stamped(objects.Owner())) {
		return false, err
	}
	if owner.GroupVersionKind() == render.KamajiControlPlaneKind {
		return explain.ReadControlPlane(owner).HasRolledOut(), nil
	}
	outdated, err := r.judge.Outdated(ctx, owner, objects, membersOf(s.machines, step.Group))
	if err != nil {
		return false, fmt.Errorf("judging the machines of %s: %w", step.Group, err)
	}

	if err := r.dropWrongWorkers(ctx, s, step, outdated); err != nil {
		return false, err
	}

	doomed := slices.Clone(step.Delete)
	for _, m := range members {
		// A control plane waits for every machine to be healthy before it replaces or removes any.
		isStuck := s.observed.IsStillborn(m) && slices.Contains(outdated, m.Name) || m.IsDead() && slices.Contains(step.Remove, m.Name)
		if step.Group == names.ControlPlane && isStuck {
			doomed = append(doomed, m.Name)
		}
	}
	if machine, ok := plan.NextToDelete(step, members, doomed); ok {
		return false, r.deleteMachine(ctx, s, step, machine.Name)
	}
	return len(outdated) == 0 && len(members) == int(step.Replicas) && !slices.ContainsFunc(members, func(m explain.Machine) bool {
		return m.Phase != explain.Ready || slices.Contains(doomed, m.Name)
	}), nil
}
