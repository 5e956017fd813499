package vsphere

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

func overrideOf(overrides v1.SiteOverrides) v1.VSpherePlacement {
	return *cmp.Or(overrides.VSphere, &v1.VSpherePlacement{})
}

// ownZone is the one that a group names itself, in either of the two ways.
func ownZone(cluster *v1.ManagedClusterSpec, group string) string {
	zone := overrideOf(*spec.Overrides(cluster, group)).Zone
	if i := spec.FindGroup(cluster, group); i >= 0 {
		return cmp.Or(cluster.NodeGroups[i].Zone, zone)
	}
	return zone
}

func zoneOf(cluster *v1.ManagedClusterSpec, group string) string {
	return cmp.Or(ownZone(cluster, group), overrideOf(cluster.SiteOverrides).Zone)
}

// locationOf takes each setting from the first of: the group, its zone, the cluster, the cluster's zone, the Site.
func locationOf(revision *v1.ClusterRevisionSpec, group string) v1.VSphereLocation {
	settings, cluster := revision.Site.VSphere, &revision.Cluster
	var zone v1.VSphereLocation
	if i := slices.IndexFunc(settings.Zones, func(z v1.VSphereZone) bool { return z.Name == zoneOf(cluster, group) }); i >= 0 {
		zone = settings.Zones[i].VSphereLocation
	}
	own, shared := overrideOf(*spec.Overrides(cluster, group)).VSphereLocation, overrideOf(cluster.SiteOverrides).VSphereLocation
	if ownZone(cluster, group) != "" {
		return layered(own, zone, shared, settings.VSphereLocation)
	}
	return layered(own, shared, zone, settings.VSphereLocation)
}

func layered(layers ...v1.VSphereLocation) (location v1.VSphereLocation) {
	for _, layer := range layers {
		location.ResourcePool = cmp.Or(location.ResourcePool, layer.ResourcePool)
		location.Datastore = cmp.Or(location.Datastore, layer.Datastore)
		location.Folder = cmp.Or(location.Folder, layer.Folder)
	}
	return location
}

// setting is one of a location's, with the other values that the Site allows for it.
type setting struct {
	kind
	field, value string
	allowedField string
	allowed      []string
}

func settingsOf(settings *v1.VSphereSite, location v1.VSphereLocation) []setting {
	return []setting{
		{poolKind, "resourcePool", location.ResourcePool, "allowedResourcePools", settings.AllowedResourcePools},
		{datastoreKind, "datastore", location.Datastore, "allowedDatastores", settings.AllowedDatastores},
		{folderKind, "folder", location.Folder, "allowedFolders", settings.AllowedFolders},
	}
}

func portGroupOf(settings *v1.VSphereSite, network v1.SiteNetwork) string {
	return cmp.Or(cmp.Or(network.VSphere, &v1.VSphereNetwork{}).Network, settings.Network)
}

func sizeOf(revision *v1.ClusterRevisionSpec, group string) v1.MachineSize {
	_, size := spec.Machines(&revision.Cluster, group)
	return *size
}

// memoryMiB rounds up to a multiple of 4, which vSphere insists on.
func memoryMiB(size v1.MachineSize) int64 { return 4 * spec.Units(size.Memory, 4*mebibyte) }

// diskGiB is 0 for a machine that keeps its template's disk.
func diskGiB(size v1.MachineSize) int64 { return spec.Units(size.Disk, gibibyte) }

// isLinked never holds for a disk of its own size, which the provider would silently ignore.
func isLinked(settings *v1.VSphereSite, size v1.MachineSize) bool {
	return settings.LinkedClones && diskGiB(size) == 0
}
