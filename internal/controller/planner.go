package controller

import (
	"context"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/intstr"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/addon"
	"github.com/slipway-k8s/slipway/internal/explain"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/plan"
	"github.com/slipway-k8s/slipway/internal/render"
	"github.com/slipway-k8s/slipway/internal/review"
	"github.com/slipway-k8s/slipway/internal/spec"
)

// plan works out what a cluster's next revision does to its machines. A
// ClusterPlan and the cluster controller both call it, and so agree.
func (b base) plan(ctx context.Context, findings *finding.List, cluster review.Cluster) (plan.Plan, error) {
	change := changeOf(cluster)
	// Without patches, a new cluster's objects are of a shape that tests have proved.
	if cluster.Running == nil && len(cluster.Revision.Cluster.Patches) == 0 {
		return plan.Make(change, nil), nil
	}
	var machines []clusterv1.Machine
	var err error
	if cluster.Running != nil {
		if machines, err = b.machines(ctx, b.live, change.Key); err != nil {
			return plan.Plan{}, err
		}
		change.Machines = explain.Machines(machines, b.providers.IsDeadEnd)
		if change.Scaled, err = scaled(ctx, b.live, change.Key.Namespace, cluster.Running); err != nil {
			return plan.Plan{}, err
		}
	}

	// Only a group's first target can be tried: Cluster API refuses to skip a minor.
	targets, firsts := change.Targets(), map[string]render.Objects{}
	objects, err := change.Compose(func(group string) (_ render.Objects, err error) {
		firsts[group], err = change.Step(targets[slices.IndexFunc(targets, func(step v1.RolloutStep) bool { return step.Group == group })])
		return firsts[group], err
	})
	if err != nil {
		return plan.Plan{}, err
	}
	if accepted, err := b.dryRun(ctx, findings.About(spec.Ref(cluster.Object)), objects); err != nil || !accepted {
		return plan.Plan{}, err
	}
	judgements := map[string]plan.Judgement{}
	for group, objects := range firsts {
		outdated, err := b.judge.Outdated(ctx, objects.Owner(), objects, membersOf(machines, group))
		if err != nil {
			return plan.Plan{}, fmt.Errorf("judging the machines of %s: %w", group, err)
		}
		judgements[group] = plan.Judgement{Outdated: outdated, Surge: surgeOf(objects.Owner())}
	}
	return plan.Make(change, judgements), nil
}

func changeOf(cluster review.Cluster) plan.Change {
	return plan.Change{
		Addons:   addon.Changes(cluster.Addons()),
		Renderer: cluster.Renderer(), Running: cluster.Running, Hops: cluster.Hops,
		RemoveFirst: spec.RemoveFirst(cluster.Object), Replace: cluster.Replace,
	}
}

// dryRun turns each object into what the API server would store, with its
// defaults and what other writers have set. It reports whether all would be accepted.
func (b base) dryRun(ctx context.Context, report finding.Report, objects render.Objects) (bool, error) {
	accepted := true
	for _, object := range objects {
		live, err := b.own(ctx, object)
		if err != nil {
			return false, err
		}
		if live != nil && matches(live, stamped(object)) {
			object.Object = live.Object
			continue
		}
		switch err := b.write(ctx, object, client.DryRunAll); {
		case apierrors.IsInvalid(err), apierrors.IsForbidden(err), apierrors.IsBadRequest(err):
			report.Field("spec").Error("the API server would refuse this: "+err.Error(), "change or remove the field or patch that it names")
			accepted = false
		case err != nil:
			return false, err
		}
	}
	return accepted, nil
}

func membersOf(machines []clusterv1.Machine, group string) []clusterv1.Machine {
	return slices.DeleteFunc(slices.Clone(machines), func(machine clusterv1.Machine) bool { return explain.GroupOf(&machine) != group })
}

// surgeOf reads a stored owner's maxSurge, which Talos's control plane keeps where Cluster API's kinds once did.
func surgeOf(owner *unstructured.Unstructured) int32 {
	replicas, _, _ := unstructured.NestedInt64(owner.Object, "spec", "replicas")
	value, found, _ := unstructured.NestedFieldNoCopy(owner.Object, "spec", "rollout", "strategy", "rollingUpdate", "maxSurge")
	if !found {
		value, _, _ = unstructured.NestedFieldNoCopy(owner.Object, "spec", "rolloutStrategy", "rollingUpdate", "maxSurge")
	}
	surge, err := intstr.GetScaledValueFromIntOrPercent(new(intstr.Parse(fmt.Sprint(value))), int(replicas), true)
	if err != nil {
		return 1
	}
	return int32(surge)
}
