package controller

import (
	"context"
	"fmt"
	"maps"

	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/explain"
	"github.com/slipway-k8s/slipway/internal/names"
	"github.com/slipway-k8s/slipway/internal/plan"
	"github.com/slipway-k8s/slipway/internal/render"
	"github.com/slipway-k8s/slipway/internal/spec"
)

// waitingAnnotation marks a MachineDeployment that has annotations for the time that it waits.
const waitingAnnotation = "slipway.dev/waiting"

// waits reports whether a group's step has yet to come.
func waits(revision *v1.ClusterRevisionSpec, group string) bool {
	current, later := plan.Current(revision)
	_, now := stepOf(current, group)
	_, then := stepOf(later, group)
	return then && !now
}

// holdWaiting looks after the groups that wait for their step. One that an
// earlier plan left in mid-rollout is stopped there. The others may heal,
// although the control plane moves ahead of them.
func (r *clusterReconciler) holdWaiting(ctx context.Context, s *scope) error {
	return r.annotateDeployments(ctx, s, func(group string, deployment *clusterv1.MachineDeployment) error {
		if !waits(&s.revision.Spec, group) {
			return nil
		}
		content, err := runtime.DefaultUnstructuredConverter.ToUnstructured(deployment)
		if err != nil {
			return err
		}
		owner := &unstructured.Unstructured{Object: content}
		owner.SetGroupVersionKind(render.DeploymentKind)
		outdated, err := r.judge.Outdated(ctx, owner, nil, membersOf(s.machines, group))
		if len(outdated) > 0 {
			metav1.SetMetaDataAnnotation(&deployment.ObjectMeta, clusterv1.PausedAnnotation, "")
		}
		metav1.SetMetaDataAnnotation(&deployment.ObjectMeta, waitingAnnotation, "")
		maps.Copy(deployment.Annotations, render.Lagging())
		return err
	})
}

// releaseWaiting undoes that for each group whose turn has come, or for all if there is no revision to follow.
func (r *clusterReconciler) releaseWaiting(ctx context.Context, s *scope, revision *v1.ClusterRevisionSpec) error {
	return r.annotateDeployments(ctx, s, func(group string, deployment *clusterv1.MachineDeployment) error {
		_, stays := spec.Counts(revision)[group]
		// A group that is left out must be on its way before it wakes.
		isDue := revision == nil || !waits(revision, group) && (stays || !deployment.DeletionTimestamp.IsZero())
		if isDue && metav1.HasAnnotation(deployment.ObjectMeta, waitingAnnotation) {
			// The next apply puts back what the group's own rendering has.
			for _, key := range []string{waitingAnnotation, clusterv1.PausedAnnotation, clusterv1.MachineSetSkipPreflightChecksAnnotation, renderedAnnotation} {
				delete(deployment.Annotations, key)
			}
		}
		return nil
	})
}

func (r *clusterReconciler) annotateDeployments(ctx context.Context, s *scope, annotate func(group string, deployment *clusterv1.MachineDeployment) error) error {
	var deployments clusterv1.MachineDeploymentList
	if err := r.client.List(ctx, &deployments, client.InNamespace(s.key.Namespace), client.MatchingLabels{v1.LabelClusterID: s.revision.Spec.ID}); err != nil {
		return fmt.Errorf("listing MachineDeployments: %w", err)
	}
	for i := range deployments.Items {
		before := &deployments.Items[i]
		next := before.DeepCopy()
		err := annotate(before.Spec.Template.Labels[v1.LabelNodeGroup], next)
		if err == nil && !maps.Equal(before.Annotations, next.Annotations) {
			err = r.client.Patch(ctx, next, client.MergeFrom(before))
		}
		if client.IgnoreNotFound(err) != nil {
			return fmt.Errorf("annotating MachineDeployment %s: %w", before.Name, err)
		}
	}
	return nil
}

// limitLeavers gives the timeouts to the machines of a group that is left out, which is no longer
// rendered, and to those of a TalosControlPlane, which has no field for them.
func (r *clusterReconciler) limitLeavers(ctx context.Context, s *scope) error {
	limits, groups := render.Deletion(spec.HealingOf(&s.revision.Spec)), spec.Counts(&s.revision.Spec)
	for i := range s.machines {
		machine := &s.machines[i]
		group, next := explain.GroupOf(machine), machine.DeepCopy()
		next.Spec.Deletion.NodeDrainTimeoutSeconds, next.Spec.Deletion.NodeVolumeDetachTimeoutSeconds = limits.NodeDrainTimeoutSeconds, limits.NodeVolumeDetachTimeoutSeconds
		_, stays := groups[group]
		hasThem := (stays || waits(&s.revision.Spec, group)) && (group != names.ControlPlane || !spec.IsTalos(&s.revision.Spec.Cluster))
		if hasThem || group == "" || machine.DeletionTimestamp.IsZero() || equality.Semantic.DeepEqual(next, machine) {
			continue
		}
		if err := r.client.Patch(ctx, next, client.MergeFrom(machine)); client.IgnoreNotFound(err) != nil {
			return fmt.Errorf("limiting the deletion of machine %s: %w", machine.Name, err)
		}
	}
	return nil
}
