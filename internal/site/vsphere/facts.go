package vsphere

import (
	"cmp"
	"context"
	"maps"
	"slices"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/names"
	"github.com/slipway-k8s/slipway/internal/site"
	"github.com/slipway-k8s/slipway/internal/spec"
)

// Facts implements site.Inspector. A cluster gets a class for each datastore that can hold its volumes.
func (c *connection) Facts(ctx context.Context, _ finding.Report, revision *v1.ClusterRevisionSpec) v1.SiteFacts {
	was, facts := revision.Facts, v1.SiteFacts{DiskIDs: map[string]string{}}
	for _, datastore := range c.inventory(ctx).volumeStores(revision) {
		// One that is away shows no URL.
		if url := cmp.Or(datastore.space().Url, was.DiskIDs[datastore.name]); url != "" {
			facts.DiskIDs[datastore.name], facts.DefaultDiskType = url, cmp.Or(facts.DefaultDiskType, datastore.name)
		}
	}
	facts.DiskTypes = site.InOldOrder(was.DiskTypes, slices.Collect(maps.Keys(facts.DiskIDs)), func(name string) string { return name })
	return facts
}

// volumeStores lists the Site's datastores that every host of a cluster has, the control plane's first.
// With no topology of the vCenter's to go by, the storage driver uses no others.
func (in *inventory) volumeStores(revision *v1.ClusterRevisionSpec) (shared []*entity) {
	settings := revision.Site.VSphere
	var hosts []*entity
	for _, group := range spec.Groups(&revision.Cluster) {
		if pool := in.one(settings, poolKind, locationOf(revision, group).ResourcePool); pool != nil {
			hosts = append(hosts, in.hostsOf(pool)...)
		}
	}
	references := []string{locationOf(revision, names.ControlPlane).Datastore}
	for _, location := range siteLocations(settings) {
		references = append(references, location.Datastore)
	}
	for _, reference := range append(references, settings.AllowedDatastores...) {
		datastore := in.one(settings, datastoreKind, reference)
		if datastore != nil && !slices.Contains(shared, datastore) && !slices.ContainsFunc(hosts, func(host *entity) bool { return !host.reaches(datastore) }) {
			shared = append(shared, datastore)
		}
	}
	return shared
}

// checkVolumes also finds a group that would join a running cluster from hosts without its volumes' datastore.
func (k clusterCheck) checkVolumes() {
	storage, own := k.Revision.Cluster.Addons.Storage, locationOf(k.Revision, names.ControlPlane).Datastore
	if !storage.IsOn() || storage.IsUnmanaged() || k.in.one(k.settings, datastoreKind, own) == nil {
		return
	}
	r, shared := k.report.Field("spec.addons.storage"), list(k.in.volumeStores(k.Revision), nameOf)
	if shared == nil {
		r.Warn("none of the Site's datastores is on all of the cluster's hosts, so no volume can be made", "have one that is added to the Site's vsphere.allowedDatastores, or keep to one zone")
		return
	}
	for _, name := range k.Revision.Facts.DiskTypes {
		if !k.Refresh && !slices.Contains(shared, name) {
			r.Warn("datastore "+name+" would not be on all of the cluster's hosts, so its class could make no more volumes", "add it to those hosts, or keep the machines on hosts that have it")
		}
	}
}
