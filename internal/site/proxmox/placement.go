package proxmox

import (
	"cmp"
	"slices"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/spec"
)

const (
	mebibyte = 1 << 20
	gibibyte = 1 << 30
)

// placement is where a group's machines go.
type placement struct {
	// hosts is sorted, so that reordering a list replaces no machine.
	hosts []string
	// ownHosts is false where they are the whole cluster's.
	ownHosts bool
	storage  string
}

func overrideOf(overrides v1.SiteOverrides) v1.ProxmoxPlacement {
	return *cmp.Or(overrides.Proxmox, &v1.ProxmoxPlacement{})
}

func clusterHosts(settings *v1.ProxmoxSite, cluster *v1.ManagedClusterSpec) []string {
	if own := overrideOf(cluster.SiteOverrides).Nodes; len(own) > 0 {
		return slices.Sorted(slices.Values(own))
	}
	return slices.Sorted(slices.Values(settings.Nodes))
}

// placementOf takes a zone for the name of a host, as Proxmox's storage driver does.
func placementOf(settings *v1.ProxmoxSite, cluster *v1.ManagedClusterSpec, group string) placement {
	own := overrideOf(*spec.Overrides(cluster, group))
	if i := spec.FindGroup(cluster, group); i >= 0 && cluster.NodeGroups[i].Zone != "" {
		own.Nodes = []string{cluster.NodeGroups[i].Zone}
	}
	storage := cmp.Or(own.Storage, overrideOf(cluster.SiteOverrides).Storage, settings.Storage)
	if len(own.Nodes) > 0 {
		return placement{hosts: slices.Sorted(slices.Values(own.Nodes)), ownHosts: true, storage: storage}
	}
	return placement{hosts: clusterHosts(settings, cluster), storage: storage}
}

// memoryMiB rounds up to a multiple of 8, which the provider insists on.
func memoryMiB(size v1.MachineSize) int64 {
	return 8 * spec.Units(size.Memory, 8*mebibyte)
}

// diskGiB is 0 for a machine that keeps its template's disk.
func diskGiB(size v1.MachineSize) int64 { return spec.Units(size.Disk, gibibyte) }
