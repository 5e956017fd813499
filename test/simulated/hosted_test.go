package simulated

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/render"
	"github.com/slipway-k8s/slipway/test/harness"
)

const moreImages = `
---
{apiVersion: slipway.dev/v1, kind: NodeImage, metadata: {name: older}, spec: {site: pve, ref: older, version: 1.33.4, os: ubuntu}}
---
{apiVersion: slipway.dev/v1, kind: NodeImage, metadata: {name: old}, spec: {site: pve, ref: old, version: 1.34.3, os: ubuntu}}
---
{apiVersion: slipway.dev/v1, kind: NodeImage, metadata: {name: talos}, spec: {site: pve, ref: talos, os: talos, talos: {version: 1.12.6}}}
`

func installOtherControlPlanes(t *testing.T, p *harness.Plane) {
	p.InstallCRDs(t, "cluster-api-bootstrap-provider-talos", "v1beta1", "v1alpha3")
	p.InstallCRDs(t, "cluster-api-control-plane-provider-talos", "v1beta1", "v1alpha3")
	p.InstallCRDs(t, "cluster-api-control-plane-provider-kamaji", "v1beta2", "v1alpha2")
}

func TestTalosAndKamaji(t *testing.T) {
	p := harness.NewSimulatedPlane(t)
	p.InstallCRDs(t, "cluster-api-provider-proxmox", "v1beta2", "v1alpha2")
	exampleSite(t, p, "kamaji", moreImages)
	early := clusterOn(t, p, "early")
	require.Contains(t, p.Run(t, "plan", "-f", early.proxmoxFile(`version: "1.34", bootstrap: talos`)).Stderr, "slipway stack apply proxmox talos-bootstrap talos-control-plane")
	installOtherControlPlanes(t, p)

	t.Run("Talos", func(t *testing.T) {
		t.Parallel()
		talosCluster(clusterOn(t, p, "talos"))
	})
	t.Run("Kamaji", func(t *testing.T) {
		t.Parallel()
		hostedCluster(clusterOn(t, p, "hosting"), clusterOn(t, p, "guest"))
	})
}

// hostedCluster has the provider's real CRD, and writes the status as its controller would. No worker can join it.
func hostedCluster(host, c cluster) {
	const spec = "controlPlane: {type: kamaji}, nodeGroups: [{name: web}], "
	require.Contains(c, c.plane.Run(c, "apply", "-f", c.proxmoxFile(spec+`version: "1.33"`)).Stderr, "default/hosting, which has not started")
	host.must("apply", "-f", host.proxmoxFile(`version: "1.35", addons: {kamaji: {enabled: true}}`), "--wait")
	c.must("apply", "-f", c.proxmoxFile(spec+`version: "1.33"`))
	c.awaitWhy("Kamaji's provider has not taken up the control plane")
	host.refused("hosts the control planes of default/guest", "delete", host.name, "--yes")
	host.refused("hosts the control planes of default/guest", "apply", "-f", host.proxmoxFile(`version: "1.35"`), "--yes")

	condition := func(name, status string, generation int64) string {
		return fmt.Sprintf(`conditions: [{type: %s, status: %q, reason: Any, message: its word, observedGeneration: %d, lastTransitionTime: "2026-01-01T00:00:00Z"}]`, name, status, generation)
	}
	c.setStatus(c.controlPlane(render.KamajiControlPlaneKind), `{ready: false, version: "", `+condition("TenantControlPlaneAddressReady", "False", 1)+"}")
	c.awaitWhy("the control plane has no address: its word")
	// reach waits until the control plane is told to run a version, and then says that it does.
	reach := func(version string) {
		var controlPlane *unstructured.Unstructured
		harness.Eventually(c, func(t *assert.CollectT) {
			controlPlane = c.controlPlane(render.KamajiControlPlaneKind)
			assert.Contains(t, fmt.Sprint(controlPlane.Object["spec"]), "version:"+version)
		})
		require.Contains(c, c.specs("cluster.x-k8s.io/v1beta2", "MachineDeployment"), "version:v1.33.4", "the workers went ahead")
		c.setStatus(controlPlane, fmt.Sprintf("{ready: true, version: %s, replicas: 2, readyReplicas: 2, upToDateReplicas: 2, %s}",
			version, condition("KamajiControlPlaneIsReady", "True", controlPlane.GetGeneration())))
	}
	reach("v1.33.4")
	harness.Eventually(c, func(t *assert.CollectT) {
		assert.Equal(t, v1.MachineCounts{Desired: 2, Current: 2, Ready: 2}, c.stored().Status.ControlPlane)
		assert.Equal(t, "0/1", c.stored().Status.Nodes)
	})

	require.Equal(c, []string{"[] 2 1.34.11 [{spec.version 1.33.4 to 1.34.11}]", "[] 2 1.35.9 [{spec.version 1.34.11 to 1.35.9}]"}, c.planFor(c.proxmoxFile(spec+`version: "1.35"`)))
	c.must("upgrade", c.name, "--to", "1.34", "--yes")
	reach("v1.34.3")
	harness.Eventually(c, func(t *assert.CollectT) {
		assert.Contains(t, c.specs("cluster.x-k8s.io/v1beta2", "MachineDeployment"), "version:v1.34.3")
	})

	c.must("delete", c.name, "--yes", "--wait")
	require.Empty(c, c.specs(render.KamajiControlPlaneKind.GroupVersion().String(), render.KamajiControlPlaneKind.Kind))
	host.must("delete", host.name, "--yes")
}
