package simulated

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/site/proxmox/proxmoxtest"
	"github.com/slipway-k8s/slipway/internal/spec"
	"github.com/slipway-k8s/slipway/test/harness"
)

const moreProxmoxImages = `
---
{apiVersion: slipway.dev/v1, kind: NodeImage, metadata: {name: older}, spec: {site: pve, ref: ubuntu-2404-kube-v1.34.3, version: 1.34.3, os: ubuntu}}
---
{apiVersion: slipway.dev/v1, kind: NodeImage, metadata: {name: flatcar}, spec: {site: pve, ref: flatcar-kube-v1.33.4, version: 1.33.4, os: flatcar,
  source: {url: "http://127.0.0.1:1/never-fetched", sha256: e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855}}}
`

// TestProxmox has the provider's real CRDs, and the simulator in place of its manager.
func TestProxmox(t *testing.T) {
	server, p := proxmoxtest.New(t), harness.NewSimulatedPlane(t)
	p.InstallCRDs(t, "cluster-api-provider-proxmox", "v1beta2", "v1alpha2")
	example, err := os.ReadFile(filepath.Join(harness.Root(), "examples", "proxmox", "site.yaml"))
	require.NoError(t, err)
	p.Must(t, "apply", "-f", p.Write(t, "pve.yaml", strings.Replace(string(example), "https://pve.example.org:8006", server.URL, 1)+moreProxmoxImages))
	admin := p.Client(t)
	require.NoError(t, client.IgnoreAlreadyExists(admin.Create(t.Context(), &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: v1.CredentialsNamespace}})))
	require.NoError(t, admin.Create(t.Context(), &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: v1.CredentialsNamespace, Name: "pve"}, Data: server.Credentials()}))

	t.Run("the example is accepted strictly", func(t *testing.T) { exampleIsAccepted(t, p, "proxmox") })
	t.Run("a cluster's life", func(t *testing.T) { proxmoxLife(t, p) })
	t.Run("clusters made at once", func(t *testing.T) { proxmoxClustersAtOnce(t, p) })
	t.Run("its namespace is deleted", func(t *testing.T) { proxmoxNamespaceGoes(t, p) })
	t.Run("Flatcar", func(t *testing.T) { proxmoxFlatcar(t, p) })
	require.Empty(t, server.Calls(), "a simulated plane called the cloud")
}

func exampleIsAccepted(t *testing.T, p *harness.Plane, folder string) {
	admin := p.Client(t)
	rendered := harness.NewPlane(t, harness.Binary(t)).Must(t, "render", "-f", filepath.Join(harness.Root(), "examples", folder))
	for _, document := range strings.Split("\n"+rendered.Stdout, "\n---\n")[1:] {
		object := &unstructured.Unstructured{}
		require.NoError(t, yaml.Unmarshal([]byte(document), object))
		require.NoError(t, admin.Create(t.Context(), object, client.DryRunAll, client.FieldValidation("Strict")))
	}
}

func (c cluster) applyAtProxmox(spec string) planned {
	c.Helper()
	file := c.plane.Write(c, c.name+".yaml", fmt.Sprintf("{apiVersion: slipway.dev/v1, kind: ManagedCluster, metadata: {name: %s}, spec: {site: pve, %s}}\n", c.name, spec))
	return harness.Decode[planned](c, c.must("apply", "-f", file, "-o", "json", "--yes", "--wait"))
}

// infrastructure returns the spec of the cluster's ProxmoxCluster.
func (c cluster) infrastructure() (spec struct {
	ControlPlaneEndpoint struct{ Host string }
	IPv4Config           struct{ Addresses []string }
	CredentialsRef       struct{ Name string }
}) {
	c.Helper()
	object := &unstructured.Unstructured{Object: map[string]any{"apiVersion": "infrastructure.cluster.x-k8s.io/v1alpha2", "kind": "ProxmoxCluster"}}
	require.NoError(c, c.admin.Get(c.Context(), c.key(), object))
	data, err := yaml.Marshal(object.Object["spec"])
	require.NoError(c, err)
	require.NoError(c, yaml.Unmarshal(data, &spec))
	return spec
}

func proxmoxLife(t *testing.T, p *harness.Plane) {
	c := clusterOn(t, p, "life")
	c.applyAtProxmox(`version: "1.34", nodeGroups: [{name: web}]`)
	require.Equal(t, []string{"192.0.2.20-192.0.2.23"}, c.infrastructure().IPv4Config.Addresses)
	require.Equal(t, "127.0.0.1", c.infrastructure().ControlPlaneEndpoint.Host, "Cluster API could dial the Site's real address")
	first := c.names("")
	require.Contains(t, c.bootstrapData(first[0]), "\n      kind: InitConfiguration\n", "kube-vip's command looks for this line")

	source, own := &corev1.Secret{}, &corev1.Secret{}
	ownKey := client.ObjectKey{Namespace: "default", Name: c.infrastructure().CredentialsRef.Name}
	require.NoError(t, c.admin.Get(t.Context(), client.ObjectKey{Namespace: v1.CredentialsNamespace, Name: "pve"}, source))
	source.Data["secret"] = []byte("rotated")
	require.NoError(t, c.admin.Update(t.Context(), source))
	harness.Eventually(t, func(collect *assert.CollectT) {
		require.NoError(collect, c.admin.Get(t.Context(), ownKey, own))
		assert.Equal(collect, "rotated", string(own.Data["secret"]))
	})
	require.Empty(t, own.OwnerReferences, "the provider would leave its finalizer on")
	own.Finalizers = append(own.Finalizers, "example.org/provider")
	require.NoError(t, c.admin.Update(t.Context(), own))

	t.Run("scale and upgrade", func(t *testing.T) { proxmoxChanges(clusterOn(t, p, c.name), first) })

	c.must("delete", c.name, "--yes")
	harness.Eventually(t, func(collect *assert.CollectT) {
		assert.ErrorContains(collect, c.admin.Get(t.Context(), c.key(), &v1.ManagedCluster{}), "not found")
	})
	require.ErrorContains(t, c.admin.Get(t.Context(), ownKey, own), "not found")
}

func proxmoxChanges(c cluster, first []string) {
	harness.Long(c)
	c.must("scale", c.name, "--replicas", "2", "--wait")
	require.Subset(c, c.names(""), first, "neither a rotation nor more addresses replace a machine")
	require.Equal(c, []string{"192.0.2.20-192.0.2.24"}, c.infrastructure().IPv4Config.Addresses)

	changes := c.applyAtProxmox(`version: "1.35", nodeGroups: [{name: web, replicas: 1, proxmox: {nodes: [pve2]}}]`).Changes
	require.Contains(c, changes[len(changes)-1].Causes, v1.Cause{Field: "spec.nodeGroups[0].proxmox", Change: "changed"})
	for _, machine := range c.machines("") {
		require.Equal(c, "1.35.9", machine.Kubelet)
	}
}

func (c cluster) bootstrapData(name string) string {
	c.Helper()
	var machine clusterv1.Machine
	var secret corev1.Secret
	require.NoError(c, c.admin.Get(c.Context(), client.ObjectKey{Namespace: "default", Name: name}, &machine))
	require.NoError(c, c.admin.Get(c.Context(), client.ObjectKey{Namespace: "default", Name: *machine.Spec.Bootstrap.DataSecretName}, &secret))
	return string(secret.Data["value"])
}

// proxmoxClustersAtOnce stores clusters as a GitOps tool would, with no plan to put them in turn.
func proxmoxClustersAtOnce(t *testing.T, p *harness.Plane) {
	const count = 5
	admin := p.Client(t)
	t.Run("create", func(t *testing.T) {
		for i := range count {
			name := fmt.Sprint("racer", i)
			t.Run(name, func(t *testing.T) {
				t.Parallel()
				require.NoError(t, admin.Create(t.Context(), &v1.ManagedCluster{
					ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: name}, Spec: v1.ManagedClusterSpec{Site: "pve", Version: "1.35"},
				}))
			})
		}
	})
	var revisions v1.ClusterRevisionList
	harness.Eventually(t, func(c *assert.CollectT) {
		require.NoError(c, admin.List(t.Context(), &revisions))
		assert.Len(c, revisions.Items, count)
	})
	var addresses, ids []string
	for _, revision := range revisions.Items {
		reserved := revision.Spec.Reserved
		addresses, ids = append(append(addresses, reserved.Endpoint), reserved.NodeAddresses...), append(ids, reserved.MachineIDs)
	}
	// The cluster that was deleted has given its share back.
	require.Equal(t, []string{"192.0.2.10-192.0.2.14", "192.0.2.20-192.0.2.29"}, spec.Entries(spec.Addresses(addresses...)))
	require.Len(t, slices.Compact(slices.Sorted(slices.Values(ids))), count)
}

func proxmoxFlatcar(t *testing.T, p *harness.Plane) {
	harness.Long(t)
	c := clusterOn(t, p, "flatcar")
	c.applyAtProxmox(`version: "1.33", nodeGroups: [{name: web}], files: [{path: /etc/motd, content: hello}]`)
	for _, name := range c.names("") {
		data := c.bootstrapData(name)
		require.True(t, strings.HasPrefix(data, `{"ignition":`), "%.50s", data)
		require.Contains(t, data, "After=containerd.service")
		require.Contains(t, data, "COREOS_CUSTOM_INSTANCE_ID")
	}
}

func proxmoxNamespaceGoes(t *testing.T, p *harness.Plane) {
	harness.Long(t)
	admin, team := p.Client(t), &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: "team"}}
	require.NoError(t, admin.Create(t.Context(), team))
	require.NoError(t, admin.Patch(t.Context(), &v1.Site{ObjectMeta: metav1.ObjectMeta{Name: "pve"}},
		client.RawPatch(types.MergePatchType, []byte(`{"spec":{"allowedNamespaces":["default","team"]}}`))))
	p.Must(t, "apply", "-n", team.Name, "--wait", "-f", p.Write(t, "team.yaml", `{apiVersion: slipway.dev/v1, kind: ManagedCluster, metadata: {name: gone}, spec: {site: pve, version: "1.34"}}`))
	require.NoError(t, admin.Delete(t.Context(), team))
	harness.Eventually(t, func(c *assert.CollectT) {
		assert.ErrorContains(c, admin.Get(t.Context(), client.ObjectKeyFromObject(team), team), "not found")
	})
}
