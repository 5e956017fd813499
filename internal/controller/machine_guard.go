package controller

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"

	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/explain"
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
	if _, chosen := doomed.Annotations[clusterv1.DeleteMachineAnnotation]; chosen {
		return admission.Allowed("")
	}
	cluster, err := find[clusterv1.Cluster](ctx, g.client, client.ObjectKey{Namespace: doomed.Namespace, Name: doomed.Spec.ClusterName})
	if err != nil {
		return admission.Errored(http.StatusInternalServerError, err)
	}
	if cluster == nil || !cluster.DeletionTimestamp.IsZero() || cluster.Labels[v1.LabelClusterID] == "" {
		return admission.Allowed("")
	}
	var machines clusterv1.MachineList
	if err := g.live.List(ctx, &machines, client.InNamespace(doomed.Namespace), client.MatchingLabels{clusterv1.ClusterNameLabel: cluster.Name}); err != nil {
		return admission.Errored(http.StatusInternalServerError, err)
	}
	if wrong, ok := explain.WrongSuccessor(explain.Machines(machines.Items, g.providers.IsDeadEnd), doomed.Name); ok {
		return admission.Denied(fmt.Sprintf("the rollout is stopped, since %s; see \"slipway why %s\"", wrong, cluster.Name))
	}
	return admission.Allowed("")
}
