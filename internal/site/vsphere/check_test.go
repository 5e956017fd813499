package vsphere_test

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/vmware/govmomi/object"
	"github.com/vmware/govmomi/simulator"
	"github.com/vmware/govmomi/simulator/esx"
	"github.com/vmware/govmomi/vim25/types"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/explain"
	"github.com/slipway-k8s/slipway/internal/site/sitetest"
	"github.com/slipway-k8s/slipway/internal/site/vsphere"
	"github.com/slipway-k8s/slipway/internal/site/vsphere/vspheretest"
	"github.com/slipway-k8s/slipway/internal/spec"
	"github.com/slipway-k8s/slipway/test/harness"
)

func (l lab) editHosts(pattern string, edit func(*simulator.HostSystem)) {
	vspheretest.Edit(l.Inventory, "/DC0/host/"+pattern, edit)
}

func (l lab) editDatastore(edit func(*types.DatastoreSummary)) {
	vspheretest.Edit(l.Inventory, "/DC0/datastore/LocalDS_0", func(d *simulator.Datastore) { edit(&d.Summary) })
}

func (l lab) limitPool(gib int64) {
	vspheretest.Edit(l.Inventory, "/DC0/host/DC0_C0/Resources/DC0_C0_RP1", func(p *simulator.ResourcePool) { p.Config.MemoryAllocation.Limit = new(gib << 10) })
}

func TestChecksOnlyReadAndLogOut(t *testing.T) {
	t.Parallel()
	l := newLab(t)
	l.Calls()
	l.Expect()
	var calls []string
	harness.Eventually(t, func(c *assert.CollectT) {
		calls = append(calls, l.Calls()...)
		assert.Contains(c, calls, "Logout")
	})
	slices.Sort(calls)
	require.Equal(t, says("CreateContainerView", "HasPrivilegeOnEntities", "HasPrivilegeOnEntities", "Login", "Logout",
		"RetrievePropertiesEx", "RetrievePropertiesEx", "RetrieveServiceContent"), calls)
}

func TestReferencesResolveToExactlyOneThing(t *testing.T) {
	cases{
		"a datacenter":   {func(l lab) { l.settings.Datacenter = "dc0" }, says(`sees no datacenter "dc0"; write "DC0"`, "sees no template")},
		"a datastore":    {func(l lab) { l.settings.Datastore = "LocalDS0" }, says(`sees no datastore "LocalDS0" in /DC0; write "LocalDS_0"`)},
		"a folder":       {func(l lab) { l.settings.Folder = "k8s" }, says("use one of: /DC0/vm, kubernetes, templates")},
		"a network":      {func(l lab) { l.settings.Network = "VM network" }, says(`write "VM Network"`)},
		"a zone's pool":  {func(l lab) { l.settings.Zones[0].ResourcePool = "DC0_C1" }, says(`write "DC0_C1/Resources"`)},
		"a wrong path":   {func(l lab) { l.settings.ResourcePool = "DC0_C0/DC0_C0_RP1" }, says(`write "DC0_C0_RP1"`)},
		"two pools":      {func(l lab) { l.settings.ResourcePool = "Resources" }, says(`2 resource pools are called "Resources": /DC0/host/DC0_C0/Resources (resgroup-`)},
		"an allowed one": {func(l lab) { l.settings.AllowedDatastores = says("gone") }, says(`sees no datastore "gone"`)},
		"a template":     {func(l lab) { l.Image.Spec.Ref = "ubuntu-2404-kube-1.34.3" }, says(`write "ubuntu-2404-kube-v1.34.3"`)},
		"a pattern":      {func(l lab) { l.Image.Spec.Ref = "ubuntu-*" }, says("for a pattern")},
		"two templates":  {func(l lab) { l.AddTemplate("kubernetes", l.Image.Spec.Ref, nil) }, says("2 templates are called")},
	}.run(t, newLab)
}

// The provider looks things up with the library's finder.
func TestWhatPassesIsWhatTheProviderFinds(t *testing.T) {
	t.Parallel()
	l, ctx := newLab(t), t.Context()
	for _, spelling := range [][5]string{
		{"DC0_C0_RP1", "LocalDS_0", "kubernetes", "DC0_DVPG0", "ubuntu-2404-kube-v1.34.3"},
		{"DC0_C0/Resources/DC0_C0_RP1", "/DC0/datastore/LocalDS_0", "/DC0/vm/kubernetes/", "/DC0/network/DC0_DVPG0", "templates/ubuntu-2404-kube-v1.34.3"},
	} {
		l.settings.ResourcePool, l.settings.Datastore, l.settings.Folder, l.settings.Network, l.Image.Spec.Ref = spelling[0], spelling[1], spelling[2], spelling[3], spelling[4]
		result := l.Review(ctx)
		sitetest.RequireFindings(t, result.Findings)
		result.Clusters[0].Revision.ImageLocations = nil
		m := machineOf(t, result.Clusters[0], "web")
		require.Equal(t, says("/DC0/host/DC0_C0/Resources/DC0_C0_RP1", "/DC0/datastore/LocalDS_0", "/DC0/vm/kubernetes", "/DC0/network/DC0_DVPG0", templatePath), says(
			vspheretest.Must(l.Finder.ResourcePool(ctx, m.ResourcePool))(t).InventoryPath, vspheretest.Must(l.Finder.Datastore(ctx, m.Datastore))(t).InventoryPath,
			vspheretest.Must(l.Finder.Folder(ctx, m.Folder))(t).InventoryPath, vspheretest.Must(l.Finder.Network(ctx, m.Network.Devices[0].NetworkName))(t).GetInventoryPath(),
			vspheretest.Must(l.Finder.VirtualMachine(ctx, m.Template))(t).InventoryPath))
	}
}

func TestAnInventoryOfSeveralPagesIsReadToItsEnd(t *testing.T) {
	t.Parallel()
	l := newLab(t)
	parent := vspheretest.Must(l.Finder.Folder(t.Context(), "/DC0/vm/kubernetes"))(t)
	for i := range 1000 {
		vspheretest.Must(parent.CreateFolder(t.Context(), fmt.Sprint(i)))(t)
	}
	l.settings.Folder = "kubernetes/999"
	l.Expect()
	require.Contains(t, l.Calls(), "ContinueRetrievePropertiesEx")
}

func TestImagesAreHeldToTheirTemplates(t *testing.T) {
	use := func(name string, properties map[string]string) func(lab) {
		return func(l lab) { l.AddTemplate("templates", name, properties); l.Image.Spec.Ref = name }
	}
	cases{
		"only a property": {use("golden", map[string]string{"KUBERNETES_SEMVER": "v1.34.3+vmware.1"}), nil},
		"another version": {use("kube-v1.34.3", map[string]string{"KUBERNETES_SEMVER": "v1.33.4"}), says("holds Kubernetes 1.33.4 by its vApp property KUBERNETES_SEMVER")},
		"another system":  {use("kube-v1.34.3", map[string]string{"DISTRO_NAME": "flatcar"}), says("is marked as flatcar")},
		"no mark":         {use("golden", nil), says("taken on trust")},
		"arm64":           {func(l lab) { l.Image.Spec.Arch = "arm64" }, says("hosts are amd64")},
		"a running VM":    {func(l lab) { l.AddGuest(vm{Name: "kube-v1.34.3"}, "192.0.2.3"); l.Image.Spec.Ref = "kube-v1.34.3" }, says("is a running VM")},
		"no snapshot":     {func(l lab) { l.settings.LinkedClones = true }, says("has no snapshot, so its clones are full ones")},
		"a smaller disk":  {func(l lab) { l.Web.Size.Disk = "15Gi" }, says("size.disk: a disk of 15Gi is smaller than the 20Gi of template")},
		"the same disk":   {func(l lab) { l.Web.Size.Disk = "20Gi" }, nil},
	}.run(t, newLab)
}

func TestAnotherTemplateOfTheSameNameWaitsForARefresh(t *testing.T) {
	t.Parallel()
	l := newLab(t)
	first := machineOf(t, l.Start(), "web").Template
	require.Len(t, first, 36, "an instance UUID")
	vspheretest.Edit(l.Inventory, templatePath, func(own *simulator.VirtualMachine) { own.Config.InstanceUuid = "rebuilt" })
	l.Web.Replicas = new(int32(3))
	l.Expect("had the instance UUID "+first, "slipway upgrade --refresh prod")
	l.Cluster.Spec.Revision = "2"
	require.Equal(t, "rebuilt", machineOf(t, l.Start(), "web").Template)
}

func TestPlacesMustBeUsable(t *testing.T) {
	unplug := func(host *simulator.HostSystem) { host.Network = nil }
	cases{
		"one host lacks the network": {func(l lab) { l.editHosts("DC0_C0/*H1", unplug) }, says("VM Network is missing on DC0_C0_H1")},
		"all lack it":                {func(l lab) { l.editHosts("DC0_C0/*H*", unplug) }, says("warning spec.vsphere: no host of", "error spec.controlPlane: no host of")},
		"an unused zone is down": {
			func(l lab) {
				l.editHosts("DC0_C1/*H*", func(host *simulator.HostSystem) { host.Runtime.InMaintenanceMode = true })
			}, says("warning spec.vsphere: CORP\\svc sees no host of /DC0/host/DC0_C1"),
		},
		"a datastore is away": {func(l lab) { l.editDatastore(func(d *types.DatastoreSummary) { d.Accessible = false }) }, says("not accessible", "error spec.controlPlane: datastore LocalDS_0")},
		"or in maintenance": {
			func(l lab) { l.editDatastore(func(d *types.DatastoreSummary) { d.MaintenanceMode = "inMaintenance" }) }, says("in maintenance", "error spec.controlPlane: datastore LocalDS_0"),
		},
		"too many processors":    {func(l lab) { l.Web.Size.CPU = new(int32(17)) }, says("has 16 processors")},
		"too few hosts":          {func(l lab) { l.Cluster.Spec.ControlPlane.Replicas = new(int32(5)) }, says("5 control-plane machines share 3 hosts")},
		"an address is taken":    {func(l lab) { l.AddGuest(vm{Name: "printer"}, "192.0.2.21") }, says("would use 192.0.2.21, which VM /DC0/vm/kubernetes/printer (vm-")},
		"or one for Services":    {func(l lab) { l.AddGuest(vm{Name: "printer"}, "192.0.2.207") }, says("would use 192.0.2.207")},
		"but on another network": {func(l lab) { l.AddGuest(vm{Name: "printer"}, "192.0.2.21"); l.settings.Network = "DC0_DVPG0" }, nil},
	}.run(t, newLab)
}

// The cluster peaks at 7 machines of 4Gi with disks of 20Gi, on hosts that have 192Gi.
func TestCapacityHoldsAtThePeak(t *testing.T) {
	free := func(l lab, gib int64) { l.editDatastore(func(d *types.DatastoreSummary) { d.FreeSpace = gib << 30 }) }
	cases{
		"just enough": {func(l lab) {
			l.AddGuest(vm{Name: "big", MemoryMB: 164 << 10}, "192.0.2.3")
			free(l, 168)
			l.limitPool(192)
		}, nil},
		"memory": {
			func(l lab) { l.AddGuest(vm{Name: "big", MemoryMB: 165 << 10}, "192.0.2.3") },
			says("28Gi more for memory while machines are replaced, and the hosts of /DC0/host/DC0_C0 have 27Gi left"),
		},
		"overcommitted": {func(l lab) {
			l.AddGuest(vm{Name: "big", MemoryMB: 165 << 10}, "192.0.2.3")
			l.settings.MaxMemoryPercent = new(int32(150))
		}, nil},
		"a VM that is off": {func(l lab) { l.AddVM("kubernetes", vm{Name: "big", MemoryMB: 165 << 10}) }, nil},
		"one machine":      {func(l lab) { l.Web.Replicas, l.Web.Size.Memory = new(int32(1)), "65Gi" }, says("has 64Gi of memory")},
		"a pool's limit":   {func(l lab) { l.limitPool(27) }, says("DC0_C0_RP1 has 27Gi left; use fewer or smaller machines, or have that limit raised; to go ahead regardless, add quota")},
		"space":            {func(l lab) { free(l, 167) }, says("168Gi more for disks and swap files while machines are replaced, and datastore LocalDS_0 has 167Gi left")},
		"a zone's own":     {func(l lab) { l.Web.Zone = "west"; free(l, 96); l.limitPool(16) }, nil},
		"waived": {
			func(l lab) { free(l, 1); l.limitPool(1); l.Cluster.Spec.WaivedChecks = says("storage", "quota") },
			says("warning spec: the storage check is waived", "warning spec: the quota check is waived"),
		},
		"two clusters": {func(l lab) {
			second := l.Cluster.DeepCopy()
			second.Name, l.More = "second", []spec.Object{second}
			l.limitPool(50)
		}, says("has 22Gi left")},
	}.run(t, newLab)
}

func TestARunningClusterCountsOnlyWhatItAdds(t *testing.T) {
	t.Parallel()
	l := newLab(t)
	l.Start()
	var machines []explain.Machine
	for i, group := range says("control-plane", "control-plane", "control-plane", "web", "web") {
		machines = append(machines, explain.Machine{Name: fmt.Sprint("prod-", i), Group: group})
		l.AddGuest(vm{Name: machines[i].Name, MemoryMB: 4 << 10}, fmt.Sprint("192.0.2.2", i))
		host := vspheretest.Must(l.Finder.HostSystem(t.Context(), fmt.Sprint("DC0_C0_H", i/2)))(t).Reference()
		vspheretest.Edit(l.Inventory, "/DC0/vm/kubernetes/"+machines[i].Name, func(own *simulator.VirtualMachine) { own.Runtime.Host = &host })
	}
	l.Held.Machines[spec.Ref(l.Cluster)], l.Web.Replicas = machines, new(int32(3))
	const together = "prod-0, prod-1 are all on host DC0_C0_H0"
	l.limitPool(32)
	l.Expect(together)
	l.limitPool(31)
	l.Expect("12Gi more for memory", together)
}

func TestMissingPrivilegesComeWithTheirCommands(t *testing.T) {
	t.Parallel()
	l := newLab(t)
	l.Cause(trouble{Denied: says("Network.Assign", "VirtualMachine.Interact.PowerOn", "VirtualMachine.Provisioning.DeployTemplate")})
	found := l.Review(t.Context()).Findings
	sitetest.RequireFindings(t, found,
		`CORP\svc lacks VirtualMachine.Interact.PowerOn on /DC0/vm/kubernetes; Network.Assign on /DC0/network/VM Network;`,
		`lacks VirtualMachine.Provisioning.DeployTemplate on `+templatePath)
	require.Contains(t, found[0].Cure, `; govc permissions.set -principal 'CORP\svc' -role SlipwayMachines '/DC0/network/VM Network'`)

	known := object.AuthorizationRoleList(esx.RoleList).ByName("Admin").Privilege
	for _, f := range found {
		_, update, _ := strings.Cut(f.Cure, "govc role.update -a ")
		update, _, _ = strings.Cut(update, ";")
		require.Subset(t, known, strings.Fields(update)[1:], "vSphere has no such privilege")
	}
}

func TestAVCenterThatCannotBeAskedIsNotChecked(t *testing.T) {
	cause := func(t trouble) func(lab) { return func(l lab) { l.Cause(t) } }
	for why, edit := range map[string]func(lab){
		"no answer in time":                       cause(trouble{Delay: time.Hour}),
		"connection refused":                      func(l lab) { l.Close() },
		"403 Forbidden":                           cause(trouble{Status: http.StatusForbidden}),
		"the answer is not a vCenter's":           cause(trouble{Status: http.StatusOK, Body: "<html>"}),
		"answer is not a vCenter's; write":        cause(trouble{Status: http.StatusOK, Body: `<Envelope xmlns="http://schemas.xmlsoap.org/soap/envelope/"><Body/></Envelope>`}),
		`refuses CORP\svc, who lacks System.View`: cause(trouble{Faults: faults{"Login": &types.NoPermission{PrivilegeId: "System.View"}}}),
		`answers "SystemError"`:                   cause(trouble{Faults: faults{"RetrievePropertiesEx": &types.SystemError{}}}),
		`it rejects the user CORP\svc`:            func(l lab) { l.Secret[vsphere.KeyPassword] = []byte("@abc124") },
		"its certificate has changed from":        func(l lab) { l.Renew(vspheretest.Day) },
		"no known authority":                      func(l lab) { delete(l.Secret, vsphere.KeyThumbprint) },
		"is not valid; renew it":                  func(l lab) { l.Renew(-time.Hour); l.Secret = l.Credentials() },
		"made for another server":                 func(l lab) { l.settings.Server = "127.0.0.1:1" },
		"a ca.crt and no thumbprint":              func(l lab) { l.Secret[vsphere.KeyCA], l.Secret[vsphere.KeyThumbprint] = l.Authority(), nil },
	} {
		t.Run(why, func(t *testing.T) {
			t.Parallel()
			l := newLab(t)
			edit(l)
			l.Calls()
			ctx := t.Context()
			if why == "no answer in time" {
				var cancel func()
				ctx, cancel = context.WithTimeout(ctx, 100*time.Millisecond)
				defer cancel()
			}
			found := l.Review(ctx).Findings
			sitetest.RequireFindings(t, found, "warning spec.vsphere: the site is not checked", "warning spec.ref: the image is not checked", "error spec.site: the cluster is not checked")
			require.Contains(t, sitetest.Sentences(found[2:]), why)
			require.NotContains(t, sitetest.Sentences(found), "@abc12")
			require.LessOrEqual(t, strings.Count(fmt.Sprint(l.Calls()), "Login"), 1, "more would lock the account")
		})
	}

	l := newLab(t)
	l.Cause(trouble{Faults: faults{"HasPrivilegeOnEntities": &types.NoPermission{}}})
	l.Expect("the privileges of SlipwayMachines is not checked", "the privileges of SlipwayTemplates is not checked")
}

// As the worst case, each group has a template and a zone of its own.
func BenchmarkCheckingTenGroupsBesideOne(b *testing.B) {
	sitetest.TenGroupsBesideOne(b, func(groups int) func() {
		l := newLab(b)
		l.Cluster.Spec.Image, l.Cluster.Spec.NodeGroups = l.Image.Name, nil
		for i := range groups {
			name := fmt.Sprint("build", i)
			l.AddTemplate("templates", name, map[string]string{"KUBERNETES_SEMVER": "v1.34.3"})
			l.settings.Zones = append(l.settings.Zones, v1.VSphereZone{Name: name, VSphereLocation: v1.VSphereLocation{ResourcePool: fmt.Sprintf("DC0_C%d_RP1", i%2)}})
			l.More, l.Cluster.Spec.NodeGroups = append(l.More, sampleImage(name, name)), append(l.Cluster.Spec.NodeGroups, v1.NodeGroup{Name: name, Image: name, Zone: name})
		}
		l.Cause(trouble{Delay: 100 * time.Millisecond})
		return func() { l.Expect() }
	})
}
