package plan_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/plan"
)

func revision(controlPlane int32, groups map[string]int32) *v1.ClusterRevisionSpec {
	cluster := v1.ManagedClusterSpec{ControlPlane: v1.ControlPlane{Replicas: &controlPlane}}
	for name, replicas := range groups {
		cluster.NodeGroups = append(cluster.NodeGroups, v1.NodeGroup{Name: name, Replicas: &replicas})
	}
	return &v1.ClusterRevisionSpec{Cluster: cluster}
}

func TestChanges(t *testing.T) {
	running := revision(3, map[string]int32{"batch": 2, "web": 4, "idle": 0})

	require.Equal(t, []v1.MachineChange{
		{Cluster: "c", Group: "control-plane", Add: 3}, {Cluster: "c", Group: "batch", Add: 2}, {Cluster: "c", Group: "web", Add: 4},
	}, plan.Changes("c", nil, running))

	require.Empty(t, plan.Changes("c", running, revision(3, map[string]int32{"batch": 2, "web": 4})))

	// A renamed group keeps its count and none of its machines.
	require.Equal(t, []v1.MachineChange{
		{Cluster: "c", Group: "control-plane", Remove: 2}, {Cluster: "c", Group: "batch", Remove: 2},
		{Cluster: "c", Group: "jobs", Add: 2}, {Cluster: "c", Group: "web", Add: 1},
	}, plan.Changes("c", running, revision(1, map[string]int32{"jobs": 2, "web": 5})))
}
