//go:build vsphere

package vsphere

import (
	"encoding/base64"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/vmware/govmomi/object"
	_ "github.com/vmware/govmomi/vapi/simulator" // The provider logs in to the REST API too.
	"github.com/vmware/govmomi/vim25/mo"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/slipway-k8s/slipway/internal/site/vsphere/vspheretest"
	"github.com/slipway-k8s/slipway/test/harness"
	"github.com/slipway-k8s/slipway/test/releases"
)

const (
	infrastructure = "infrastructure.cluster.x-k8s.io/v1beta2"
	ipam           = "ipam.cluster.x-k8s.io/v1beta2"
)

// lab is a plane with the provider, and a vCenter.
type lab struct {
	*testing.T
	plane   *harness.Plane
	admin   client.Client
	vCenter *vspheretest.Server
}

// newLab takes the provider that the make target has compiled while it had a network.
func newLab(t *testing.T) lab {
	harness.RequireLoopbackOnly(t, "test-vsphere")
	vCenter, p := vspheretest.New(t), harness.NewPlane(t, harness.Binary(t)).Up(t)
	shop, provider := releases.NewShop(t, p), releases.Pinned(t, "vsphere", "sigs.k8s.io/cluster-api-provider-vsphere")
	image, _ := shop.Push(t, "provider:v1", provider.Build(t, "", "cluster-api-provider-vsphere"))
	shop.Publish(t, "infrastructure-vsphere", provider.Version, "v1beta2", "infrastructure-components.yaml", provider.Manifest(t, ""))
	p.Must(t, "stack", "apply", "--timeout", harness.Patience.String(), "-f", p.Write(t, "stack.yaml", fmt.Sprintf(
		"{apiVersion: slipway.dev/v1, kind: Stack, metadata: {name: default}, spec: {components: {vsphere: {version: %s, image: %q, manifest: %q}}}}\n",
		provider.Version, image, shop.Dir)))
	p.InstallCRDs(t, "cluster-api-ipam-provider-in-cluster", "v1beta2", "v1alpha2")
	return lab{t, p, p.Client(t), vCenter}
}

func (l lab) list(apiVersion, kind, cluster string) []unstructured.Unstructured {
	list := &unstructured.UnstructuredList{Object: map[string]any{"apiVersion": apiVersion, "kind": kind + "List"}}
	require.NoError(l, l.admin.List(l.Context(), list, client.MatchingLabels{"cluster.x-k8s.io/cluster-name": cluster}))
	return list.Items
}

func (l lab) awaitOne(apiVersion, kind, cluster string) (object *unstructured.Unstructured) {
	l.Helper()
	harness.Eventually(l, func(c *assert.CollectT) {
		found := l.list(apiVersion, kind, cluster)
		require.Len(c, found, 1, kind)
		object = &found[0]
	})
	return object
}

// answerClaim stands in for the IPAM provider. It gives the first address of the pool that the claim names.
func (l lab) answerClaim(cluster string) {
	claim, pool := l.awaitOne(ipam, "IPAddressClaim", cluster), l.awaitOne("ipam.cluster.x-k8s.io/v1alpha2", "InClusterIPPool", cluster)
	wanted, has := claim.Object["spec"].(map[string]any)["poolRef"], pool.Object["spec"].(map[string]any)
	require.Equal(l, map[string]any{"apiGroup": "ipam.cluster.x-k8s.io", "kind": pool.GetKind(), "name": pool.GetName()}, wanted)
	first, _, _ := strings.Cut(has["addresses"].([]any)[0].(string), "-")
	address := &unstructured.Unstructured{Object: map[string]any{"apiVersion": ipam, "kind": "IPAddress", "spec": map[string]any{
		"address": first, "prefix": has["prefix"], "gateway": has["gateway"], "poolRef": wanted, "claimRef": map[string]any{"name": claim.GetName()},
	}}}
	address.SetNamespace(metav1.NamespaceDefault)
	address.SetName(claim.GetName())
	require.NoError(l, l.admin.Create(l.Context(), address))
	require.NoError(l, l.admin.Status().Patch(l.Context(), claim, client.RawPatch(types.MergePatchType, fmt.Appendf(nil, `{"status": {"addressRef": {"name": %q}}}`, claim.GetName()))))
}

// awaitVM waits until a cluster's only VM runs, under its Machine's name.
func (l lab) awaitVM(cluster string) (vm mo.VirtualMachine) {
	l.Helper()
	name := l.awaitOne(infrastructure, "VSphereVM", cluster).GetName()
	require.NoError(l, l.admin.Get(l.Context(), client.ObjectKey{Namespace: metav1.NamespaceDefault, Name: name}, &clusterv1.Machine{}))
	harness.Eventually(l, func(c *assert.CollectT) {
		found, err := l.vCenter.Finder.VirtualMachine(l.Context(), name)
		require.NoError(c, err)
		require.NoError(c, found.Properties(l.Context(), found.Reference(), nil, &vm))
		assert.EqualValues(c, "poweredOn", vm.Runtime.PowerState)
	})
	return vm
}

// guestInfo decodes what the provider has left for the guest.
func (l lab) guestInfo(vm mo.VirtualMachine, key string) string {
	encoded, _ := object.OptionValueList(vm.Config.ExtraConfig).GetString("guestinfo." + key)
	return string(vspheretest.Must(base64.StdEncoding.DecodeString(encoded))(l))
}

func (l lab) allVMs() (paths []string) {
	for _, vm := range vspheretest.Must(l.vCenter.Finder.VirtualMachineList(l.Context(), "*"))(l) {
		paths = append(paths, vm.InventoryPath)
	}
	return paths
}
