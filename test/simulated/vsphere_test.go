package simulated

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/site/vsphere"
	"github.com/slipway-k8s/slipway/test/harness"
)

const moreVSphereImages = `
---
{apiVersion: slipway.dev/v1, kind: NodeImage, metadata: {name: older}, spec: {site: vcenter, ref: ubuntu-2404-kube-v1.34.3, version: 1.34.3, os: ubuntu}}
---
{apiVersion: slipway.dev/v1, kind: NodeImage, metadata: {name: flatcar}, spec: {site: vcenter, ref: flatcar-kube-v1.33.4, version: 1.33.4, os: flatcar}}
`

// TestVSphere has the providers' real CRDs, and the simulator in place of their managers.
func TestVSphere(t *testing.T) {
	p := harness.NewSimulatedPlane(t)
	p.InstallCRDs(t, "cluster-api-provider-vsphere", "v1beta2", "v1beta2")
	example, err := os.ReadFile(filepath.Join(harness.Root(), "examples", "vsphere", "site.yaml"))
	require.NoError(t, err)
	p.Must(t, "apply", "-f", p.Write(t, "vcenter.yaml", strings.Replace(string(example), "vcenter.example.org", "127.0.0.1:1", 1)+moreVSphereImages))
	require.Contains(t, p.Run(t, "plan", "-f", filepath.Join(p.Dir, clusterOn(t, p, "early").vsphereFile(`version: "1.34"`))).Stderr, "no provider that serves InClusterIPPool")
	p.InstallCRDs(t, "cluster-api-ipam-provider-in-cluster", "v1beta2", "v1alpha2")

	t.Run("the example is accepted strictly", func(t *testing.T) { exampleIsAccepted(t, p, "vsphere") })
	t.Run("a cluster's life", func(t *testing.T) { vsphereLife(clusterOn(t, p, "life")) })
	t.Run("Flatcar", func(t *testing.T) { vsphereFlatcar(clusterOn(t, p, "flatcar")) })
}

func (c cluster) vsphereFile(spec string) string {
	return c.plane.Write(c, c.name+".yaml", fmt.Sprintf("{apiVersion: slipway.dev/v1, kind: ManagedCluster, metadata: {name: %s}, spec: {site: vcenter, %s}}\n", c.name, spec))
}

// specs returns those of the cluster's objects of a kind, as text.
func (c cluster) specs(apiVersion, kind string) (text string) {
	list := &unstructured.UnstructuredList{Object: map[string]any{"apiVersion": apiVersion, "kind": kind + "List"}}
	require.NoError(c, c.admin.List(c.Context(), list, client.MatchingLabels{"cluster.x-k8s.io/cluster-name": c.name}))
	for _, object := range list.Items {
		text += fmt.Sprint(object.Object["spec"])
	}
	return text
}

func (c cluster) addressPool() string {
	return c.specs("ipam.cluster.x-k8s.io/v1alpha2", "InClusterIPPool")
}

func vsphereLife(c cluster) {
	secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: v1.CredentialsNamespace, Name: "vcenter"}, StringData: map[string]string{
		vsphere.KeyServer: "127.0.0.1:1", vsphere.KeyUsername: "me", vsphere.KeyPassword: "@abc123", vsphere.KeyThumbprint: strings.Repeat("aa", 32),
	}}
	require.NoError(c, client.IgnoreAlreadyExists(c.admin.Create(c.Context(), &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: secret.Namespace}})))
	require.NoError(c, c.admin.Create(c.Context(), secret))
	c.must("apply", "-f", c.vsphereFile(`version: "1.34", nodeGroups: [{name: web, zone: west}]`), "--wait")
	first := c.names("")
	infrastructure := func() string { return c.specs("infrastructure.cluster.x-k8s.io/v1beta2", "VSphereCluster") }
	require.Contains(c, infrastructure(), "thumbprint:AA:AA:")
	require.Contains(c, c.addressPool(), "[192.0.2.20-192.0.2.23]")
	require.Equal(c, "west", c.node(c.names("web")[0]).Labels[corev1.LabelTopologyZone])

	secret.Data[vsphere.KeyThumbprint] = []byte(strings.Repeat("bb", 32))
	require.NoError(c, c.admin.Update(c.Context(), secret))
	harness.Eventually(c, func(t *assert.CollectT) { assert.Contains(t, infrastructure(), "thumbprint:BB:BB:") })

	c.Run("scale and upgrade", func(t *testing.T) { vsphereChanges(clusterOn(t, c.plane, c.name), first) })
	require.Contains(c, infrastructure(), "thumbprint:BB:BB:")

	c.must("delete", c.name, "--yes", "--wait")
	require.Empty(c, c.addressPool())
}

func vsphereChanges(c cluster, first []string) {
	harness.Long(c)
	c.must("scale", c.name, "--replicas", "2", "--wait")
	require.Subset(c, c.names(""), first, "neither a new certificate nor more addresses replace a machine")
	require.Contains(c, c.addressPool(), "[192.0.2.20-192.0.2.24]")

	c.must("apply", "-f", c.vsphereFile(`version: "1.35", nodeGroups: [{name: web, replicas: 1, zone: east}]`), "--yes", "--wait")
	require.Len(c, c.names(""), 2)
	for _, machine := range c.machines("") {
		require.Equal(c, "1.35.9", machine.Kubelet)
	}
	require.Equal(c, "east", c.node(c.names("web")[0]).Labels[corev1.LabelTopologyZone])
}

func vsphereFlatcar(c cluster) {
	harness.Long(c)
	c.must("apply", "-f", c.vsphereFile(`version: "1.33", nodeGroups: [{name: web}]`), "--wait")
	require.Len(c, c.names(""), 2)
	for _, name := range c.names("") {
		data := c.bootstrapData(name)
		require.True(c, strings.HasPrefix(data, `{"ignition":`), "%.50s", data)
		require.Contains(c, data, `"path":"/etc/slipway/flatcar-guest.sh"`)
		require.Contains(c, data, "name%3A%20vm-host-name", "the script looks for this in kubeadm's file")
	}
}
