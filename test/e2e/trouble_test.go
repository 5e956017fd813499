//go:build e2e

package e2e

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/test/harness"
)

func TestFirstMachineInTrouble(t *testing.T) {
	p := harness.NewLocalPlane(t, harness.Binary(t))
	admin := p.Client(t)
	stalls := func(t *testing.T, c cluster, file string) (id string) {
		t.Helper()
		result := p.Run(t, "apply", "--wait", "--timeout", harness.Patience.String(), "-f", file)
		assert.Equal(t, 1, result.Code)
		assert.Regexp(t, "is stalled: .*machine "+machines(t, p, c.name)[0].Name+" failed", result.Stderr)
		return clusterID(t, p, c.name)
	}

	t.Run("its death ends the wait, with its name", func(t *testing.T) {
		c := cluster{Plane: p, admin: admin, name: "dying"}
		file := c.file(t, "version: 1.34")
		p.Must(t, "apply", "-f", file)
		c.await(t, v1.ReasonWaitingForNodes, "running kubeadm")
		killMachine(t, clusterID(t, p, c.name), machines(t, p, c.name)[0].Name)

		id := stalls(t, c, file)
		p.Must(t, "delete", c.name, "--yes")
		assert.Equal(t, footprint{}, footprintOf(t, id))
	})

	t.Run("a failure of kubeadm is shown with the boot log", func(t *testing.T) {
		c := cluster{Plane: p, admin: admin, name: "failing"}
		// kubeadm takes this for the remains of another etcd.
		id := stalls(t, c, c.file(t, "version: 1.34, files: [{path: /var/lib/etcd/stray}]"))
		why := c.await(t, v1.ReasonMachineFailed, "/var/lib/etcd is not empty")
		assert.Contains(t, strings.Join(why.Evidence, "\n"), "boot log: [preflight] Running pre-flight checks")

		// GitOps tools delete in the foreground.
		stored := &v1.ManagedCluster{ObjectMeta: named(c.name)}
		require.NoError(t, admin.Delete(t.Context(), stored, client.PropagationPolicy(metav1.DeletePropagationForeground)))
		harness.Eventually(t, func(collect *assert.CollectT) {
			assert.True(collect, apierrors.IsNotFound(admin.Get(t.Context(), inDefault(c.name), stored)))
		})
		assert.Equal(t, footprint{}, footprintOf(t, id))
	})
}
