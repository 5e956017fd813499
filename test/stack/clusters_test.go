package stack

import (
	"bytes"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/test/harness"
)

const meddler = "ipam-in-cluster: {version: v1.1.2, variables: {MODE: meddle}}"

func TestAnUpgradeLooksAfterTheClusters(t *testing.T) {
	standInForGitHub(t)
	m := managerOn(t, harness.NewSimulatedPlane(t))
	m.publishProxmox()
	for _, version := range []string{"v1.1.0", "v1.1.2"} {
		m.shop.publishStandIn(t, ipam(version, "v1", "v2"))
	}
	m.must("apply", "-f", m.clusterFile("first", "1.33", 1), "-f", m.clusterFile("second", "1.33", 1), "--wait")

	m.step("a new provider pauses nothing", func(m manager) {
		assert.NotContains(m, m.must(m.applying("ipam-in-cluster: {version: v1.1.0}")...).Stderr, "paus")
	})
	m.step("the installed Stack limits a cluster's version", versionsAreLimited)
	m.step("an upgrade outlives the controllers, and replaces nothing", quietUpgrade)
	m.step("a machine that nobody asked for stops it", surpriseStopsIt)
	m.step("it can be undone", func(m manager) {
		m.must(m.applying("ipam-in-cluster: {version: v1.1.1}", "--yes")...)
		assert.Contains(m, m.installed(), "ipam-in-cluster v1.1.1 Upstream")
		assert.Empty(m, m.paused())
		m.must("apply", "-f", "first.yaml", "-f", "second.yaml", "--wait")
		assert.Len(m, m.machines("first"), 2)
	})
	m.step("it can be overruled", func(m manager) {
		harness.Long(m)
		m.refuses("no change of the Stack has stopped", "stack", "resume", "--yes")
		m.exits(1, "appeared in default/second", m.applying(meddler, "--yes")...)
		m.refuses("pass --yes", "stack", "resume")
		m.must("stack", "resume", "--yes")
		assert.Empty(m, m.paused())
		assert.Contains(m, m.installed(), "ipam-in-cluster v1.1.2 Upstream")
	})
	m.step("no cloud's provider runs on a simulated plane", func(m manager) {
		m.must("stack", "apply", "proxmox")
		assert.Contains(m, m.installed(), "proxmox v0.9.1 Simulated")
		assert.True(m, m.exists(crd("proxmoxclusters.infrastructure.cluster.x-k8s.io")))
		assert.Len(m, m.Status(m).Managers, 1)
	})
}

func versionsAreLimited(m manager) {
	m.refuses("cluster default/first would not be supported", m.applying("ipam-in-cluster: {version: v1.1.0}, cilium: {version: 1.21.0}")...)
	m.must(m.applying("ipam-in-cluster: {version: v1.1.0}, cilium: {version: 1.18.14}")...)
	m.refuses("cilium 1.18.14", "apply", "-f", m.clusterFile("new", "1.34", 1))
	direct := &v1.ManagedCluster{ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: "new"}, Spec: v1.ManagedClusterSpec{Site: "local", Version: "1.34"}}
	require.ErrorContains(m, m.admin.Create(m.Context(), direct), "Kubernetes 1.34.3 is too new: cilium 1.18.14")
}

func quietUpgrade(m manager) {
	m.refuses("cluster-api would go back from", m.applying("cluster-api: {version: v1.13.6}", "--yes")...)
	m.refuses("this would pause clusters", m.applying("ipam-in-cluster: {version: v1.1.1}")...)
	first, second := m.machines("first"), m.machines("second")

	upgrade := m.Command(m.applying("ipam-in-cluster: {version: v1.1.1}", "--yes")...)
	var said bytes.Buffer
	upgrade.Stderr = &said
	require.NoError(m, upgrade.Start())
	harness.Eventually(m, func(c *assert.CollectT) {
		change := m.stack().Status.Change
		require.NotNil(c, change)
		require.Equal(c, v1.PhaseTrying, change.Phase)
		assert.Equal(c, []string{"second"}, m.paused())
	})
	// The user's own pause outlasts the upgrade's.
	m.must("pause", "second")
	require.NoError(m, syscall.Kill(m.Status(m).Parts[2].PID, syscall.SIGKILL))
	require.NoError(m, upgrade.Wait(), said.String())

	assert.Contains(m, said.String(), "resuming default/first first")
	assert.Equal(m, []string{"second"}, m.paused())
	m.must("resume", "second", "--wait")
	m.must("apply", "-f", "first.yaml", "--wait")
	assert.Equal(m, first, m.machines("first"))
	assert.Equal(m, second, m.machines("second"))
	m.refuses("ipam-in-cluster would go back from v1.1.1 to v1.1.0", m.applying("ipam-in-cluster: {version: v1.1.0}", "--yes")...)
}

func surpriseStopsIt(m manager) {
	second := m.machines("second")
	said := m.exits(1, "appeared in default/first, and nobody asked for it", m.applying(meddler, "--yes")...).Stderr
	assert.Contains(m, said, "go back to ipam-in-cluster v1.1.1")
	assert.Equal(m, []string{"first", "second"}, m.paused())
	assert.Equal(m, second, m.machines("second"))
	harness.Eventually(m, func(c *assert.CollectT) {
		assert.Contains(c, m.must("why", "second").Stdout, "an upgrade of Cluster API or a provider has stopped")
	})
}
