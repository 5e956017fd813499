package libvirt

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	virt "github.com/digitalocean/go-libvirt"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/names"
	"github.com/slipway-k8s/slipway/internal/site"
	"github.com/slipway-k8s/slipway/internal/spec"
)

// volumeSuffix is a regular expression for what the provider adds to a machine's name, for each of its two volumes.
const volumeSuffix = `(\.qcow2|-cloudinit\.iso)`

var states = map[virt.DomainState]string{
	virt.DomainRunning: "running", virt.DomainPaused: "paused, as when its pool is full", virt.DomainShutdown: "shutting down",
	virt.DomainShutoff: "shut off, and the provider starts no domain twice", virt.DomainCrashed: "crashed",
}

// BootLog implements site.Connection. The provider's domains have a console that nothing records.
func (c *connection) BootLog(ctx context.Context, revision *v1.ClusterRevisionSpec, machine string) []string {
	uri := revision.Site.Libvirt.URI
	in, err := c.inventory(ctx, uri)
	if err != nil {
		return site.NotRead(err)
	}
	found, exists := in.domains[machine]
	if !exists {
		lines := []string{"the host has no domain called " + machine}
		for _, volume := range in.volumesLike(regexp.QuoteMeta(machine)) {
			lines = append(lines, volume+" is left from a failed try, and makes each new one fail until it is deleted")
		}
		return lines
	}
	state := fmt.Sprintf("domain %s is %s", machine, cmp.Or(states[found.state], "not running"))
	if found.state != virt.DomainRunning {
		return []string{state}
	}
	cards, err := ask(ctx, c, uri, "addresses "+machine, func(session *virt.Libvirt) ([]virt.DomainInterface, error) {
		running, err := session.DomainLookupByName(machine)
		if err != nil {
			return nil, err
		}
		return session.DomainInterfaceAddresses(running, uint32(virt.DomainInterfaceAddressesSrcLease), 0)
	})
	if err != nil {
		return append([]string{state}, site.NotRead(err)...)
	}
	var addresses []string
	for _, card := range cards {
		for _, address := range card.Addrs {
			addresses = append(addresses, address.Addr)
		}
	}
	if addresses == nil {
		return []string{state, "it has no DHCP lease: see whether it boots, with: virsh console " + machine}
	}
	return []string{state, "it has the address " + finding.Choices(addresses)}
}

// Leftovers implements site.Connection. The provider marks nothing, so there are only names to go by.
func (c *connection) Leftovers(ctx context.Context, cluster string, revision *v1.ClusterRevisionSpec) (left []string) {
	in, err := c.inventory(ctx, revision.Site.Libvirt.URI)
	if err != nil {
		return site.NotListed("domains", err)
	}
	groups := []string{names.ControlPlaneInNode}
	for _, group := range spec.Groups(&revision.Cluster) {
		groups = append(groups, regexp.QuoteMeta(group))
	}
	machine := regexp.QuoteMeta(cluster) + "-(" + strings.Join(groups, "|") + ")-[a-z0-9]{5}"
	for _, name := range slices.DeleteFunc(slices.Sorted(maps.Keys(in.domains)), isUnlike(machine)) {
		left = append(left, "domain "+name)
	}
	left = append(left, in.volumesLike(machine)...)
	for i := range left {
		left[i] += " (going by its name alone)"
	}
	return left
}

// volumesLike lists the volumes of the machines whose names match a regular expression.
func (in *inventory) volumesLike(machine string) (found []string) {
	for _, pool := range slices.Sorted(maps.Keys(in.pools)) {
		for _, volume := range slices.DeleteFunc(slices.Clone(in.pools[pool].volumes), isUnlike(machine+volumeSuffix)) {
			found = append(found, "volume "+volume+" in pool "+pool)
		}
	}
	return found
}

func isUnlike(pattern string) func(string) bool {
	whole := regexp.MustCompile("^" + pattern + "$")
	return func(name string) bool { return !whole.MatchString(name) }
}
