package hosts

import (
	"fmt"
	"slices"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/site"
	"github.com/slipway-k8s/slipway/internal/spec"
)

// Hardware is what inspection found. What it did not is zero.
type Hardware struct {
	CPU int32
	// Memory and Disk, which is the largest, are in bytes.
	Memory, Disk int64
	// Arch is as a NodeImage spells it.
	Arch string
}

// candidates lists the hosts that a group may be given next: free ones, and its own once they are given back.
func (d demand) candidates(stock Stock) []Host {
	return slices.DeleteFunc(slices.Clone(stock.Hosts), func(host Host) bool {
		isHeld := slices.ContainsFunc(d.held, func(held Host) bool { return held.Name == host.Name })
		return !slices.Contains(host.Groups, d.group) || !isHeld && !d.free.Has(host.Name)
	})
}

// checkHardware takes a group's size for the least that each of its hosts must have.
func checkHardware(r finding.Report, revision *v1.ClusterRevisionSpec, d demand, stock Stock) {
	_, size := spec.Machines(&revision.Cluster, d.group)
	memory, disk, arch := spec.Units(size.Memory, 1), spec.Units(size.Disk, 1), revision.ImageOf(d.group).Spec.Arch
	refuse := func(at finding.Report, what, cure string, fails func(Host) bool) {
		var failed []string
		for _, host := range d.candidates(stock) {
			if fails(host) {
				failed = append(failed, host.Name)
			}
		}
		if failed != nil {
			at.Error(fmt.Sprintf("the group may be given a host %s: %s", what, finding.Choices(failed)), cure+", or choose hosts that leave those out")
		}
	}
	const askLess = "ask for less"
	refuse(r.Field("size.cpu"), fmt.Sprintf("with fewer than %d processors", *size.CPU), askLess, func(h Host) bool { return h.CPU > 0 && h.CPU < *size.CPU })
	refuse(r.Field("size.memory"), "with less than "+site.InGiB(memory)+" of memory", askLess, func(h Host) bool { return h.Memory > 0 && h.Memory < memory })
	refuse(r.Field("size.disk"), "with no disk of "+site.InGiB(disk), askLess, func(h Host) bool { return h.Disk > 0 && h.Disk < disk })
	refuse(r, "that is not "+arch+", as its image is", "use another image", func(h Host) bool { return h.Arch != "" && h.Arch != arch })
	for _, flaw := range flawsOf(d.candidates(stock), d.group) {
		refuse(r, flaw.What, flaw.Cure, func(h Host) bool { return h.Flaws[d.group] == flaw })
	}
}

func flawsOf(hosts []Host, group string) (flaws []site.Problem) {
	for _, host := range hosts {
		if flaw, has := host.Flaws[group]; has && !slices.Contains(flaws, flaw) {
			flaws = append(flaws, flaw)
		}
	}
	return flaws
}
