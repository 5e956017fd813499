package controller

import (
	"context"
	"fmt"

	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/explain"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/names"
)

// reportCluster works out the status from what exists, on every way out of a reconcile.
func (r clusterReconciler) reportCluster(ctx context.Context, s *scope, failure error) error {
	observed, err := r.observe(ctx, s)
	if err != nil {
		return err
	}
	var verdict explain.Verdict
	switch {
	case failure != nil:
		verdict = explain.Verdict{State: explain.Reconciling, Reason: v1.ReasonRetrying, Message: finding.Printable(failure.Error())}
	case !s.cluster.DeletionTimestamp.IsZero():
		verdict = explain.Deletion(observed)
	case s.findings.Refused():
		verdict = verdictOf(s.findings, "")
	default:
		verdict = explain.Cluster(observed)
	}
	before := s.cluster.DeepCopy()
	if observed.Revision != nil {
		describe(&s.cluster.Status, observed)
	}
	return r.report(ctx, before, s.cluster, &s.cluster.Status.Status, verdict)
}

func (r clusterReconciler) observe(ctx context.Context, s *scope) (observed explain.Observed, err error) {
	if s.revision == nil {
		return observed, nil
	}
	observed.Revision, observed.DeadEnd = &s.revision.Spec, r.providers.IsDeadEnd
	if observed.Cluster, err = find[clusterv1.Cluster](ctx, r.client, s.key); err != nil {
		return observed, fmt.Errorf("reading the Cluster: %w", err)
	}
	var machines clusterv1.MachineList
	if err := r.client.List(ctx, &machines, client.InNamespace(s.key.Namespace), client.MatchingFields{clusterIndex: s.cluster.Name}); err != nil {
		return observed, fmt.Errorf("listing Machines: %w", err)
	}
	observed.Machines = explain.Machines(machines.Items, observed.DeadEnd)
	return observed, nil
}

func describe(status *v1.ManagedClusterStatus, observed explain.Observed) {
	status.Version, status.Image = observed.Revision.Image.Version, observed.Revision.ImageName
	if cluster := observed.Cluster; cluster != nil && cluster.Spec.ControlPlaneEndpoint.IsValid() {
		status.Endpoint = "https://" + cluster.Spec.ControlPlaneEndpoint.String()
	}

	counts := observed.Counts()
	status.ControlPlane, status.NodeGroups = counts[names.ControlPlane], nil
	for _, group := range observed.Revision.Cluster.NodeGroups {
		status.NodeGroups = append(status.NodeGroups, v1.NodeGroupStatus{Name: group.Name, MachineCounts: counts[group.Name]})
	}
	var ready, desired int32
	for _, count := range counts {
		ready, desired = ready+count.Ready, desired+count.Desired
	}
	status.Nodes = fmt.Sprintf("%d/%d", ready, desired)
}
