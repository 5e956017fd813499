// Package plan works out what a change does to a cluster's machines. It is pure.
package plan

import (
	"maps"
	"slices"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/names"
)

// Counts returns the number of machines that a revision asks for, by group.
// A nil revision asks for none.
func Counts(revision *v1.ClusterRevisionSpec) map[string]int32 {
	counts := map[string]int32{}
	if revision == nil {
		return counts
	}
	counts[names.ControlPlane] = *revision.Cluster.ControlPlane.Replicas
	for _, group := range revision.Cluster.NodeGroups {
		counts[group.Name] = *group.Replicas
	}
	return counts
}

// Changes lists the machines added and removed in going from the running
// revision, which is nil for a new cluster, to the next: control plane first.
func Changes(cluster string, running, next *v1.ClusterRevisionSpec) []v1.MachineChange {
	differences := Counts(next)
	for group, count := range Counts(running) {
		differences[group] -= count
	}
	var changes []v1.MachineChange
	for _, group := range slices.SortedFunc(maps.Keys(differences), names.CompareGroups) {
		if difference := differences[group]; difference != 0 {
			changes = append(changes, v1.MachineChange{Cluster: cluster, Group: group, Add: max(difference, 0), Remove: max(-difference, 0)})
		}
	}
	return changes
}
