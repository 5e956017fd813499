package simulated

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/test/harness"
)

func workersWaitForKubeProxy(t *testing.T, p *harness.Plane) {
	c := upgradeUpToKubeProxy(t, p, "proxy")
	workers := c.names("a")

	c.rollKubeProxy(2, 1)
	c.awaitKubeProxy("has 1 of 2 pods available")
	assert.Equal(t, workers, c.names("a"))

	c.rollKubeProxy(2, 2)
	c.awaitReady()
	assert.NotEqual(t, workers, c.names("a"))
}

func workersOutwaitKubeProxy(t *testing.T, p *harness.Plane) {
	harness.Long(t)
	upgradeUpToKubeProxy(t, p, "stuck-proxy").awaitReady()
}

// upgradeUpToKubeProxy returns a cluster whose control plane is upgraded, and whose kube-proxy has yet to roll.
func upgradeUpToKubeProxy(t *testing.T, p *harness.Plane, name string) cluster {
	c := create(t, p, name, "nodeGroups: [{name: a}]")
	workers := c.names("a")
	c.rollKubeProxy(2, 2)
	c.must("upgrade", c.name, "--to", "1.34", "--yes")
	c.awaitKubeProxy("DaemonSet kube-system/kube-proxy is rolling out")
	require.Equal(t, workers, c.names("a"))
	return c
}

// rollKubeProxy plays the DaemonSet controller of two nodes, which a simulated cluster lacks.
func (c cluster) rollKubeProxy(updated, available int32) {
	c.Helper()
	inside, set := c.plane.Workload(c, c.name), &appsv1.DaemonSet{}
	require.NoError(c, inside.Get(c.Context(), client.ObjectKey{Namespace: "kube-system", Name: "kube-proxy"}, set))
	set.Status = appsv1.DaemonSetStatus{ObservedGeneration: set.Generation, DesiredNumberScheduled: 2, UpdatedNumberScheduled: updated, NumberAvailable: available}
	require.NoError(c, inside.Status().Update(c.Context(), set))
}

func (c cluster) awaitKubeProxy(evidence string) {
	c.Helper()
	harness.Eventually(c, func(t *assert.CollectT) {
		why := c.stored().Status.Why
		require.NotNil(t, why)
		assert.Contains(t, why.Cause, "the workers wait for kube-proxy")
		assert.Contains(t, strings.Join(why.Evidence, "\n"), evidence)
	})
	c.await(v1.ConditionReconciling, v1.ReasonWaitingForNodes)
}
