package libvirt

import (
	"context"
	"fmt"
	"slices"

	virt "github.com/digitalocean/go-libvirt"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/site"
	"github.com/slipway-k8s/slipway/internal/spec"
)

// clusterCheck is the check of one cluster. What the Site itself lacks, CheckSite and CheckImage have reported.
type clusterCheck struct {
	*connection
	site.Cluster
	report   finding.Report
	settings *v1.LibvirtSite
	in       *inventory
}

// CheckCluster implements site.Connection. An image's ref is its place.
func (c *connection) CheckCluster(ctx context.Context, r finding.Report, cluster site.Cluster) []v1.ImageLocation {
	settings := cluster.Revision.Site.Libvirt
	in, err := c.inventory(ctx, settings.URI)
	if err != nil {
		r.Field("spec.site").Error(site.NotChecked("the cluster", err))
		return nil
	}
	k := clusterCheck{connection: c, Cluster: cluster, report: r, settings: settings, in: in}
	var pools []string
	for _, group := range spec.Groups(&k.Revision.Cluster) {
		machine := machineIn(k.Revision, group)
		k.checkSize(ctx, group, machine)
		if !slices.Contains(pools, machine.StoragePool) {
			pools = append(pools, machine.StoragePool)
			k.checkStorage(group, machine.StoragePool)
		}
	}
	k.checkMemory()
	k.checkAddresses()
	return nil
}

func (k clusterCheck) checkSize(ctx context.Context, group string, machine machineSpec) {
	r := k.About(k.report, group).Field("size")
	if machine.CPU > k.in.cpus {
		r.Field("cpu").Error(fmt.Sprintf("the host has %s, and a machine is to have %d", finding.Count(k.in.cpus, "processor"), machine.CPU), "use fewer")
	}
	for _, image := range k.Images[group] {
		if backing, err := k.volume(ctx, k.settings.URI, image.Ref); err == nil && backing.Capacity > machine.DiskGiB*gibibyte {
			r.Field("disk").Error(fmt.Sprintf("a disk of %dGi would cut off the %s of %s", machine.DiskGiB, site.InGiB(backing.Capacity), image.Ref),
				fmt.Sprintf("give it at least %dGi", (backing.Capacity+gibibyte-1)/gibibyte))
		}
	}
}

// checkStorage counts a new disk at its full size, although it starts almost empty.
func (k clusterCheck) checkStorage(group, name string) {
	if !k.in.pools[name].active {
		if name != k.settings.StoragePool {
			k.in.checkPool(k.About(k.report, group), name)
		}
		return
	}
	need := k.Growth(func(revision *v1.ClusterRevisionSpec, group string) int64 {
		if machine := machineIn(revision, group); machine.StoragePool == name {
			return machine.DiskGiB * gibibyte
		}
		return 0
	})
	k.requireRoom(spec.CheckStorage, "disks", "pool "+name, need, k.in.pools[name].free, "free some space")
}

func (k clusterCheck) checkMemory() {
	room := k.in.memory * int64(*k.settings.MaxMemoryPercent) / 100
	for _, domain := range k.in.domains {
		if domain.state != virt.DomainShutoff {
			room -= domain.memory
		}
	}
	need := k.Growth(func(revision *v1.ClusterRevisionSpec, group string) int64 {
		return machineIn(revision, group).MemoryMiB * mebibyte
	})
	k.requireRoom(spec.CheckMemory, "memory", "the host", need, room, "have the Site's libvirt.maxMemoryPercent raised")
}

func (k clusterCheck) requireRoom(check, what, holder string, need, room int64, cure string) {
	if left := room - k.promised.Add(k.settings.URI+" "+holder, need); need > left {
		spec.ReportShortage(k.report.Field("spec"), &k.Revision.Cluster, check,
			fmt.Sprintf("the cluster can take %s more for %s while machines are replaced, and %s has %s left", site.InGiB(need), what, holder, site.InGiB(max(left, 0))),
			"use fewer or smaller machines, or "+cure)
	}
}

// checkAddresses repeats the Site's check for what the cluster holds, since its record of the Site has no pools.
func (k clusterCheck) checkAddresses() {
	declared, r := k.Revision.Site.Networks[0], k.report.Field("spec.network")
	name := networkOf(k.settings, declared)
	subnet, _ := k.in.networks[name].subnet(declared.CIDR)
	if shared := spec.Entries(spec.Shared(k.Addresses(), subnet.taken())); shared != nil {
		r.Error(fmt.Sprintf("the cluster would use %s, which network %s gives out", finding.Choices(shared), name), `narrow its DHCP range with "virsh net-edit"`)
	}
	if room, peak := spec.CountAddresses(subnet.leased()), spec.Peak(k.Running, k.Revision); room > 0 && peak > room {
		r.Error(fmt.Sprintf("the cluster can reach %d machines while some are replaced, and network %s leases %d addresses", peak, name, room),
			"widen its DHCP range, or use fewer machines")
	}
}
