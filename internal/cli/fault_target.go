package cli

import (
	"context"
	"errors"
	"slices"

	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	simv1 "github.com/slipway-k8s/slipway/api/simulator/v1alpha1"
	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/names"
	"github.com/slipway-k8s/slipway/internal/operate"
)

// faultTarget is what a cluster has for a fault to name.
type faultTarget struct {
	// missing says why, if there is no such cluster.
	missing       error
	groups, nodes []string
}

func (f *clusterFaults) target(ctx context.Context) (faultTarget, error) {
	target := faultTarget{groups: []string{names.ControlPlane}}
	var machines clusterv1.MachineList
	if err := f.client.List(ctx, &machines, client.InNamespace(f.key.Namespace), client.MatchingLabels{clusterv1.ClusterNameLabel: f.key.Name}); err != nil {
		return target, err
	}
	for _, machine := range machines.Items {
		if machine.Status.NodeRef.IsDefined() {
			target.nodes = append(target.nodes, machine.Name)
		}
		if group := machine.Labels[v1.LabelNodeGroup]; group != "" {
			target.groups = append(target.groups, group)
		}
	}
	cluster, err := f.manager.Cluster(ctx, f.key.Name)
	switch {
	case err == nil:
		for _, group := range cluster.Spec.NodeGroups {
			target.groups = append(target.groups, group.Name)
		}
	case !errors.As(err, new(operate.MissingError)):
		return target, err
	case len(machines.Items) == 0:
		// With machines, it is a cluster of Cluster API's alone.
		target.missing = refuse("%v", err)
	}
	slices.Sort(target.groups)
	target.groups = slices.Compact(target.groups)
	return target, nil
}

func (t faultTarget) check(fault simv1.Fault) error {
	switch {
	case t.missing != nil && strikesAtBoot(fault.Kind):
		return nil
	case t.missing != nil:
		return t.missing
	case fault.Group != "" && !slices.Contains(t.groups, fault.Group):
		return refuse("the cluster has no group %s; %s", finding.Quote(fault.Group), finding.Pick(fault.Group, t.groups))
	case fault.Machine != "" && len(t.nodes) == 0:
		return refuse("none of the cluster's machines is a node yet; wait for one")
	case fault.Machine != "" && !slices.Contains(t.nodes, fault.Machine):
		return refuse("the cluster has no machine %s that is a node; use one of: %s", finding.Quote(fault.Machine), finding.Choices(t.nodes))
	}
	return nil
}
