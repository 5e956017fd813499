package stack

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/utils/ptr"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/plane"
	"github.com/slipway-k8s/slipway/test/harness"
)

// Nothing listens at this address, and there are no credentials to send to it.
const proxmoxSite = `apiVersion: slipway.dev/v1
kind: Site
metadata: {name: pve}
spec:
  proxmox: {url: "https://127.0.0.1:1", nodes: [pve1], storage: ceph, bridge: vmbr0}
  credentials: pve
  workloadCredentials: pve-workloads
  networks:
    - {name: lab, cidr: 192.0.2.0/24, gateway: 192.0.2.1, dns: [192.0.2.2], endpointAddresses: [192.0.2.10-192.0.2.19], nodeAddresses: [192.0.2.20-192.0.2.199]}
`

// manager is a plane with its shop.
type manager struct {
	*testing.T
	*harness.Plane
	shop  *shop
	admin client.Client
}

func managerOn(t *testing.T, p *harness.Plane) manager {
	t.Helper()
	return manager{T: t, Plane: p, shop: newShop(t, p), admin: p.Client(t)}
}

// step runs a subtest on which the later ones build.
func (m manager) step(name string, test func(manager)) {
	m.T.Run(name, func(t *testing.T) {
		inner := m
		inner.T = t
		test(inner)
	})
	if m.Failed() {
		m.FailNow()
	}
}

func (m manager) must(args ...string) harness.Result {
	m.Helper()
	return m.Must(m, args...)
}

// exits runs a command that has to end with a code, and say something.
func (m manager) exits(code int, says string, args ...string) harness.Result {
	m.Helper()
	result := m.Plane.Run(m, args...)
	require.Equal(m, code, result.Code, result.Stdout+result.Stderr)
	require.Contains(m, result.Stdout+result.Stderr, says)
	return result
}

// refuses runs a command that has to exit 2, and leave the Stack as it is.
func (m manager) refuses(says string, args ...string) harness.Result {
	m.Helper()
	before := m.stack().Generation
	result := m.exits(2, says, args...)
	require.Equal(m, before, m.stack().Generation, "a refusal stores nothing")
	return result
}

// applying returns the arguments that apply a Stack with these components.
func (m manager) applying(components string, more ...string) []string {
	file := m.Write(m, "stack.yaml", "apiVersion: slipway.dev/v1\nkind: Stack\nmetadata: {name: default}\nspec: {components: {"+components+"}}\n")
	return append([]string{"stack", "apply", "-f", file, "--timeout", harness.Patience.String()}, more...)
}

// stack returns an empty Stack if there is none.
func (m manager) stack() *v1.Stack {
	m.Helper()
	stored := &v1.Stack{}
	require.NoError(m, client.IgnoreNotFound(m.admin.Get(m.Context(), client.ObjectKey{Name: v1.StackName}, stored)))
	return stored
}

func (m manager) installed() (installed []string) {
	m.Helper()
	for _, c := range m.stack().Status.Installed {
		installed = append(installed, fmt.Sprintf("%s %s %s", c.Name, c.Version, c.Mode))
	}
	return installed
}

func (m manager) builtIn() string {
	m.Helper()
	return harness.Decode[struct{ ClusterAPI string }](m, m.must("version", "-o", "json")).ClusterAPI
}

func (m manager) process(name string) plane.ManagerStatus {
	m.Helper()
	managers := m.Status(m).Managers
	i := slices.IndexFunc(managers, func(s plane.ManagerStatus) bool { return s.Name == name })
	require.GreaterOrEqual(m, i, 0, "%s is not among %v", name, managers)
	return managers[i]
}

func widget(component, version, name, value string) *unstructured.Unstructured {
	return &unstructured.Unstructured{Object: map[string]any{
		"apiVersion": component + ".example.org/" + version, "kind": "Widget",
		"metadata": map[string]any{"namespace": "default", "name": name}, "spec": map[string]any{version: value},
	}}
}

// report asks a stand-in, through its admission webhook, what it can reach.
func (m manager) report(component string) (said string) {
	m.Helper()
	// The API server takes up a new webhook a moment after it is stored.
	harness.Eventually(m, func(c *assert.CollectT) {
		err := m.Client(m).Create(m.Context(), widget(component, "v2", "report", ""), client.DryRunAll)
		require.ErrorContains(c, err, "denied the request")
		said = err.Error()
	})
	return said
}

func (m manager) exists(object client.Object) bool {
	m.Helper()
	err := m.admin.Get(m.Context(), client.ObjectKeyFromObject(object), object)
	require.True(m, err == nil || apierrors.IsNotFound(err), err)
	return err == nil && object.GetDeletionTimestamp() == nil
}

func (m manager) clusterFile(name, version string, workers int) string {
	return m.Write(m, name+".yaml", fmt.Sprintf(
		"apiVersion: slipway.dev/v1\nkind: ManagedCluster\nmetadata: {name: %s}\nspec: {site: local, version: %q, nodeGroups: [{name: a, replicas: %d}]}\n", name, version, workers))
}

// machines lists a cluster's, each with its UID.
func (m manager) machines(cluster string) (names []string) {
	m.Helper()
	var machines clusterv1.MachineList
	require.NoError(m, m.admin.List(m.Context(), &machines, client.MatchingLabels{clusterv1.ClusterNameLabel: cluster}))
	for _, machine := range machines.Items {
		names = append(names, machine.Name+" "+string(machine.UID))
	}
	return names
}

func (m manager) paused() (names []string) {
	m.Helper()
	var clusters clusterv1.ClusterList
	require.NoError(m, m.admin.List(m.Context(), &clusters))
	for _, cluster := range clusters.Items {
		if ptr.Deref(cluster.Spec.Paused, false) {
			names = append(names, cluster.Name)
		}
	}
	return names
}

// publishProxmox publishes stand-ins, with the real CRDs, for what the catalogue offers a Proxmox Site.
func (m manager) publishProxmox() {
	m.Helper()
	addresses := ipam("v1.1.1", "v1", "v2")
	addresses.upstream = "cluster-api-ipam-provider-in-cluster"
	m.shop.publishStandIn(m.T, addresses)
	m.shop.publishStandIn(m.T, standIn{Name: "proxmox", Label: "infrastructure-proxmox", Version: "v0.9.1", APIs: []string{"v1", "v2"}, upstream: "cluster-api-provider-proxmox"})
	m.shop.AsOverrides(m.T)
}
