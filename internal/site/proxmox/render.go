package proxmox

import (
	"net/netip"
	"strconv"
	"strings"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/names"
	"github.com/slipway-k8s/slipway/internal/site"
	"github.com/slipway-k8s/slipway/internal/site/kubevip"
	"github.com/slipway-k8s/slipway/internal/spec"
)

// Render implements site.Provider. What may change without new machines, such as
// the cluster's hosts and addresses, is in the ProxmoxCluster and in no template.
func (Provider) Render(revision *v1.ClusterRevisionSpec) site.Infrastructure {
	settings, network := revision.Site.Proxmox, revision.Site.Networks[0]
	subnet, _ := netip.ParsePrefix(network.CIDR)
	rendered := site.Infrastructure{
		Cluster: site.Object{Kind: infrastructure.WithKind("ProxmoxCluster"), Spec: clusterSpec{
			ControlPlaneEndpoint: kubevip.Endpoint(revision),
			AllowedNodes:         clusterHosts(settings, &revision.Cluster),
			SchedulerHints:       schedulerHints{MemoryAdjustment: *settings.MaxMemoryPercent},
			IPv4Config:           ipConfig{Addresses: revision.Reserved.NodeAddresses, Prefix: subnet.Bits(), Gateway: network.Gateway},
			DNSServers:           network.DNS,
			CredentialsRef:       secretRef{Name: names.Credentials(revision.ID)},
		}},
		MachineTemplateKind: infrastructure.WithKind("ProxmoxMachineTemplate"),
		MachineSpec:         func(group string, size v1.MachineSize) any { return machineOf(revision, group, size) },
	}
	addBootstrap(&rendered, revision)
	return rendered
}

func machineOf(revision *v1.ClusterRevisionSpec, group string, size v1.MachineSize) machineSpec {
	settings, ref := revision.Site.Proxmox, revision.Image.Ref
	place, plug := placementOf(settings, &revision.Cluster, group), plugOf(settings, revision.Site.Networks[0])
	ids, _ := spec.ParseIDRange(revision.Reserved.MachineIDs)
	machine := machineSpec{
		Description: "Made by Slipway from " + ref,
		// A linked clone can have no storage of its own, and pins its template.
		Full: true, Storage: place.storage, Pool: settings.Pool,
		VMIDRange: vmIDRange{Start: ids.First, End: ids.Last}, Tags: []string{tagOf(revision)},
		NumSockets: 1, NumCores: *size.CPU, MemoryMiB: memoryMiB(size),
		Network: machineNetwork{[]networkDevice{{Name: "net0", Model: "virtio", Bridge: plug.Bridge, VLAN: plug.VLAN, MTU: plug.MTU}}},
		Checks:  readinessChecks{SkipCloudInitStatus: usesIgnition(revision.Image)},
	}
	if spec.IsTalos(&revision.Cluster) {
		// Talos has no cloud-init to ask, and a guest agent only as an extension.
		machine.Checks, machine.Metadata = readinessChecks{SkipCloudInitStatus: true, SkipGuestAgent: true}, metadataSettings{ProviderIDInjection: true}
	}
	if place.ownHosts {
		machine.AllowedNodes = place.hosts
	}
	location, found := revision.LocationOf(group, ref)
	if found {
		machine.SourceNode = location.Host
		machine.TemplateID, _ = strconv.Atoi(location.ID)
	} else {
		// The provider finds no template by its name, and offline nothing knows its ID or disk.
		machine.TemplateSelector, location.Disk = templateSelector{MatchTags: []string{strings.ToLower(ref)}, MatchPolicy: "uniqueSubset"}, "scsi0"
	}
	if gib := diskGiB(size); gib > 0 {
		machine.Disks.BootVolume = bootVolume{Disk: location.Disk, SizeGB: gib}
	}
	return machine
}

// tagOf is on every VM of a cluster, once the provider has configured it.
func tagOf(revision *v1.ClusterRevisionSpec) string { return "slipway-" + revision.ID }
