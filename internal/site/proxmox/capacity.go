package proxmox

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/site"
	"github.com/slipway-k8s/slipway/internal/spec"
)

// demand is a group's machines at their most.
type demand struct {
	group    string
	hosts    []string
	machines int
	memory   int64
}

// demands lists the hardest to place first. While machines are replaced, the old ones may be the larger.
func (k clusterCheck) demands() (demands []demand) {
	for group, peak := range spec.Peaks(k.Running, k.Revision) {
		d := demand{group: group, machines: peak}
		for _, revision := range []*v1.ClusterRevisionSpec{k.Running, k.Revision} {
			if spec.Counts(revision)[group] > 0 {
				d.hosts = k.in.online(placementOf(revision.Site.Proxmox, &revision.Cluster, group).hosts)
				d.memory = max(d.memory, memoryMiB(sizeOf(revision, group))*mebibyte)
			}
		}
		if len(d.hosts) > 0 {
			demands = append(demands, d)
		}
	}
	slices.SortFunc(demands, func(a, b demand) int {
		return cmp.Or(cmp.Compare(len(a.hosts), len(b.hosts)), cmp.Compare(b.memory, a.memory), cmp.Compare(a.group, b.group))
	})
	return demands
}

// checkMemory counts as the provider does: a machine must fit on one host, beside every guest there, running or not.
func (k clusterCheck) checkMemory() {
	free, demands := map[string]int64{}, k.demands()
	for _, d := range demands {
		for _, host := range d.hosts {
			total := int64(k.in.host(host).MaxMem)
			if total == 0 {
				k.report.Field("spec").Warn("memory is not checked: the token does not see how much "+host+" has", `grant what "slipway site check" names`)
				return
			}
			free[host] = total*int64(*k.settings.MaxMemoryPercent)/100 - k.promised.Add(host, 0)
		}
	}
	for _, vm := range k.othersGuests() {
		free[vm.Node] -= int64(vm.MaxMem)
	}
	for _, d := range demands {
		var room int64
		for _, host := range d.hosts {
			room += max(free[host], 0)
		}
		for placed := range d.machines {
			host := slices.MaxFunc(d.hosts, func(a, b string) int { return cmp.Compare(free[a], free[b]) })
			if free[host] < d.memory {
				spec.ReportShortage(k.about(d.group), &k.Revision.Cluster, spec.CheckMemory,
					fmt.Sprintf("%s can reach %s of %s while one is replaced, and the %s of memory left on %s holds %d",
						d.group, finding.Count(d.machines, "machine"), site.InGiB(d.memory), site.InGiB(room), finding.Choices(d.hosts), placed),
					"use fewer or smaller machines, or have the Site's proxmox.maxMemoryPercent raised")
				break
			}
			free[host] -= d.memory
			k.promised.Add(host, d.memory)
		}
	}
	// Those are among the guests that the next cluster counts.
	for _, vm := range k.in.guests().where(k.isOwn) {
		k.promised.Add(vm.Node, -int64(vm.MaxMem))
	}
}

// checkSpace counts disks at their full size, beyond those that exist. On thin storage that errs toward refusing.
func (k clusterCheck) checkSpace(ctx context.Context, templateDisks map[string]int64) {
	needs, available, peaks := map[string]int64{}, map[string]int64{}, spec.Peaks(k.Running, k.Revision)
	for _, group := range spec.Groups(&k.Revision.Cluster) {
		place := k.placement(group)
		hosts := k.in.online(place.hosts)
		if len(hosts) == 0 {
			continue
		}
		// What cannot be seen has been reported.
		storages, _ := k.storages(ctx, hosts[0])
		found := findStorage(storages, place.storage)
		if found == nil || found.Active == 0 {
			continue
		}
		diskOf := func(revision *v1.ClusterRevisionSpec) int64 {
			return cmp.Or(diskGiB(sizeOf(revision, group))*gibibyte, templateDisks[group])
		}
		need := int64(peaks[group]) * diskOf(k.Revision)
		if had := k.Had(group); had > 0 && placementOf(k.Running.Site.Proxmox, &k.Running.Cluster, group).storage == place.storage {
			need = max(need-int64(had)*diskOf(k.Running), min(need, diskOf(k.Revision)))
		}
		key := spaceKey(found, hosts[0])
		needs[key], available[key] = needs[key]+need, int64(found.Avail)
	}
	for _, key := range slices.Sorted(maps.Keys(needs)) {
		if left := available[key] - k.promised.Add(key, needs[key]); needs[key] > max(left, 0) {
			spec.ReportShortage(k.report.Field("spec"), &k.Revision.Cluster, spec.CheckStorage,
				fmt.Sprintf("the cluster's disks can take %s more while machines are replaced, and %s has %s left", site.InGiB(needs[key]), key, site.InGiB(max(left, 0))),
				"use fewer or smaller disks, or free some space")
		}
	}
}

func spaceKey(found *storage, host string) string {
	if found.Shared != 0 {
		return "storage " + found.Name
	}
	return "storage " + found.Name + " on " + host
}
