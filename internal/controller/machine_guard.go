package controller

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/explain"
	"github.com/slipway-k8s/slipway/internal/names"
	"github.com/slipway-k8s/slipway/internal/render"
)

// machineGuard stops a rollout whose new machine has the wrong kubelet. Cluster
// API takes that machine for a good one and goes on to delete an old one, sooner
// than any controller could pause it. So that deletion is refused.
type machineGuard struct{ base }

// Handle implements admission.Handler.
func (g machineGuard) Handle(ctx context.Context, request admission.Request) admission.Response {
	var doomed clusterv1.Machine
	if err := json.Unmarshal(request.OldObject.Raw, &doomed); err != nil {
		return admission.Errored(http.StatusBadRequest, err)
	}
	if denial, err := g.whyNotOurs(ctx, &doomed); err != nil {
		return admission.Errored(http.StatusInternalServerError, err)
	} else if denial != "" {
		return admission.Denied(fmt.Sprintf("%s; see \"slipway why %s\"", denial, doomed.Spec.ClusterName))
	}
	switch wrong, err := g.wrongSuccessor(ctx, &doomed); {
	case err != nil:
		return admission.Errored(http.StatusInternalServerError, err)
	case wrong != nil:
		return admission.Denied(fmt.Sprintf("the rollout is stopped, since %s has the wrong kubelet; see \"slipway why %s\"", wrong.Name, doomed.Spec.ClusterName))
	}
	return admission.Allowed("")
}

// whyNotOurs says why this manager may delete no machine of a cluster, or returns "".
func (g machineGuard) whyNotOurs(ctx context.Context, doomed *clusterv1.Machine) (string, error) {
	key := client.ObjectKey{Namespace: doomed.Namespace, Name: doomed.Spec.ClusterName}
	switch revision, err := find[v1.ClusterRevision](ctx, g.live, key); {
	case revision == nil, revision.Hold.Is(v1.HoldForgetting):
		return "", err
	case revision.Hold.Is(v1.HoldClaiming) && metav1.HasAnnotation(doomed.ObjectMeta, v1.AnnotationWasDeleting):
		return "", nil
	case revision.Hold != nil:
		return "the cluster is on hold", nil
	case g.custodian.isTaken(ctx, key):
		return "another manager has claimed the cluster", nil
	}
	return "", nil
}

// wrongSuccessor returns the machine with a wrong kubelet for whose sake a healthy one would go, if any.
func (g machineGuard) wrongSuccessor(ctx context.Context, doomed *clusterv1.Machine) (*clusterv1.Machine, error) {
	if isMarked(doomed) || explain.Machines([]clusterv1.Machine{*doomed}, g.providers.IsDeadEnd)[0].Phase != explain.Ready {
		return nil, nil
	}
	key, group := client.ObjectKey{Namespace: doomed.Namespace, Name: doomed.Spec.ClusterName}, explain.GroupOf(doomed)
	cluster, err := find[clusterv1.Cluster](ctx, g.client, key)
	if cluster == nil || !cluster.DeletionTimestamp.IsZero() || cluster.Labels[v1.LabelClusterID] == "" {
		return nil, err
	}
	// A Cluster API that is not the built-in one may have seen a machine that the cache has not.
	machines, err := g.machines(ctx, g.live, key)
	members := membersOf(machines, group)
	for _, member := range members {
		// Cluster API writes a machine's conditions a moment before the rest of its status.
		if member.Status.NodeInfo == nil && meta.IsStatusConditionTrue(member.Status.Conditions, clusterv1.MachineNodeReadyCondition) {
			return nil, fmt.Errorf("the kubelet of %s is not known yet; try again", member.Name)
		}
	}
	wrong := slices.DeleteFunc(slices.Clone(members), func(m clusterv1.Machine) bool { return !explain.HasWrongKubelet(&m) })
	if len(wrong) == 0 {
		return nil, err
	}

	owner := &unstructured.Unstructured{}
	kind, name := render.DeploymentKind, names.Group(key.Name, group)
	if ref := cluster.Spec.ControlPlaneRef; group == names.ControlPlane && ref.Kind == render.TalosControlPlaneKind.Kind {
		kind, name = render.TalosControlPlaneKind, ref.Name
	} else if group == names.ControlPlane {
		kind = render.ControlPlaneKind
	}
	owner.SetGroupVersionKind(kind)
	if err := g.live.Get(ctx, client.ObjectKey{Namespace: key.Namespace, Name: name}, owner); err != nil || owner.GetDeletionTimestamp() != nil {
		return nil, client.IgnoreNotFound(err)
	}
	outdated, err := g.judge.Outdated(ctx, owner, nil, members)
	// The rollout goes on once it leads away from both, and a machine that the plan removes has gone.
	for _, machine := range wrong {
		if isMarked(&machine) || !slices.Contains(outdated, machine.Name) || !slices.Contains(outdated, doomed.Name) {
			return &machine, err
		}
	}
	return nil, err
}

func isMarked(machine *clusterv1.Machine) bool {
	return metav1.HasAnnotation(machine.ObjectMeta, clusterv1.DeleteMachineAnnotation)
}
