//go:build e2e

package e2e

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/names"
	"github.com/slipway-k8s/slipway/test/harness"
)

// isHealed lets the two deaths overlap, since Kubernetes takes 50 seconds to notice each.
func (c cluster) isHealed(t *testing.T) {
	id, workload := clusterID(t, c.Plane, c.name), c.Workload(t, c.name)
	workers, controlPlane := c.names(t, "web"), c.names(t, names.ControlPlane)
	c.patch(t, `{"spec": {"healing": {"unhealthyAfter": "20s"}}}`)
	c.await(t, v1.ReasonReady, "")

	service := startProbe(t, workload, 2)
	killMachine(t, id, workers[0])
	assert.Contains(t, c.await(t, v1.ReasonMachineFailed, "^machine "+workers[0]+" failed").Cure, "replaced once it has been down for 20s")
	harness.Eventually(t, func(c *assert.CollectT) {
		assert.NotEmpty(c, service.read().failures, "the probe that judged the upgrade must notice a real fault")
	})
	service.stop()

	killMachine(t, id, controlPlane[0])
	c.await(t, v1.ReasonMachineFailed, "^machine "+controlPlane[0]+" failed")
	harness.Eventually(t, func(c *assert.CollectT) {
		assert.NoError(c, client.IgnoreAlreadyExists(workload.Create(t.Context(), &corev1.ConfigMap{ObjectMeta: named("after-the-loss")})))
	})
	assert.Contains(t, c.names(t, names.ControlPlane), controlPlane[0], "the API took a write before the machine was replaced")

	require.EventuallyWithT(t, func(collect *assert.CollectT) {
		assert.True(collect, meta.IsStatusConditionTrue(c.status(t).Conditions, v1.ConditionReady))
		assert.False(collect, slices.ContainsFunc(containers(t, id), func(name string) bool { return name == workers[0] || name == controlPlane[0] }))
	}, longWait, time.Second)
	assert.Subset(t, namesOf(requireWhole(t, c.Plane, c.name, 5)), slices.Concat(workers[1:], controlPlane[1:]), "no healthy machine was replaced")
	awaitWeb(t, workload)

	// On a busy host, so short a time could condemn a node that is only slow.
	c.patch(t, `{"spec": {"healing": null}}`)
}
