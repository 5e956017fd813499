// Package hosts counts whole hosts, for the sites that give each machine one as it is.
// Their providers take any free host that a group may have, so a promise has to hold whichever that is.
package hosts

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/names"
	"github.com/slipway-k8s/slipway/internal/site"
	"github.com/slipway-k8s/slipway/internal/spec"
)

// Host is one that a cluster has, or that one of its groups may take.
type Host struct {
	Name string
	// Groups are those that may take it.
	Groups []string
	// Machine is the name of the provider's machine that has it, if that is in the cluster's namespace.
	Machine string
	// Busy says why it cannot be taken now, as in "in use". It is empty for a free host.
	Busy string
	Hardware
	// Flaws says, by group, what else makes it unfit, as in "without an interface eno1".
	Flaws map[string]site.Problem
}

// Stock is what a site has for one cluster.
type Stock struct {
	Hosts []Host
	// Describe words where a group's hosts come from, as in "in class gpu".
	Describe func(group string) string
	// Surge is the Site's setting.
	Surge bool
}

// Counter remembers the hosts that the clusters of one plan take.
type Counter struct {
	mutex    sync.Mutex
	promised sets.Set[string]
}

// demand is one group's.
type demand struct {
	group string
	count int
	// free are the hosts that it may take, and held those that its machines have.
	free sets.Set[string]
	held []Host
	// kept counts the held ones that it may take again, and need the rest of its machines.
	kept, need int
}

// Count does the work of a site.HostCounter.
func (c *Counter) Count(r finding.Report, cluster site.Cluster, stock Stock) (withoutSurge []string) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	stock.Hosts = slices.Clone(stock.Hosts)
	for i, host := range stock.Hosts {
		if c.promised.Has(host.Name) {
			stock.Hosts[i].Busy = "for another cluster of this plan"
		}
	}
	demands := demandsOf(cluster, stock)
	taken, short := assign(demands)
	c.promised = c.promised.Union(taken)
	for _, d := range demands {
		at := cluster.About(r, d.group)
		checkHardware(at, cluster.Revision, d, stock)
		// What is left for the group if the others take all that they can of its hosts.
		left, leftAfterRolls := d.free.Len(), d.free.Len()
		for _, other := range demands {
			if shared := d.free.Intersection(other.free).Len(); other.group != d.group {
				left -= min(shared, other.need)
				leftAfterRolls -= min(shared, other.need+other.heldOutside(d.group))
			}
		}
		hasSpare := d.kept+leftAfterRolls > d.count
		switch {
		case short[d.group] > 0:
			spec.ReportShortage(at, &cluster.Revision.Cluster, spec.CheckHosts, d.shortage(stock, short[d.group]), "enrol more, or use fewer machines")
		case d.need > 0 && left < d.need:
			at.Warn("there are just enough hosts, but another group may take those that this one needs", "give the groups hosts that they do not share")
		}
		if !hasSpare {
			withoutSurge = append(withoutSurge, d.group)
		}
		if short[d.group] == 0 {
			d.reportRollout(at, cluster, stock, hasSpare)
		}
	}
	return withoutSurge
}

func demandsOf(cluster site.Cluster, stock Stock) (demands []demand) {
	groupOf := map[string]string{}
	for _, machine := range cluster.Machines {
		groupOf[cmp.Or(machine.Infrastructure, machine.Name)] = machine.Group
	}
	for _, group := range spec.Groups(&cluster.Revision.Cluster) {
		d := demand{group: group, count: int(spec.Counts(cluster.Revision)[group]), free: sets.New[string]()}
		for _, host := range stock.Hosts {
			if groupOf[host.Machine] == group {
				d.held = append(d.held, host)
			} else if host.Busy == "" && slices.Contains(host.Groups, group) {
				d.free.Insert(host.Name)
			}
		}
		d.kept = len(d.held) - d.heldOutside(group)
		if d.need = max(d.count-d.kept, 0); d.count > 0 {
			demands = append(demands, d)
		}
	}
	return demands
}

// heldOutside counts its hosts that would be of no use to a group, if it gave them back for others.
func (d demand) heldOutside(group string) (count int) {
	for _, host := range d.held {
		if !slices.Contains(host.Groups, group) {
			count++
		}
	}
	return count
}

// assign finds a host for as many new machines as the best choice would, and counts by group those that get none.
func assign(demands []demand) (taken sets.Set[string], short map[string]int) {
	takerOf, choices := map[string]int{}, make([][]string, len(demands))
	// take moves earlier takers to other hosts where that frees one.
	var take func(taker int, tried sets.Set[int]) bool
	take = func(taker int, tried sets.Set[int]) bool {
		tried.Insert(taker)
		for _, host := range choices[taker] {
			if _, isTaken := takerOf[host]; !isTaken {
				takerOf[host] = taker
				return true
			}
		}
		for _, host := range choices[taker] {
			if other := takerOf[host]; !tried.Has(other) && take(other, tried) {
				takerOf[host] = taker
				return true
			}
		}
		return false
	}
	short = map[string]int{}
	for i, d := range demands {
		choices[i], short[d.group] = sets.List(d.free), d.need
		for short[d.group] > 0 && take(i, sets.New[int]()) {
			short[d.group]--
		}
	}
	return sets.KeySet(takerOf), short
}

func (d demand) shortage(stock Stock, short int) string {
	text := fmt.Sprintf("it needs %s %s, and can have %d", finding.Count(d.need, "free host"), stock.Describe(d.group), d.need-short)
	busy := map[string]int{}
	for _, host := range stock.Hosts {
		if host.Busy != "" && slices.Contains(host.Groups, d.group) {
			busy[host.Busy]++
		}
	}
	if others := d.free.Len() - d.need + short; others > 0 {
		busy["for other groups"] = others
	}
	if len(busy) > 0 {
		text += " (" + tally(busy) + ")"
	}
	return text
}

// reportRollout says what the lack of a spare host means, when the group is made or replaced.
func (d demand) reportRollout(r finding.Report, cluster site.Cluster, stock Stock, hasSpare bool) {
	lack, isRolled := "no host "+stock.Describe(d.group)+" is spare", slices.Contains(cluster.Rolled, d.group)
	mustSurge := d.group == names.ControlPlane && d.count < site.LeastWithoutSurge
	switch lone := lack + ", and a control plane of one machine can be replaced only beside its successor"; {
	case hasSpare || len(d.held) > 0 && !isRolled:
	case mustSurge && isRolled:
		spec.ReportShortage(r, &cluster.Revision.Cluster, spec.CheckHosts, lone, "enrol or free one")
	case mustSurge:
		r.Warn(lone, "enrol one before its first upgrade")
	case stock.Surge:
		r.Warn(lack+", so in a rollout each machine goes before its successor comes", "to keep the group at full strength, enrol one more")
	}
}

// NotCounted is Count where the hosts could not be listed. The cluster keeps what it has recorded.
func NotCounted(r finding.Report, cluster site.Cluster, err error) (withoutSurge []string) {
	r.Field("spec.site").Error(site.NotChecked("whether enough hosts are free", err))
	return cluster.Revision.WithoutSurge
}

// Unassigned is the boot log of a machine without a host, given why each that it might take is busy.
func Unassigned(where string, busy []string) []string {
	counts := map[string]int{}
	for _, reason := range busy {
		counts[cmp.Or(reason, "free")]++
	}
	return []string{"no host has been given to it", "hosts " + where + ": " + cmp.Or(tally(counts), "none")}
}

func tally(counts map[string]int) string {
	var parts []string
	for _, reason := range slices.Sorted(maps.Keys(counts)) {
		parts = append(parts, fmt.Sprint(counts[reason], " ", reason))
	}
	return finding.Choices(parts)
}
