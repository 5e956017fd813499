package review_test

import (
	"testing"

	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/autoscaler"
	"github.com/slipway-k8s/slipway/internal/spec"
)

func autoscaled(version string) *v1.ManagedCluster {
	cluster := newCluster(version)
	cluster.Spec.NodeGroups[0].Autoscale = &v1.Autoscale{Max: new(int32(10))}
	return cluster
}

func TestAnAutoscalerIsPinnedForEachMinorOfAnUpgrade(t *testing.T) {
	m := holding(newSite("here"), newImage("a", "1.33.4"), newImage("b", "1.34.3"), newImage("c", "1.35.1")).start(t, autoscaled("1.33"))
	m.Held.Running[spec.Ref(newCluster(""))].Autoscalers[0].Version = "v1.33.1"
	result := m.review(autoscaled("1.33"))
	require.False(t, accepted(t, result).Changed(), "a newer catalogue changes nothing")
	require.Equal(t, []string{"cluster-autoscaler v1.33.6"}, result.Updates(accepted(t, result)))

	next := accepted(t, m.review(autoscaled("1.35"))).Revision
	for minor, want := range map[int]string{33: "v1.33.1", 34: "v1.34.5", 35: "v1.35.2"} {
		pin, _ := autoscaler.PinFor(next, minor)
		require.Equal(t, v1.AutoscalerPin{Version: want, Repository: "registry.k8s.io/autoscaling/cluster-autoscaler"}, pin)
	}
	require.Empty(t, accepted(t, m.review(newCluster("1.33"))).Revision.Autoscalers)
}

func TestAMinorWithoutAnAutoscalerIsRefused(t *testing.T) {
	require.Contains(t, refused(t, holding(newSite("here"), newImage("a", "1.37.0")).review(autoscaled("1.37"))), "no cluster-autoscaler")
}

func TestAnAutoscaledGroupIsSizedForItsMaximumAndSurge(t *testing.T) {
	cluster := accepted(t, holding(newSite("here"), newImage("a", "1.34.3")).review(autoscaled("1.34")))
	require.Equal(t, (1+1)+(10+1), cluster.Request(nil).Machines)
}

func TestAClustersWayOfCountingReplacesItsTemplates(t *testing.T) {
	resolve := func(inTemplate, own *v1.ManagedCluster) v1.NodeGroup {
		own.Spec.ClusterTemplate = "base"
		template := &v1.ClusterTemplate{ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: "base"}, Spec: inTemplate.Spec}
		return accepted(t, holding(newSite("here"), newImage("a", "1.34.3"), template).review(own)).Revision.Cluster.NodeGroups[0]
	}
	fixed := newCluster("1.34")
	fixed.Spec.NodeGroups[0].Replicas = new(int32(3))
	require.NotNil(t, resolve(fixed, autoscaled("1.34")).Autoscale)
	require.Nil(t, resolve(autoscaled("1.34"), fixed).Autoscale)
}
