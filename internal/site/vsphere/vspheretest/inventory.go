package vspheretest

import (
	"context"
	"net/url"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/vmware/govmomi"
	"github.com/vmware/govmomi/find"
	"github.com/vmware/govmomi/object"
	"github.com/vmware/govmomi/simulator"
	"github.com/vmware/govmomi/vim25"
	"github.com/vmware/govmomi/vim25/mo"
	"github.com/vmware/govmomi/vim25/types"
)

// Inventory is an administrator's view of the datacenter DC0. That has the compute clusters DC0_C0 and DC0_C1, each with three
// hosts of 16 processors and 64Gi and a pool such as DC0_C0_RP1; the datastores LocalDS_0 and LocalDS_1; the networks
// "VM Network" and DC0_DVPG0; the VM folders kubernetes and templates; and in the latter, ubuntu-2404-kube-v1.34.3.
type Inventory struct {
	t        testing.TB
	registry *simulator.Registry
	Client   *vim25.Client
	Finder   *find.Finder
}

func furnish(t testing.TB, registry *simulator.Registry, address *url.URL) *Inventory {
	client, err := govmomi.NewClient(t.Context(), address, false)
	require.NoError(t, err)
	in := &Inventory{t: t, registry: registry, Client: client.Client, Finder: find.NewFinder(client.Client, false)}
	in.Finder.SetDatacenter(Must(in.Finder.Datacenter(t.Context(), "DC0"))(t))
	for _, name := range []string{"kubernetes", "templates"} {
		Must(Must(in.Finder.Folder(t.Context(), "/DC0/vm"))(t).CreateFolder(t.Context(), name))(t)
	}
	for _, host := range registry.All("HostSystem") {
		hardware := *host.(*simulator.HostSystem).Summary.Hardware
		hardware.NumCpuThreads, hardware.MemorySize = 16, 64<<30
		host.(*simulator.HostSystem).Summary.Hardware = &hardware
	}
	in.AddTemplate("templates", "ubuntu-2404-kube-v1.34.3", map[string]string{"KUBERNETES_SEMVER": "v1.34.3", "DISTRO_NAME": "ubuntu"})
	return in
}

// Must unwraps a result.
func Must[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		require.NoError(t, err)
		return value
	}
}

// Do waits for a task.
func (in *Inventory) Do(task *object.Task, err error) types.AnyType {
	in.t.Helper()
	require.NoError(in.t, err)
	return Must(task.WaitForResult(context.Background()))(in.t).Result
}

// Edit changes the simulator's own record of the thing at a path, for what no call sets.
func Edit[T mo.Reference](in *Inventory, path string, edit func(T)) {
	in.t.Helper()
	found := Must(in.Finder.ManagedObjectList(in.t.Context(), path))(in.t)
	require.NotEmpty(in.t, found, path)
	for _, element := range found {
		thing := in.registry.Get(element.Object.Reference())
		in.registry.WithLock(&simulator.Context{Map: in.registry}, thing, func() { edit(thing.(T)) })
	}
}

// AddVM makes one in DC0_C0_RP1 and on "VM Network", with a disk of 20Gi.
func (in *Inventory) AddVM(folder string, config types.VirtualMachineConfigSpec) *object.VirtualMachine {
	t, ctx := in.t, in.t.Context()
	var devices object.VirtualDeviceList
	controller := Must(devices.CreateSCSIController("pvscsi"))(t)
	devices = append(devices, controller)
	disk := devices.CreateDisk(controller.(types.BaseVirtualController), Must(in.Finder.Datastore(ctx, "LocalDS_0"))(t).Reference(), "")
	disk.CapacityInKB = 20 << 20
	backing := Must(Must(in.Finder.Network(ctx, "VM Network"))(t).EthernetCardBackingInfo(ctx))(t)
	devices = append(devices, disk, Must(devices.CreateEthernetCard("vmxnet3", backing))(t))

	config.DeviceChange = Must(devices.ConfigSpec(types.VirtualDeviceConfigSpecOperationAdd))(t)
	config.GuestId, config.Version, config.Files = "ubuntu64Guest", "vmx-13", &types.VirtualMachineFileInfo{VmPathName: "[LocalDS_0] " + folder + "-" + config.Name}
	parent := Must(in.Finder.Folder(ctx, "/DC0/vm/"+folder))(t)
	made := in.Do(parent.CreateVM(ctx, config, Must(in.Finder.ResourcePool(ctx, "DC0_C0_RP1"))(t), nil))
	return object.NewVirtualMachine(parent.Client(), made.(types.ManagedObjectReference))
}

// AddTemplate makes one with some vApp properties, which like an imported OVA's have only defaults.
func (in *Inventory) AddTemplate(folder, name string, properties map[string]string) *object.VirtualMachine {
	vm := in.AddVM(folder, types.VirtualMachineConfigSpec{Name: name})
	require.NoError(in.t, vm.MarkAsTemplate(in.t.Context()))
	vApp := &types.VmConfigInfo{}
	for id, value := range properties {
		vApp.Property = append(vApp.Property, types.VAppPropertyInfo{Id: id, DefaultValue: value})
	}
	Edit(in, "/DC0/vm/"+folder+"/"+name, func(own *simulator.VirtualMachine) { own.Config.VAppConfig = vApp })
	return vm
}

// AddGuest starts a VM in the folder kubernetes whose tools report an address in 192.0.2.0/24.
func (in *Inventory) AddGuest(config types.VirtualMachineConfigSpec, address string) *object.VirtualMachine {
	vm := in.AddVM("kubernetes", config)
	in.Do(vm.PowerOn(in.t.Context()))
	Edit(in, "/DC0/vm/kubernetes/"+config.Name, func(own *simulator.VirtualMachine) {
		own.Summary.Guest.IpAddress, own.Guest.ToolsRunningStatus = address, string(types.VirtualMachineToolsRunningStatusGuestToolsRunning)
		own.Guest.Net = []types.GuestNicInfo{{Network: "VM Network", IpConfig: &types.NetIpConfigInfo{
			IpAddress: []types.NetIpConfigInfoIpAddress{{IpAddress: "fe80::1", PrefixLength: 64}, {IpAddress: address, PrefixLength: 24}},
		}}}
		own.Guest.IpStack = []types.GuestStackInfo{{
			DnsConfig: &types.NetDnsConfigInfo{IpAddress: []string{"127.0.0.53", "192.0.2.2"}},
			IpRouteConfig: &types.NetIpRouteConfigInfo{IpRoute: []types.NetIpRouteConfigInfoIpRoute{
				{Network: "0.0.0.0", Gateway: types.NetIpRouteConfigInfoGateway{IpAddress: "192.0.2.1"}}, {Network: "192.0.2.0", PrefixLength: 24},
			}},
		}}
	})
	return vm
}
