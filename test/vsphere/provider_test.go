//go:build vsphere

package vsphere

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/vmware/govmomi/event"
	"github.com/vmware/govmomi/find"
	"github.com/vmware/govmomi/object"
	"github.com/vmware/govmomi/vim25/mo"
	"github.com/vmware/govmomi/vim25/types"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/slipway-k8s/slipway/internal/site/vsphere/vspheretest"
	"github.com/slipway-k8s/slipway/test/harness"
)

const (
	moreSettings = `    folder: kubernetes
    zones: [{name: west, resourcePool: DC0_C1_RP1, datastore: LocalDS_0}]
    server:`
	leasedNetwork = `  networks:
  - {name: leased, cidr: 198.51.100.0/24, gateway: 198.51.100.1, dns: [198.51.100.1], endpointAddresses: [198.51.100.10], dhcp: true, vsphere: {network: DC0_DVPG0}}
`
	// By the name, Cluster API dials loopback and not the example's addresses.
	clusters = `---
{apiVersion: slipway.dev/v1, kind: ManagedCluster, metadata: {name: static}, spec: {site: vsphere, version: "1.34", network: {name: default, endpointName: localhost},
  controlPlane: {size: {cpu: 3, memory: 6Gi, disk: 40Gi}}, nodeGroups: [{name: web, zone: west}], ` + harness.NoAddons + `}}
---
{apiVersion: slipway.dev/v1, kind: ManagedCluster, metadata: {name: leased}, spec: {site: vsphere, version: "1.35", network: {name: leased, endpointName: localhost}, vsphere: {zone: west},
  ` + harness.NoAddons + `}}
`
)

// No guest runs, so each cluster gets as far as its first control-plane machine.
func TestTheProviderMakesAndRemovesVMs(t *testing.T) {
	l := newLab(t)
	p, vCenter := l.plane, l.vCenter
	vCenter.AddGuest(types.VirtualMachineConfigSpec{Name: "vcsa"}, "192.0.2.3")
	vCenter.AddTemplate("templates", "golden", map[string]string{"KUBERNETES_SEMVER": "v1.35.9", "DISTRO_NAME": "flatcar"})
	before := l.allVMs()

	login := p.Write(t, "govc.env", fmt.Sprintf("GOVC_URL=%s\nGOVC_USERNAME=%s\nGOVC_PASSWORD=%s\n", vCenter.Host, vspheretest.User, vspheretest.Password))
	p.Must(t, "init", "vsphere", "--from", login, "--thumbprint", vCenter.Thumbprint(), "--addresses", "192.0.2.10-192.0.2.99")
	written := vspheretest.Must(os.ReadFile(filepath.Join(p.Dir, "site.yaml")))(t)
	starter := vspheretest.Must(os.ReadFile(filepath.Join(p.Dir, "cluster.yaml")))(t)
	p.Must(t, "plan", "-f", "site.yaml", "-f", p.Write(t, "cluster.yaml", string(starter)+"  "+harness.NoAddons+"\n"))
	p.Must(t, "apply", "--providers", "none", "-f", p.Write(t, "site.yaml", strings.NewReplacer("    server:", moreSettings, "  networks:\n", leasedNetwork).Replace(string(written))))
	p.Must(t, "site", "check")
	// The simulator has one user.
	require.Contains(t, p.Run(t, "site", "login", "--workloads", "--from", login).Stderr, "these are the manager's own credentials")
	require.Regexp(t, `golden +1\.35\.9 +vApp property KUBERNETES_SEMVER +flatcar`, p.Must(t, "image", "list").Stdout)
	p.Must(t, "apply", "--providers", "none", "-f", p.Write(t, "clusters.yaml", clusters))

	l.answerClaim("static")
	static, leased := l.awaitVM("static"), l.awaitVM("leased")
	assert.Equal(t, "3 cpu, 6144Mi, 40Gi, vmx-15, /DC0/vm/kubernetes, /DC0/host/DC0_C0/Resources, [LocalDS_1], /DC0/network/VM Network", l.describe(static))
	assert.Regexp(t, `(?s)local-hostname: "`+static.Name+`".*dhcp4: false.*- "192.0.2.19/24"\s+gateway4: "192.0.2.1".*- "192.0.2.2"`, l.guestInfo(static, "metadata"))
	assert.Regexp(t, `(?s)kube-vip.*192.0.2.10.*cloud-provider`, l.guestInfo(static, "userdata"))
	assert.Equal(t, "2 cpu, 4096Mi, 20Gi, vmx-15, /DC0/vm/kubernetes, /DC0/host/DC0_C1/Resources/DC0_C1_RP1, [LocalDS_0], /DC0/network/DC0_DVPG0", l.describe(leased))
	assert.Contains(t, l.guestInfo(leased, "metadata"), "dhcp4: true")
	assert.Contains(t, l.guestInfo(leased, "ignition.config.data"), "flatcar-guest.sh")
	assert.Equal(t, map[string]string{static.Name: "ubuntu-2404-kube-v1.34.3", leased.Name: "golden"}, l.sources())

	template := l.awaitOne(infrastructure, "VSphereMachineTemplate", "leased")
	require.NoError(t, unstructured.SetNestedField(template.Object, int64(4), "spec", "template", "spec", "numCPUs"))
	require.ErrorContains(t, l.admin.Update(t.Context(), template, client.DryRunAll), "denied the request", "the provider's webhooks are not in force")

	l.renewCertificate(login)
	require.Equal(t, static.Self, l.awaitVM("static").Self, "a new certificate replaced a VM")

	// Until it has written this down, the provider would make the VM again.
	harness.Eventually(t, func(c *assert.CollectT) {
		assert.Contains(c, l.awaitOne(infrastructure, "VSphereVM", "leased").Object["spec"], "biosUUID")
	})
	lost := object.NewVirtualMachine(vCenter.Client, leased.Self)
	vCenter.Do(lost.PowerOff(t.Context()))
	vCenter.Do(lost.Destroy(t.Context()))
	harness.Eventually(t, func(c *assert.CollectT) {
		assert.Regexp(c, `(?s)Stalled.*vm with bios uuid .*the vCenter has no VM called `+leased.Name, p.Must(t, "why", "leased").Stdout)
	})

	deleted := p.Must(t, "delete", "static", "leased", "--yes", "--wait", "--timeout", harness.Patience.String())
	assert.ElementsMatch(t, before, l.allVMs(), deleted.Stderr)
	assert.NotContains(t, deleted.Stderr, "not checked")
	assert.Empty(t, l.list("v1", "Secret", "static"))
}

// renewCertificate does so while one cluster is paused, and sees the provider refuse the new one until it is confirmed.
func (l lab) renewCertificate(login string) {
	old := l.vCenter.Thumbprint()
	l.plane.Must(l, "pause", "static")
	l.vCenter.Renew(vspheretest.Day)
	poked := l.awaitOne(infrastructure, "VSphereCluster", "leased")
	patch := client.MergeFrom(poked.DeepCopy())
	poked.SetAnnotations(map[string]string{"example.org/look": "again"})
	require.NoError(l, l.admin.Patch(l.Context(), poked, patch))
	harness.Eventually(l, func(c *assert.CollectT) {
		assert.Contains(c, fmt.Sprint(l.list(infrastructure, "VSphereCluster", "leased")), "thumbprint does not match")
	})

	refused := l.plane.Run(l, "site", "login", "--from", login)
	require.Equal(l, 2, refused.Code)
	require.Contains(l, refused.Stderr, "has changed from "+old+" to "+l.vCenter.Thumbprint())
	l.plane.Must(l, "site", "login", "--from", login, "--thumbprint", l.vCenter.Thumbprint())
	harness.Eventually(l, func(c *assert.CollectT) {
		for _, cluster := range []string{"static", "leased"} {
			for _, object := range append(l.list(infrastructure, "VSphereCluster", cluster), l.list(infrastructure, "VSphereVM", cluster)...) {
				assert.Equal(c, l.vCenter.Thumbprint(), object.Object["spec"].(map[string]any)["thumbprint"], object.GetName())
			}
		}
	})
	l.plane.Must(l, "resume", "static")
}

func (l lab) describe(vm mo.VirtualMachine) string {
	pathOf := func(ref types.ManagedObjectReference) string {
		return vspheretest.Must(find.InventoryPath(l.Context(), l.vCenter.Client, ref))(l)
	}
	devices := object.VirtualDeviceList(vm.Config.Hardware.Device)
	require.Len(l, devices.SelectByType((*types.VirtualEthernetCard)(nil)), 1)
	datastore, _, _ := strings.Cut(vm.Config.Files.VmPathName, " ")
	return fmt.Sprintf("%d cpu, %dMi, %dGi, %s, %s, %s, %s, %s", vm.Config.Hardware.NumCPU, vm.Config.Hardware.MemoryMB,
		devices.SelectByType((*types.VirtualDisk)(nil))[0].(*types.VirtualDisk).CapacityInKB>>20, vm.Config.Version,
		pathOf(*vm.Parent), pathOf(*vm.ResourcePool), datastore, pathOf(vm.Network[len(vm.Network)-1]))
}

// sources maps each clone to its template.
func (l lab) sources() map[string]string {
	sources := map[string]string{}
	for _, cloned := range vspheretest.Must(event.NewManager(l.vCenter.Client).QueryEvents(l.Context(), types.EventFilterSpec{EventTypeId: []string{"VmClonedEvent"}}))(l) {
		sources[cloned.GetEvent().Vm.Name] = cloned.(*types.VmClonedEvent).SourceVm.Name
	}
	return sources
}
