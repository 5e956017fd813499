//go:build upstream

package stack

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/slipway-k8s/slipway/test/harness"
	"github.com/slipway-k8s/slipway/test/releases"
)

// publishClusterAPI builds the managers and manifests of the Cluster API that
// test/upstream/clusterapi pins, and returns its version and its pin.
func (m manager) publishClusterAPI() (version, pin string) {
	m.Helper()
	module := releases.Pinned(m.T, "clusterapi", "sigs.k8s.io/cluster-api")
	m.publishClusterAPIOf(module, "")
	return module.Version, "cluster-api: {version: " + module.Version + ", manifest: " + m.shop.Dir + ", image: '" + m.shop.Host() + "/upstream/'}"
}

func TestUpstreamClusterAPIRunsInPlaceOfTheBuiltInOne(t *testing.T) {
	m := managerOn(t, harness.NewSimulatedPlane(t))
	version, pin := m.publishClusterAPI()
	var machines []string

	m.step("it is installed while no cluster exists", func(m manager) {
		m.must(m.applying(pin)...)
		assert.Equal(m, []string{"cluster-api " + version + " Upstream"}, m.installed())
		assert.Len(m, m.Status(m).Managers, 3)
		arguments, err := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", m.process("bootstrap-kubeadm").PID))
		require.NoError(m, err)
		assert.Contains(m, string(arguments), "KubeadmBootstrapFormatIgnition=true")
		assert.True(m, m.exists(crd("clusterclasses.cluster.x-k8s.io")))
	})
	m.step("it makes and scales a cluster", func(m manager) {
		m.must("apply", "-f", m.clusterFile("demo", "1.33", 1), "--wait")
		m.must("apply", "-f", m.clusterFile("demo", "1.33", 2), "--wait")
		machines = m.machines("demo")
		require.Len(m, machines, 3)
		name, _, _ := strings.Cut(machines[0], " ")
		const work = `MachineSet="default/demo`
		assert.Contains(m, m.log("cluster-api"), work)
		assert.NotContains(m, m.log("controllers"), work, "the built-in one is off")

		old := &unstructured.Unstructured{}
		old.SetGroupVersionKind(schema.GroupVersionKind{Group: "cluster.x-k8s.io", Version: "v1beta1", Kind: "Machine"})
		require.NoError(m, m.admin.Get(m.Context(), client.ObjectKey{Namespace: "default", Name: name}, old))
		converted, _, _ := unstructured.NestedString(old.Object, "spec", "infrastructureRef", "apiVersion")
		assert.Equal(m, "infrastructure.cluster.x-k8s.io/v1alpha1", converted, "only the conversion webhook knows it")
	})
	m.step("upgrading to the built-in one replaces no machine", func(m manager) {
		assert.Contains(m, m.must(m.applying("", "--yes")...).Stderr, "resuming default/demo first")
		assert.Equal(m, []string{"cluster-api " + m.builtIn() + " BuiltIn"}, m.installed())
		assert.Empty(m, m.Status(m).Managers)
		assert.False(m, m.exists(crd("clusterclasses.cluster.x-k8s.io")))

		// A fourth machine is made only once the new controllers have judged the first three.
		m.must("apply", "-f", m.clusterFile("demo", "1.33", 3), "--wait")
		assert.Subset(m, m.machines("demo"), machines)
		assert.Len(m, m.machines("demo"), 4)
		var all clusterv1.MachineList
		require.NoError(m, m.admin.List(m.Context(), &all))
		for _, machine := range all.Items {
			assert.False(m, meta.IsStatusConditionFalse(machine.Status.Conditions, clusterv1.MachineUpToDateCondition), machine.Name)
		}
	})
	m.step("going back is then refused", func(m manager) { m.refuses("cluster-api would go back from", m.applying(pin, "--yes")...) })
}

func TestAProxmoxSiteUnderTheDeclaredUpstreamSet(t *testing.T) {
	m := managerOn(t, harness.NewUnprivilegedPlane(t).Up(t))
	m.publishProxmox()
	version, _ := m.publishClusterAPI()
	var images strings.Builder
	for _, label := range []string{"cluster-api", "bootstrap-kubeadm", "control-plane-kubeadm"} {
		images.WriteString("  " + label + ": {repository: '" + m.shop.Host() + "/upstream'}\n")
	}
	m.shop.InHome(t, "clusterctl.yaml", "overridesFolder: "+m.shop.Dir+"\nimages:\n"+images.String())
	// The catalogue's newest patch of that minor is not the one that was built.
	catalogue, err := os.ReadFile(filepath.Join(harness.Root(), "internal", "versions", "catalogue", "cluster-api.yaml"))
	require.NoError(t, err)
	m.shop.InHome(t, "catalogue.yaml", strings.Replace(string(catalogue), " v1.12.11, v1.13.5,", " v1.13.5,", 1))

	result := m.must("apply", "-f", m.Write(t, "pve.yaml", proxmoxSite), "--providers", "declared")
	assert.Equal(t, "stack/default created\nsite/pve created\n", result.Stdout)
	assert.NotContains(t, result.Stderr, "declares only")
	assert.Equal(t, []string{"cluster-api " + version + " Upstream", "ipam-in-cluster v1.1.1 Upstream", "proxmox v0.9.1 Upstream"}, m.installed())
	assert.Contains(t, m.stack().Status.Components[0].Why, "proxmox")

	m.must("down")
	m.Up(t)
	m.must("stack", "apply")
	assert.Len(t, m.Status(t).Managers, 5)
	assert.Contains(t, m.report("proxmox"), "clusters=true")
}

func (m manager) log(part string) string {
	m.Helper()
	content, err := os.ReadFile(m.Home.Log(part))
	require.NoError(m, err)
	return string(content)
}
