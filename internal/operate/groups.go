package operate

import (
	"context"
	"slices"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/explain"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/names"
	"github.com/slipway-k8s/slipway/internal/spec"
)

// listGroups writes out the groups that a cluster takes from its template, so that one can be edited.
func listGroups(cluster *v1.ManagedCluster) {
	if cluster.Spec.ClusterTemplate != "" && len(cluster.Spec.NodeGroups) == 0 {
		for _, group := range cluster.Status.NodeGroups {
			cluster.Spec.NodeGroups = append(cluster.Spec.NodeGroups, v1.NodeGroup{Name: group.Name})
		}
	}
}

// GroupsOf lists the control plane and the node groups, those of a template too.
func GroupsOf(cluster *v1.ManagedCluster) []string {
	listed := cluster.DeepCopy()
	listGroups(listed)
	return spec.Parts(&listed.Spec)
}

// CheckGroup refuses a name that no group has.
func CheckGroup(cluster *v1.ManagedCluster, name string) error {
	if groups := GroupsOf(cluster); !slices.Contains(groups, name) {
		return Refuse("cluster %s has no group %s; %s", cluster.Name, finding.Quote(name), finding.Pick(name, groups))
	}
	return nil
}

// desired is a group's count, wherever it comes from.
func desired(cluster *v1.ManagedCluster, group string) int32 {
	if replicas, _ := spec.Machines(&cluster.Spec, group); replicas != nil && *replicas != nil {
		return **replicas
	}
	if group == names.ControlPlane {
		return cluster.Status.ControlPlane.Desired
	}
	if i := slices.IndexFunc(cluster.Status.NodeGroups, func(g v1.NodeGroupStatus) bool { return g.Name == group }); i >= 0 {
		return cluster.Status.NodeGroups[i].Desired
	}
	return 1
}

// NamedMachines returns the cluster's machines of some names, each once.
func (m *Manager) NamedMachines(ctx context.Context, cluster *v1.ManagedCluster, wanted []string) ([]explain.Machine, error) {
	machines, err := m.Machines(ctx, cluster)
	if err != nil {
		return nil, err
	}
	var known []string
	for _, machine := range machines {
		known = append(known, machine.Name)
		if machine.Phase == explain.Deleting && slices.Contains(wanted, machine.Name) {
			return nil, Refuse("%s is already being deleted; \"slipway why %s\" says what that waits for", machine.Name, cluster.Name)
		}
	}
	for _, name := range wanted {
		if !slices.Contains(known, name) {
			// The nearest name would be that of another machine, which is not a slip to act on.
			return nil, Refuse("cluster %s has no node %s; \"slipway describe %[1]s\" lists them", cluster.Name, finding.Quote(name))
		}
	}
	return slices.DeleteFunc(machines, func(machine explain.Machine) bool { return !slices.Contains(wanted, machine.Name) }), nil
}

// GroupStates counts the machines of the control plane and of each node group.
func GroupStates(cluster *v1.ManagedCluster, machines []explain.Machine) []v1.NodeGroupStatus {
	groups := append([]v1.NodeGroupStatus{{Name: names.ControlPlane, MachineCounts: cluster.Status.ControlPlane}}, cluster.Status.NodeGroups...)
	for _, machine := range machines {
		// A group that was removed from the spec still has machines for a while.
		if !slices.ContainsFunc(groups, func(group v1.NodeGroupStatus) bool { return group.Name == machine.Group }) {
			groups = append(groups, v1.NodeGroupStatus{Name: machine.Group})
		}
	}
	return groups
}
