package site_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/explain"
	"github.com/slipway-k8s/slipway/internal/site"
	"github.com/slipway-k8s/slipway/internal/spec"
)

func TestAnAutoscaledGroupTakesOnlyTheRoomOfItsMachines(t *testing.T) {
	running := spec.DefaultCluster(&v1.ManagedClusterSpec{NodeGroups: []v1.NodeGroup{
		{Name: "fixed", Replicas: new(int32(3))}, {Name: "tidal", Autoscale: &v1.Autoscale{Max: new(int32(9))}},
	}})
	cluster := site.Cluster{Running: &v1.ClusterRevisionSpec{Cluster: running}, Machines: []explain.Machine{{Group: "fixed"}, {Group: "tidal"}}}
	require.Equal(t, []int32{3, 1, 0}, []int32{cluster.Had("fixed"), cluster.Had("tidal"), site.Cluster{}.Had("tidal")})
}
