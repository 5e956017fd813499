package vsphere

import (
	"strings"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/names"
	"github.com/slipway-k8s/slipway/internal/site"
	"github.com/slipway-k8s/slipway/internal/site/ippool"
	"github.com/slipway-k8s/slipway/internal/site/kubevip"
)

const (
	// ownerKey is the advanced setting that holds the cluster's ID, on each VM from the moment it is cloned.
	ownerKey = "slipway.clusterID"
	// leastHardware is what vSphere's storage driver needs. The provider raises older clones to it, and sets disk.EnableUUID itself.
	leastHardware = "vmx-15"
)

// noThumbprint matches no certificate, which leaves the system's authorities. With none at all, the provider verifies nothing.
var noThumbprint = strings.Repeat("00:", 31) + "00"

// Render implements site.Provider. The server and its thumbprint are in no template: VMs take them from the VSphereCluster.
func (Provider) Render(revision *v1.ClusterRevisionSpec) site.Infrastructure {
	rendered := site.Infrastructure{
		Cluster: site.Object{Kind: infrastructure.WithKind("VSphereCluster"), Spec: clusterSpec{
			Server: revision.Site.VSphere.Server, Thumbprint: noThumbprint,
			ControlPlaneEndpoint: kubevip.Endpoint(revision),
			IdentityRef:          objectRef{Kind: "Secret", Name: names.Credentials(revision.ID)},
		}},
		Trust:               &site.Trust{Key: KeyThumbprint, Copies: infrastructure.WithKind("VSphereVM")},
		ZoneOf:              func(group string) string { return zoneOf(&revision.Cluster, group) },
		MachineTemplateKind: infrastructure.WithKind("VSphereMachineTemplate"),
		MachineSpec:         func(group string, size v1.MachineSize) any { return machineOf(revision, group, size) },
	}
	ippool.Add(&rendered, revision)
	addBootstrap(&rendered, revision)
	return rendered
}

func machineOf(revision *v1.ClusterRevisionSpec, group string, size v1.MachineSize) machineSpec {
	settings, network, place := revision.Site.VSphere, revision.Site.Networks[0], locationOf(revision, group)
	device := networkDevice{NetworkName: networkKind.spell(settings, portGroupOf(settings, network)), DHCP4: network.DHCP}
	if !network.DHCP {
		device.Nameservers = network.DNS
		device.AddressesFromPools = []ippool.Ref{ippool.Of(revision)}
	}
	machine := machineSpec{
		Template: templateKind.spell(settings, revision.Image.Ref), CloneMode: "fullClone",
		Datacenter: datacenterPath(settings), ResourcePool: poolKind.spell(settings, place.ResourcePool),
		Datastore: datastoreKind.spell(settings, place.Datastore), Folder: folderKind.spell(settings, place.Folder),
		// Left out, the cores of a socket would be the template's, which need not divide the total.
		NumCPUs: *size.CPU, NumCoresPerSocket: *size.CPU, MemoryMiB: memoryMiB(size), DiskGiB: diskGiB(size),
		HardwareVersion: leastHardware, OS: "Linux", PowerOffMode: "trySoft",
		CustomVMXKeys: map[string]string{ownerKey: revision.ID}, Network: machineNetwork{[]networkDevice{device}},
	}
	if isLinked(settings, size) {
		machine.CloneMode = "linkedClone"
	}
	// By its instance UUID, healing never clones another template that has taken the name.
	if found, ok := revision.LocationOf(group, revision.Image.Ref); ok {
		machine.Template = found.ID
	}
	return machine
}
