package proxmox

import (
	"context"
	"fmt"
	"slices"
	"strings"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/explain"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/names"
	"github.com/slipway-k8s/slipway/internal/site"
	"github.com/slipway-k8s/slipway/internal/spec"
)

// clusterCheck is the check of one cluster.
type clusterCheck struct {
	*connection
	site.Cluster
	report   finding.Report
	settings *v1.ProxmoxSite
	in       inventory
}

// CheckCluster implements site.Connection.
func (c *connection) CheckCluster(ctx context.Context, r finding.Report, cluster site.Cluster) (locations []v1.ImageLocation) {
	k := clusterCheck{connection: c, Cluster: cluster, report: r, settings: cluster.Revision.Site.Proxmox, in: c.inventory(ctx)}
	c.askHosts(ctx, k.settings.Nodes)
	k.checkHostsAreUp()
	templateDisks := map[string]int64{}
	for _, group := range spec.Groups(&k.Revision.Cluster) {
		place := k.placement(group)
		k.checkCores(group, place)
		if place.storage != k.settings.Storage {
			c.checkStorage(ctx, k.about(group).Field("proxmox.storage"), place.storage, k.in.online(place.hosts))
		}
		for _, image := range cluster.Images[group] {
			if location, disk, ok := k.locate(ctx, group, place, image.Ref); ok {
				locations, templateDisks[group] = append(locations, location), disk
			}
		}
	}
	k.checkMemory()
	k.checkSpace(ctx, templateDisks)
	k.checkVMIDs()
	k.checkAddresses()
	k.checkSpread()
	return locations
}

func (k clusterCheck) placement(group string) placement {
	return placementOf(k.settings, &k.Revision.Cluster, group)
}

func (k clusterCheck) about(group string) finding.Report {
	return k.report.Field(spec.GroupField(&k.Revision.Cluster, group))
}

func sizeOf(revision *v1.ClusterRevisionSpec, group string) v1.MachineSize {
	_, size := spec.Machines(&revision.Cluster, group)
	return *size
}

// isOwn also knows a VM that is not tagged yet.
func (k clusterCheck) isOwn(vm *resource) bool {
	return k.Running != nil && (slices.Contains(tagsOf(vm), tagOf(k.Revision)) ||
		slices.ContainsFunc(k.Machines, func(machine explain.Machine) bool { return machine.Name == vm.Name }))
}

func (k clusterCheck) othersGuests() inventory {
	return k.in.guests().where(func(vm *resource) bool { return !k.isOwn(vm) })
}

// checkHostsAreUp refuses even one that is down, since the provider asks each allowed host before it picks.
func (k clusterCheck) checkHostsAreUp() {
	reported := false
	for _, group := range spec.Groups(&k.Revision.Cluster) {
		place := k.placement(group)
		down := slices.DeleteFunc(slices.Clone(place.hosts), func(name string) bool { return k.in.host(name) == nil || k.in.host(name).Status == "online" })
		switch problem := "the provider makes no machine while an allowed host is down: " + finding.Choices(down); {
		case len(down) == 0:
		case place.ownHosts:
			k.about(group).Error(problem, "bring it back, or give the group other hosts, which replaces its machines")
		case !reported:
			reported = true
			k.report.Field("spec.proxmox.nodes").Error(problem, "bring it back, or list only the others here")
		}
	}
}

func (k clusterCheck) checkCores(group string, place placement) {
	cores := *sizeOf(k.Revision, group).CPU
	for _, name := range k.in.online(place.hosts) {
		if has := k.in.host(name).MaxCPU; has > 0 && uint64(cores) > has {
			k.about(group).Field("size.cpu").Error(fmt.Sprintf("host %s has %d processors, and starts no VM with %d", name, has, cores),
				"use fewer cores, or leave that host out of proxmox.nodes")
		}
	}
}

func (k clusterCheck) checkVMIDs() {
	ids, _ := spec.ParseIDRange(k.Revision.Reserved.MachineIDs)
	foreign := k.in.where(func(vm *resource) bool { return ids.Contains(int(vm.VMID)) && !k.isOwn(vm) })
	if foreign == nil {
		return
	}
	at, problem := k.report.Field("spec.site"), fmt.Sprintf("the cluster's VM IDs, %s, are also used by %s", ids, finding.Choices(foreign.list(describeVM)))
	const cure = "give the Site a proxmox.vmIDs that nothing else uses, another manager least of all: the provider destroys VMs by their number"
	if peak := spec.Peak(k.Running, k.Revision); ids.Size()-len(foreign) < peak {
		at.Error(fmt.Sprintf("%s, which leaves too few for %d machines", problem, peak), cure)
	} else {
		at.Warn(problem, cure)
	}
}

// checkAddresses finds machines that are in no ledger of this manager, by the tag in which the provider notes their address.
func (k clusterCheck) checkAddresses() {
	reserved := k.Addresses()
	for _, vm := range k.othersGuests() {
		for _, tag := range tagsOf(vm) {
			if address, ok := strings.CutPrefix(tag, "ip_net0_"); ok && reserved.Overlaps(spec.Addresses(address)) {
				k.report.Field("spec.network").Error(fmt.Sprintf("the cluster would use %s, which %s has", address, describeVM(vm)),
					"delete that VM if it is left over, or have the address taken out of the Site's pools")
			}
		}
	}
}

// checkSpread looks at where the provider, which only tries to spread them, has put the control plane's machines.
func (k clusterCheck) checkSpread() {
	onHost := map[string][]string{}
	for _, vm := range k.in.guests() {
		if slices.ContainsFunc(k.Machines, func(m explain.Machine) bool { return m.Name == vm.Name && m.Group == names.ControlPlane }) {
			onHost[vm.Node] = append(onHost[vm.Node], vm.Name)
		}
	}
	hosts := k.placement(names.ControlPlane).hosts
	for _, host := range hosts {
		if len(onHost[host]) > 1 && len(onHost) < len(hosts) {
			k.about(names.ControlPlane).Warn(fmt.Sprintf("%s are all on host %s, whose failure would take them together", finding.Choices(onHost[host]), host),
				"migrate one in Proxmox to an allowed host that has none")
		}
	}
}
