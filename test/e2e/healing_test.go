//go:build e2e

package e2e

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/names"
	"github.com/slipway-k8s/slipway/test/harness"
)

func (c cluster) healsWorker(t *testing.T) {
	workload, dead := c.Workload(t, c.name), c.names(t, "web")[0]
	service := startProbe(t, workload, 2)
	others := c.kill(t, dead)
	harness.Eventually(t, func(c *assert.CollectT) {
		assert.NotEmpty(c, service.read().failures, "the probe that judged the upgrade must notice a real fault")
	})
	service.stop()
	c.awaitHealing(t, dead, others)
	awaitWeb(t, workload)
}

func (c cluster) losesControlPlaneMachine(t *testing.T) {
	workload, dead := c.Workload(t, c.name), c.names(t, names.ControlPlane)[0]
	others := c.kill(t, dead)
	harness.Eventually(t, func(c *assert.CollectT) {
		assert.NoError(c, client.IgnoreAlreadyExists(workload.Create(t.Context(), &corev1.ConfigMap{ObjectMeta: named("after-the-loss")})))
	})
	assert.Contains(t, c.names(t, names.ControlPlane), dead, "the API took a write before the machine was replaced")

	t.Run("and it is replaced", func(t *testing.T) {
		takesLong(t)
		c.awaitHealing(t, dead, others)
	})
}

// kill stops a machine, waits until it is named, and returns the others.
func (c cluster) kill(t *testing.T, machine string) (others []string) {
	t.Helper()
	others = slices.DeleteFunc(namesOf(machines(t, c.Plane, c.name)), func(name string) bool { return name == machine })
	killMachine(t, clusterID(t, c.Plane, c.name), machine)
	why := c.await(t, v1.ReasonMachineFailed, "^machine "+machine+" failed: the machine has stopped")
	assert.Contains(t, why.Cure, "replaced once Kubernetes has had it as not ready for 5m")
	return others
}

// awaitHealing shortens healing's patience only until the dead machine is
// condemned. On a busy host, it could otherwise condemn a node that is only slow.
func (c cluster) awaitHealing(t *testing.T, dead string, others []string) {
	t.Helper()
	c.patch(t, `{"spec": {"healing": {"unhealthyAfter": "10s"}}}`)
	harness.Eventually(t, func(collect *assert.CollectT) {
		var machine clusterv1.Machine
		err := c.admin.Get(t.Context(), inDefault(dead), &machine)
		assert.True(collect, apierrors.IsNotFound(err) || machine.DeletionTimestamp != nil, "%s is still there", dead)
	})
	c.patch(t, `{"spec": {"healing": null}}`)
	c.await(t, v1.ReasonReady, "5 nodes ready")

	now := namesOf(requireWhole(t, c.Plane, c.name, 5))
	assert.NotContains(t, now, dead)
	assert.Subset(t, now, others, "no healthy machine was replaced")
}
