package controller

import (
	"context"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/explain"
	"github.com/slipway-k8s/slipway/internal/names"
	"github.com/slipway-k8s/slipway/internal/plan"
	"github.com/slipway-k8s/slipway/internal/render"
	"github.com/slipway-k8s/slipway/internal/site"
	"github.com/slipway-k8s/slipway/internal/spec"
)

// talosJudge adds the rule of a TalosControlPlane, whose provider's code cannot be linked: a machine is
// out of date if its version, its template or its configuration is another. What it has lost counts as the same.
type talosJudge struct {
	Judge
	live client.Reader
}

// Outdated implements Judge.
func (j talosJudge) Outdated(ctx context.Context, owner *unstructured.Unstructured, templates render.Objects, machines []clusterv1.Machine) (outdated []string, _ error) {
	if owner.GroupVersionKind() != render.TalosControlPlaneKind {
		return j.Judge.Outdated(ctx, owner, templates, machines)
	}
	version, _, _ := unstructured.NestedString(owner.Object, "spec", "version")
	template, _, _ := unstructured.NestedStringMap(owner.Object, "spec", "infrastructureTemplate")
	wanted, _, _ := unstructured.NestedFieldNoCopy(owner.Object, "spec", "controlPlaneConfig", "controlplane")
	for _, machine := range machines {
		infrastructure, err := j.part(ctx, template["apiVersion"], machine.Namespace, machine.Spec.InfrastructureRef)
		if err != nil {
			return nil, err
		}
		config, err := j.part(ctx, render.TalosTemplateKind.GroupVersion().String(), machine.Namespace, machine.Spec.Bootstrap.ConfigRef)
		if err != nil {
			return nil, err
		}
		source, isClone := infrastructure.GetAnnotations()[clusterv1.TemplateClonedFromNameAnnotation]
		has, exists := config.Object["spec"]
		if machine.Spec.Version != version || isClone && source != template["name"] || exists && !equality.Semantic.DeepEqual(has, wanted) {
			outdated = append(outdated, machine.Name)
		}
	}
	return outdated, nil
}

// part returns an empty object for one that is gone.
func (j talosJudge) part(ctx context.Context, apiVersion, namespace string, ref clusterv1.ContractVersionedObjectReference) (*unstructured.Unstructured, error) {
	object := &unstructured.Unstructured{}
	object.SetAPIVersion(apiVersion)
	object.SetKind(ref.Kind)
	if err := j.live.Get(ctx, client.ObjectKey{Namespace: namespace, Name: ref.Name}, object); client.IgnoreNotFound(err) != nil {
		return nil, fmt.Errorf("reading %s %s: %w", ref.Kind, ref.Name, err)
	}
	return object, nil
}

// healTalos deletes a control-plane machine that its health check has given up, which a
// TalosControlPlane never does. That then makes another, and drops the old member from etcd.
func (r *clusterReconciler) healTalos(ctx context.Context, s *scope) error {
	revision := &s.revision.Spec
	if !spec.IsTalos(&revision.Cluster) || !spec.HealingOf(revision).Enabled || revision.Failures[names.ControlPlane].Count >= spec.MaxFailures {
		return nil
	}
	var doomed []string
	for _, machine := range membersOf(s.machines, names.ControlPlane) {
		if conditions := machine.Status.Conditions; meta.IsStatusConditionFalse(conditions, clusterv1.MachineHealthCheckSucceededCondition) &&
			meta.IsStatusConditionFalse(conditions, clusterv1.MachineOwnerRemediatedCondition) {
			doomed = append(doomed, machine.Name)
		}
	}
	step := v1.RolloutStep{Group: names.ControlPlane, Replicas: *revision.Cluster.ControlPlane.Replicas}
	members := slices.DeleteFunc(slices.Clone(s.observed.Machines), func(m explain.Machine) bool { return m.Group != step.Group })
	if machine, ok := plan.NextToDelete(step, members, doomed); ok {
		return r.deleteMachine(ctx, s, step, machine.Name)
	}
	return nil
}

// nameAtSite is the machine's own, unless a TalosControlPlane has given its provider's object another.
func nameAtSite(renderer render.Renderer, machines []clusterv1.Machine, name string) string {
	i := slices.IndexFunc(machines, func(machine clusterv1.Machine) bool { return machine.Name == name })
	if i >= 0 && site.TalosOf(renderer.Provider, renderer.Revision).OwnMachineNames {
		return machines[i].Spec.InfrastructureRef.Name
	}
	return name
}
