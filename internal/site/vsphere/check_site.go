package vsphere

import (
	"context"
	"fmt"
	"slices"

	"github.com/vmware/govmomi/vim25/types"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
)

// CheckSite implements site.Connection.
func (c *connection) CheckSite(ctx context.Context, r finding.Report, at *v1.SiteSpec) {
	settings, in := at.VSphere, c.inventory(ctx)
	if !in.checkDatacenter(r, settings) {
		return
	}
	things := in.resolveSite(r, at)
	c.checkGrants(ctx, r, machineRole, things...)

	var seen [][2]*entity
	for _, location := range siteLocations(settings) {
		pool := in.one(settings, poolKind, location.ResourcePool)
		needed := []*entity{pool, in.one(settings, datastoreKind, location.Datastore)}
		for _, thing := range append(needed, slices.DeleteFunc(slices.Clone(things), func(e *entity) bool { return !networkKind.has(e) })...) {
			if pair := [2]*entity{pool, thing}; pool != nil && thing != nil && !slices.Contains(seen, pair) {
				seen = append(seen, pair)
				// A place that is out of order, or lacks one of several networks, stops only the clusters that are to use it.
				in.checkUsable(r.Gently(), pool, thing)
			}
		}
	}
}

// checkUsable asks whether a VM in a pool can have a datastore or a network, or, given the pool itself, a host.
func (in *inventory) checkUsable(r finding.Report, pool, thing *entity) {
	hosts := in.hostsOf(pool)
	without := slices.DeleteFunc(slices.Clone(hosts), func(host *entity) bool { return host.reaches(thing) })
	mode := thing.space().MaintenanceMode
	switch {
	case thing == pool && len(hosts) == 0:
		r.Error(fmt.Sprintf("%s sees no host of %s that is connected and out of maintenance", in.user, pool.path), "bring one back, or give the user the role ReadOnly on them")
	case thing == pool || len(hosts) == 0:
	case datastoreKind.has(thing) && !thing.space().Accessible:
		r.Error("datastore "+thing.name+" is not accessible", "mend it in the vCenter, or use another")
	case mode != "" && mode != string(types.DatastoreSummaryMaintenanceModeStateNormal):
		r.Error("datastore "+thing.name+" is in maintenance", "take it out of that, or use another")
	case len(without) == len(hosts):
		r.Error(fmt.Sprintf("no host of %s has %s", pool.path, thing.path), "add it to those hosts, or use one that they have")
	case len(without) > 0:
		r.Warn(fmt.Sprintf("%s is missing on %s, so machines cannot run there", thing.path, finding.Choices(list(without, nameOf))), "add it to those hosts")
	}
}
