package vsphere

import (
	"context"
	"fmt"
	"slices"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/names"
	"github.com/slipway-k8s/slipway/internal/site"
	"github.com/slipway-k8s/slipway/internal/spec"
)

// clusterCheck is the check of one cluster. What does not resolve, CheckSite and CheckImage have reported.
type clusterCheck struct {
	*connection
	site.Cluster
	report   finding.Report
	settings *v1.VSphereSite
	in       *inventory
	// groupOf maps the name of each of the cluster's machines to its group.
	groupOf map[string]string
}

// CheckCluster implements site.Connection.
func (c *connection) CheckCluster(ctx context.Context, r finding.Report, cluster site.Cluster) (locations []v1.ImageLocation) {
	k := clusterCheck{connection: c, Cluster: cluster, report: r, settings: cluster.Revision.Site.VSphere, in: c.inventory(ctx), groupOf: map[string]string{}}
	for _, machine := range cluster.Machines {
		k.groupOf[machine.Name] = machine.Group
	}
	templates, checked := map[string]template{}, map[v1.VSphereLocation]bool{}
	for _, group := range spec.Groups(&k.Revision.Cluster) {
		if place := locationOf(k.Revision, group); !checked[place] {
			checked[place] = true
			k.checkLocation(group, place)
		}
		k.checkFitsAHost(group)
		for _, image := range cluster.Images[group] {
			if t, ok := k.locate(ctx, group, image.Ref); ok {
				locations, templates[group] = append(locations, v1.ImageLocation{Group: group, Ref: image.Ref, ID: t.uuid}), t
			}
		}
	}
	k.checkCapacity(templates)
	k.checkAddresses()
	k.checkSpread()
	k.checkVolumes()
	return locations
}

func (k clusterCheck) about(group string) finding.Report {
	return k.report.Field(spec.GroupField(&k.Revision.Cluster, group))
}

func (k clusterCheck) checkLocation(group string, place v1.VSphereLocation) {
	pool, network := k.in.one(k.settings, poolKind, place.ResourcePool), portGroupOf(k.settings, k.Revision.Site.Networks[0])
	var found finding.List
	for _, thing := range []*entity{pool, k.in.one(k.settings, datastoreKind, place.Datastore), k.in.one(k.settings, networkKind, network)} {
		if pool != nil && thing != nil {
			k.in.checkUsable(found.About(v1.ObjectRef{}), pool, thing)
		}
	}
	// The warnings are the Site's.
	for _, f := range found.Errors() {
		k.about(group).Error(f.Problem, f.Cure)
	}
}

func (k clusterCheck) checkFitsAHost(group string) {
	size, pool := sizeOf(k.Revision, group), k.in.one(k.settings, poolKind, locationOf(k.Revision, group).ResourcePool)
	if pool == nil {
		return
	}
	var threads int32
	var memory int64
	for _, host := range k.in.hostsOf(pool) {
		threads, memory = max(threads, int32(host.hardware().NumCpuThreads)), max(memory, host.hardware().MemorySize)
	}
	if threads > 0 && *size.CPU > threads {
		k.about(group).Field("size.cpu").Error(fmt.Sprintf("the largest host of %s has %d processors, and starts no VM with %d", pool.path, threads, *size.CPU), "use fewer")
	}
	if asked := memoryMiB(size) * mebibyte; memory > 0 && asked > memory {
		spec.ReportShortage(k.about(group).Field("size.memory"), &k.Revision.Cluster, spec.CheckMemory,
			fmt.Sprintf("the largest host of %s has %s of memory, and a machine is to have %s", pool.path, site.InGiB(memory), site.InGiB(asked)), "use less")
	}
}

// locate finds the one template that a group clones for a ref.
func (k clusterCheck) locate(ctx context.Context, group, ref string) (template, bool) {
	vm := k.in.one(k.settings, templateKind, ref)
	if vm == nil {
		return template{}, false
	}
	t, err := k.template(ctx, vm)
	if err != nil {
		k.about(group).Error(site.NotChecked("template "+ref, err))
		return t, false
	}
	if recorded, ok := k.Revision.LocationOf(group, ref); ok && recorded.ID != t.uuid && !k.Refresh {
		k.about(group).Error(fmt.Sprintf("template %s had the instance UUID %s, and is now another, %s", ref, recorded.ID, t.uuid),
			"give the old one its name back, or replace the machines from the new one with: slipway upgrade --refresh "+k.Name)
		return t, false
	}
	if asked := diskGiB(sizeOf(k.Revision, group)) * gibibyte; asked > 0 && len(t.disks) > 0 && asked < t.disks[0] {
		k.about(group).Field("size.disk").Error(fmt.Sprintf("a disk of %s is smaller than the %s of template %s, and disks cannot shrink", site.InGiB(asked), site.InGiB(t.disks[0]), ref),
			fmt.Sprintf("give it at least %dGi, or leave it out", (t.disks[0]+gibibyte-1)/gibibyte))
	}
	return t, true
}

// checkAddresses finds guests that are in no ledger of this manager, by the address that their tools report.
func (k clusterCheck) checkAddresses() {
	reserved := k.Addresses()
	network := k.in.one(k.settings, networkKind, portGroupOf(k.settings, k.Revision.Site.Networks[0]))
	for _, vm := range k.in.vms() {
		if network != nil && vm.isOn() && vm.reaches(network) && k.groupOf[vm.name] == "" && reserved.Overlaps(spec.Addresses(vm.address())) {
			k.report.Field("spec.network").Error(fmt.Sprintf("the cluster would use %s, which VM %s has", vm.address(), vm),
				"delete that VM if it is left over, or have the address taken out of the Site's pools")
		}
	}
}

// checkSpread looks at where the vCenter, which knows nothing of quorum, has put the control plane's machines.
func (k clusterCheck) checkSpread() {
	pool := k.in.one(k.settings, poolKind, locationOf(k.Revision, names.ControlPlane).ResourcePool)
	if pool == nil || spec.IsHosted(&k.Revision.Cluster) {
		return
	}
	r, hosts := k.about(names.ControlPlane), k.in.hostsOf(pool)
	if replicas := int(*k.Revision.Cluster.ControlPlane.Replicas); len(hosts) > 0 && replicas > len(hosts) {
		r.Field("replicas").Warn(fmt.Sprintf("%d control-plane machines share %s, so one host's failure takes several", replicas, finding.Count(len(hosts), "host")),
			"use a resource pool with as many hosts as machines")
		return
	}
	own := slices.DeleteFunc(k.in.vms(), func(vm *entity) bool { return k.groupOf[vm.name] != names.ControlPlane })
	for _, host := range hosts {
		if there := slices.DeleteFunc(slices.Clone(own), func(vm *entity) bool { return k.in.linked(vm, "runtime.host") != host }); len(there) > 1 {
			r.Warn(fmt.Sprintf("%s are all on host %s, whose failure would take them together", finding.Choices(list(there, nameOf)), host.name),
				"migrate one, or give the Stack's vsphere the variable EXP_NODE_ANTI_AFFINITY: \"true\"")
		}
	}
}
