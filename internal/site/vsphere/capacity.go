package vsphere

import (
	"fmt"
	"slices"

	"github.com/vmware/govmomi/vim25/types"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/site"
	"github.com/slipway-k8s/slipway/internal/spec"
)

// demand is in bytes: of memory from a pool and all above it, and of space from a datastore.
type demand map[*entity]int64

// checkCapacity counts each group at its peak, against what is left beside all that is there now.
func (k clusterCheck) checkCapacity(templates map[string]template) {
	more := demand{}
	for group, count := range spec.Counts(k.Revision) {
		had := int64(spec.Counts(k.Running)[group])
		if count == 0 {
			continue
		}
		next, old := k.demandOf(k.Revision, group, templates[group]), demand{}
		if had > 0 {
			old = k.demandOf(k.Running, group, templates[group])
		}
		for thing, each := range next {
			// The most is reached with the first new machine beside all old ones, or with the last old one beside all new ones.
			most := max(had*old[thing]+each, int64(count)*each+max(old[thing], each))
			more[thing] += most - k.existing(group, had)*old[thing]
		}
	}
	for _, thing := range k.in.where(func(e *entity) bool { return more[e] > 0 }) {
		before := k.promised.Add(thing.ref.String(), more[thing])
		if check, room, limited := k.roomIn(thing); limited && more[thing] > room-before {
			k.reportShortage(check, thing, more[thing], max(room-before, 0))
		}
	}
}

// existing is how many of a group's machines the vCenter counts already.
func (k clusterCheck) existing(group string, atMost int64) int64 {
	return min(atMost, int64(len(k.in.where(func(e *entity) bool { return e.isOn() && k.groupOf[e.name] == group }))))
}

// demandOf is that of one machine. A disk counts at its full size, which on thin storage errs toward refusing.
func (k clusterCheck) demandOf(revision *v1.ClusterRevisionSpec, group string, t template) demand {
	size, place, one := sizeOf(revision, group), locationOf(revision, group), demand{}
	memory := memoryMiB(size) * mebibyte
	for _, above := range k.in.one(revision.Site.VSphere, poolKind, place.ResourcePool).lineage() {
		one[above] = memory
	}
	if datastore := k.in.one(revision.Site.VSphere, datastoreKind, place.Datastore); datastore != nil {
		// A running VM has a swap file as large as its memory.
		one[datastore] = memory
		for i, disk := range t.disks {
			if i == 0 {
				disk = max(disk, diskGiB(size)*gibibyte)
			}
			one[datastore] += disk
		}
	}
	return one
}

// roomIn returns what a thing has left, and the name of the check that asks.
func (k clusterCheck) roomIn(thing *entity) (check string, room int64, limited bool) {
	if datastoreKind.has(thing) {
		return spec.CheckStorage, thing.space().FreeSpace, thing.space().Accessible
	}
	// A compute cluster's own pool has a limit too, which only repeats its hosts' memory.
	if limit := get[types.ResourceAllocationInfo](thing.properties, "config.memoryAllocation").Limit; limit != nil && *limit >= 0 && thing.parent != k.in.linked(thing, "owner") {
		return spec.CheckQuota, *limit*mebibyte - k.running(func(vm *entity) bool { return slices.Contains(k.in.linked(vm, "resourcePool").lineage(), thing) }), true
	}
	if top := k.in.linked(thing, "resourcePool"); top != nil {
		for _, host := range k.in.hostsOf(top) {
			room += host.hardware().MemorySize * int64(*k.settings.MaxMemoryPercent) / 100
		}
		return spec.CheckMemory, room - k.running(func(vm *entity) bool { return slices.Contains(k.in.linked(vm, "runtime.host").lineage(), thing) }), room > 0
	}
	return "", 0, false
}

// running adds up the memory that some VMs were given, which is steadier than what they use.
func (k clusterCheck) running(counts func(*entity) bool) (memory int64) {
	for _, vm := range k.in.vms() {
		if vm.isOn() && counts(vm) {
			memory += vm.memory()
		}
	}
	return memory
}

func (k clusterCheck) reportShortage(check string, thing *entity, need, left int64) {
	what, holder, cure := "memory", "the hosts of "+thing.path+" have", "have the Site's vsphere.maxMemoryPercent raised"
	switch check {
	case spec.CheckQuota:
		holder, cure = "the limit of resource pool "+thing.path+" has", "have that limit raised"
	case spec.CheckStorage:
		what, holder, cure = "disks and swap files", "datastore "+thing.name+" has", "free some space"
	}
	spec.ReportShortage(k.report.Field("spec"), &k.Revision.Cluster, check,
		fmt.Sprintf("the cluster can take %s more for %s while machines are replaced, and %s %s left", site.InGiB(need), what, holder, site.InGiB(left)),
		"use fewer or smaller machines, or "+cure)
}
