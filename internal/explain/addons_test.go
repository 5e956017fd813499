package explain

import (
	"testing"

	"github.com/stretchr/testify/assert"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/names"
)

func TestAnAddonIsBlamedBeforeNodesOnlyIfTheyNeedIt(t *testing.T) {
	network := v1.ClusterAddonSpec{Name: "cilium", Stage: v1.StageNetwork, Chart: &v1.Chart{Version: "1.20.4"}}
	own := v1.ClusterAddonSpec{Name: "dex", Stage: v1.StageUser}
	noNetwork := failing(clusterv1.MachineNodeReadyCondition, "NotReady", "no network")
	for _, test := range []struct {
		spec   v1.ClusterAddonSpec
		state  v1.AddonState
		nodes  []edit
		want   State
		reason string
	}{
		{network, v1.AddonInstalling, []edit{noNetwork}, Reconciling, "add-on cilium is not ready: why"},
		{network, v1.AddonFailed, []edit{noNetwork}, Stalled, "add-on cilium failed: why; cure"},
		{network, v1.AddonReady, []edit{noNetwork}, Reconciling, "cp is NotReady: no network"},
		{own, v1.AddonFailed, []edit{noNetwork}, Reconciling, "cp is NotReady: no network"},
		{own, v1.AddonFailed, nil, Stalled, "add-on dex failed: why; cure"},
		{own, v1.AddonUnmanaged, nil, Settled, "2 nodes ready"},
	} {
		o := observed(machine("cp", names.ControlPlane, test.nodes...), machine("w", "a", test.nodes...))
		o.Addons = Addons([]v1.ClusterAddonSpec{test.spec}, []v1.ClusterAddon{{
			Spec: test.spec, Status: v1.ClusterAddonStatus{State: test.state, Version: test.spec.Version(), Message: "why", Cure: "cure"},
		}})
		verdict := Cluster(o)
		assert.Equal(t, []any{test.want, test.reason}, []any{verdict.State, verdict.Line()})
	}
}

func TestAStateOfAnEarlierSpecIsNotShown(t *testing.T) {
	was := v1.ClusterAddonSpec{Name: "cilium", Stage: v1.StageNetwork, Chart: &v1.Chart{Version: "1.19.6"}}
	due := *was.DeepCopy()
	due.Chart.Version = "1.20.4"
	ready := v1.ClusterAddonStatus{State: v1.AddonReady, Version: "1.19.6"}
	o := Observed{Addons: Addons([]v1.ClusterAddonSpec{due}, []v1.ClusterAddon{{Spec: was, Status: ready}})}
	assert.Equal(t, v1.AddonStatus{Name: "cilium", Version: "1.19.6", State: v1.AddonWaiting}, o.Addons[0].AddonStatus)
	assert.True(t, o.AddonHoldsStep([]v1.RolloutStep{{Group: names.ControlPlane}}))
	assert.False(t, o.AddonHoldsStep([]v1.RolloutStep{{Group: "a"}, {Group: names.ControlPlane, Step: 1}}), "workers may catch up meanwhile")
}
