package stack

import (
	"bytes"
	"net"
	"net/http"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/plane"
	"github.com/slipway-k8s/slipway/test/harness"
)

const meddler = "ipam-in-cluster: {version: v1.1.2, variables: {MODE: meddle}}"

func TestAnUpgradeLooksAfterTheClusters(t *testing.T) {
	standInForGitHub(t)
	m := managerOn(t, harness.NewSimulatedPlane(t))
	m.publishProxmox()
	m.shop.publishStandIn(t, ipam("v1.1.0", "v1", "v2"))
	m.shop.publishStandIn(t, ipam("v1.1.2", "v3", "v2", "v1"))
	m.must("apply", "-f", m.clusterFile("first", "1.33", 1), "-f", m.clusterFile("second", "1.33", 1), "--wait")

	m.step("a new provider pauses nothing", func(m manager) {
		assert.NotContains(m, m.must(m.applying("ipam-in-cluster: {version: v1.1.0}")...).Stderr, "paus")
	})
	m.step("the installed Stack limits a cluster's version", versionsAreLimited)
	m.step("an upgrade outlives the controllers, and replaces nothing", quietUpgrade)
	m.step("a backup came before it, and restores the release that ran", backedUpFirst)
	m.step("a machine that nobody asked for stops it", surpriseStopsIt)
	m.step("an unrelated change does not overrule the stop", func(m manager) {
		m.exits(1, "appeared in default/first", "stack", "apply", "proxmox")
		assert.Equal(m, []string{"first", "second"}, m.paused())
		// On a simulated plane, no cloud's provider runs.
		assert.Contains(m, m.installed(), "proxmox v0.9.1 Simulated")
		assert.True(m, m.exists(crd("proxmoxclusters.infrastructure.cluster.x-k8s.io")))
		assert.Len(m, m.Status(m).Managers, 1)
	})
	m.step("it can be undone", func(m manager) {
		m.must(m.applying("ipam-in-cluster: {version: v1.1.1}", "--yes")...)
		assert.Contains(m, m.installed(), "ipam-in-cluster v1.1.1 Upstream")
		assert.Empty(m, m.paused())
		assert.Equal(m, "written on trial", m.valueOf("trial", "v2"))
		m.must("apply", "-f", "first.yaml", "-f", "second.yaml", "--wait")
		assert.Len(m, m.machines("first"), 2)
	})
	m.step("a manager that dies once it is ready is undone", func(m manager) {
		harness.Long(m)
		m.exits(1, "asked to crash once it is ready", m.applying("ipam-in-cluster: {version: v1.1.2, variables: {MODE: crash-late}}", "--yes")...)
		assert.Contains(m, m.installed(), "ipam-in-cluster v1.1.1 Upstream")
		assert.Empty(m, m.paused())
	})
	m.step("a change can be taken back while it runs", takenBack)
	m.step("it can be overruled", func(m manager) {
		harness.Long(m)
		m.refuses("no change of the Stack has stopped", "stack", "resume", "--yes")
		m.exits(1, "appeared in default/second", m.applying(meddler, "--yes")...)
		m.refuses("pass --yes", "stack", "resume")
		m.must("stack", "resume", "--yes")
		assert.Empty(m, m.paused())
		assert.Contains(m, m.installed(), "ipam-in-cluster v1.1.2 Upstream")
	})
	m.step("a dead webhook does not block its own cure", deadWebhook)
}

func backedUpFirst(m manager) {
	restore := []string{"restore", m.Home.Backups(), "-i", m.Home.PKI(plane.BackupKey)}
	assert.Equal(m, "default/first\ndefault/second\n", m.must(append(restore, "--dry-run")...).Stdout)

	harness.Long(m)
	fresh := managerOn(m.T, harness.NewUnprivilegedPlane(m).Up(m, "--simulate"))
	fresh.shop.publishStandIn(m.T, ipam("v1.1.0", "v1", "v2"))
	fresh.must(restore...)
	assert.Contains(m, fresh.installed(), "ipam-in-cluster v1.1.0 Upstream")
	assert.Equal(m, []string{"first", "second"}, fresh.paused())
}

func takenBack(m manager) {
	harness.Long(m)
	repin := func(version string) {
		patch := `{"spec":{"components":{"ipam-in-cluster":{"version":"` + version + `","variables":null}}}}`
		require.NoError(m, m.admin.Patch(m.Context(), m.stack(), client.RawPatch(types.MergePatchType, []byte(patch))))
	}
	repin("v1.1.2")
	m.awaitTrial()
	repin("v1.1.1")
	m.must("stack", "apply", "--yes")
	assert.Contains(m, m.installed(), "ipam-in-cluster v1.1.1 Upstream")
	assert.Empty(m, m.paused())
}

func deadWebhook(m manager) {
	harness.Long(m)
	judge := ipam("v1.1.3", "v3", "v2", "v1")
	judge.JudgesClusters = true
	port := m.shop.publishStandIn(m.T, judge)
	m.shop.publishStandIn(m.T, ipam("v1.1.4", "v3", "v2", "v1"))
	m.must(m.applying("ipam-in-cluster: {version: v1.1.3}", "--yes")...)
	m.must("down")
	squatter, err := new(net.ListenConfig).Listen(m.Context(), "tcp", plane.ManagerAddress(port).String())
	require.NoError(m, err)
	go func() { _ = http.Serve(squatter, http.NotFoundHandler()) }()
	defer squatter.Close()
	m.Up(m)

	m.exits(1, "not ready after", m.applying("ipam-in-cluster: {version: v1.1.4, variables: {MODE: crash}}", "--yes", "--timeout", "1s")...)
	harness.Eventually(m, func(c *assert.CollectT) {
		change := m.stack().Status.Change
		assert.True(c, change != nil && change.Undoing && change.Phase == v1.PhaseTrying)
	})
	m.must(m.applying("ipam-in-cluster: {version: v1.1.4}", "--yes")...)
	assert.Empty(m, m.paused())
}

// awaitTrial waits until the first cluster has been resumed.
func (m manager) awaitTrial() {
	m.Helper()
	harness.Eventually(m, func(c *assert.CollectT) {
		change := m.stack().Status.Change
		require.NotNil(c, change)
		require.Equal(c, v1.PhaseTrying, change.Phase)
		assert.Equal(c, []string{"second"}, m.paused())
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
	m.refuses("this would pause clusters", m.applying("ipam-in-cluster: {version: v1.1.1}", "cilium", "--providers", "none")...)
	first, second := m.machines("first"), m.machines("second")

	upgrade := m.Command(m.applying("ipam-in-cluster: {version: v1.1.1}", "--yes")...)
	var said bytes.Buffer
	upgrade.Stderr = &said
	require.NoError(m, upgrade.Start())
	m.awaitTrial()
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
	// A cluster whose edit is refused is at rest all the same.
	first := &v1.ManagedCluster{ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: "first"}}
	require.NoError(m, m.admin.Patch(m.Context(), first, client.RawPatch(types.MergePatchType, []byte(`{"spec":{"clusterTemplate":"absent"}}`))))
	said := m.exits(1, "appeared in default/first, and nobody asked for it", m.applying(meddler, "--yes")...).Stderr
	assert.Contains(m, said, "go back to the earlier pin of ipam-in-cluster v1.1.1")
	require.NoError(m, m.Client(m).Create(m.Context(), widget(ipamName, "v3", "trial", "written on trial")))
	assert.Equal(m, []string{"first", "second"}, m.paused())
	assert.Equal(m, second, m.machines("second"))
	harness.Eventually(m, func(c *assert.CollectT) {
		assert.Contains(c, m.must("why", "second").Stdout, "an upgrade of Cluster API or a provider has stopped")
	})
}
