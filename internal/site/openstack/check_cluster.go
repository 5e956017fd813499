package openstack

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/gophercloud/gophercloud/v2/openstack/compute/v2/flavors"
	"github.com/gophercloud/gophercloud/v2/openstack/image/v2/images"
	"github.com/gophercloud/gophercloud/v2/openstack/networking/v2/ports"
	"github.com/gophercloud/gophercloud/v2/pagination"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/names"
	"github.com/slipway-k8s/slipway/internal/site"
	"github.com/slipway-k8s/slipway/internal/spec"
)

// unheard takes the findings that another check reports.
func unheard() finding.Report { return new(finding.List).About(v1.ObjectRef{}) }

// CheckCluster implements site.Connection.
func (c *connection) CheckCluster(ctx context.Context, r finding.Report, cluster site.Cluster) (locations []v1.ImageLocation) {
	revision := cluster.Revision
	questions := c.quotaQuestions(ctx)
	for group, boots := range cluster.Images {
		for _, image := range boots {
			questions = append(questions, func() { _, _ = c.imagesCalled(ctx, refOf(cluster, group, image)) })
		}
	}
	c.askAhead(ctx, questions...)

	settings := settingsOf(&revision.Site, &revision.Cluster)
	c.checkSettings(ctx, r.Field("spec.openstack"), revision.Cluster.OpenStack, settings)
	if cluster.Running == nil {
		c.checkNames(ctx, r.Field("metadata.name"), cluster)
		if settings.Network != "" {
			validateApart(r.Field("spec"), &revision.Cluster, c.findSubnet(ctx, unheard(), settings), "the subnet of network "+finding.Quote(settings.Network))
			c.checkRouter(ctx, r.Field("spec.openstack.network"), settings)
		}
	}
	for _, group := range spec.Groups(&revision.Cluster) {
		locations = append(locations, c.checkGroup(ctx, r.Field(spec.GroupField(&revision.Cluster, group)), cluster, group)...)
	}
	c.checkQuotas(ctx, r.Field("spec"), cluster)
	return locations
}

// checkNames matters because the provider takes what has the name that it would give for its own, and deletes it in the end.
func (c *connection) checkNames(ctx context.Context, r finding.Report, cluster site.Cluster) {
	own := "k8s-cluster-" + cluster.Namespace + "-" + cluster.Name + "-secgroup-controlplane"
	groups, err := allSecurityGroups.all(ctx, c)
	if err != nil {
		r.Warn(site.NotChecked("whether the cluster's names are free", err))
	}
	taken := func(what string) {
		r.Error(what+", and the two clusters would share it", "choose another name, or delete what is left of that cluster")
	}
	for _, group := range groups {
		if group.Name == own {
			taken(fmt.Sprintf("the project has the security group %s (%s) already", own, group.ID))
			return
		}
	}
	if _, twice := c.named.LoadOrStore(own, true); twice {
		taken("another of these clusters would also make the security group " + own)
	}
}

// checkRouter finds a network to which Neutron would lead no floating IP. Another project's does not show its router.
func (c *connection) checkRouter(ctx context.Context, r finding.Report, settings v1.OpenStackSettings) {
	found := allNetworks.find(ctx, c, unheard(), settings.Network)
	if found == nil || found.Project != c.session.project.ID || !*settings.FloatingIP {
		return
	}
	plugged, err := list(ctx, c, neutron, "ports on "+found.ID, func(c *client) pagination.Pager { return ports.List(c, ports.ListOpts{NetworkID: found.ID}) }, ports.ExtractPorts)
	if err != nil {
		r.Warn(site.NotChecked("the router of network "+finding.Quote(found.Name), err))
	} else if !slices.ContainsFunc(plugged, func(p ports.Port) bool { return strings.Contains(p.DeviceOwner, "router") }) {
		r.Error("network "+finding.Quote(found.Name)+" has no router, so the API's floating IP could not reach it",
			`add its subnet to one that has the external network as gateway, with "openstack router add subnet", or set floatingIP: false`)
	}
}

// refOf returns the ID that the cluster has recorded for an image, or else the image's ref.
func refOf(cluster site.Cluster, group string, image v1.NodeImageSpec) string {
	if location, recorded := cluster.Revision.LocationOf(group, image.Ref); recorded && !cluster.Refresh {
		return location.ID
	}
	return image.Ref
}

func (c *connection) checkGroup(ctx context.Context, r finding.Report, cluster site.Cluster, group string) (locations []v1.ImageLocation) {
	revision := cluster.Revision
	s := shapeIn(revision, group)
	c.checkSettings(ctx, r.Field("openstack"), spec.Overrides(&revision.Cluster, group).OpenStack, v1.OpenStackSettings{})
	for _, zone := range s.zones {
		if group != names.ControlPlane {
			c.checkZone(ctx, r.Field("zone"), zone)
		}
		for _, volume := range volumesOf(s.OpenStackMachines) {
			if volume.InMachineZone {
				allVolumeZones.find(ctx, c, r.Field("openstack").Field(volume.key), zone)
			}
		}
	}
	flavor := allFlavors.find(ctx, c, r.Field("size"), s.flavor)
	if flavor != nil {
		spec.ValidateFlavor(r.Field("size"), group, flavor.Name, int32(flavor.VCPUs), int64(flavor.RAM)*mebibyte)
	}
	for _, boots := range cluster.Images[group] {
		ref := refOf(cluster, group, boots)
		// What is wrong with the ref itself is said of the NodeImage.
		image := c.findImage(ctx, unheard(), ref)
		switch matches, err := c.imagesCalled(ctx, ref); {
		case image != nil:
			checkFit(r.Field("size"), s, flavor, image)
			old, recorded := revision.LocationOf(group, boots.Ref)
			if recorded && old.ID != image.ID && group == names.ControlPlane && !*settingsOf(&revision.Site, &revision.Cluster).LoadBalancer {
				refuseReplacement(r)
			}
			locations = append(locations, v1.ImageLocation{Group: group, Ref: boots.Ref, ID: image.ID})
		case err != nil && ref == boots.Ref:
			// A template that named it now would replace every machine once its ID is known.
			r.Error(site.NotChecked("image "+finding.Quote(ref), err))
		case err == nil && len(matches) == 0 && ref != boots.Ref:
			r.Error(fmt.Sprintf("image %s (%s), which these machines boot, is gone", finding.Quote(boots.Ref), ref),
				`upload it again, and run "slipway upgrade --refresh", which replaces them`)
		}
	}
	return locations
}

// checkFit holds a machine to what Nova demands for an image. The flavor is nil if it is not known.
func checkFit(r finding.Report, s shape, flavor *flavors.Flavor, image *images.Image) {
	name := "image " + finding.Quote(image.Name)
	least := max(int64(image.MinDiskGigabytes), (max(image.VirtualSize, image.SizeBytes)+gibibyte-1)/gibibyte)
	switch {
	case s.BootVolume != nil && spec.Units(s.BootVolume.Size, gibibyte) < least:
		r.Error(fmt.Sprintf("the boot volume has %s, and %s needs %dGi", s.BootVolume.Size, name, least), "give size.disk at least that")
	case s.BootVolume != nil || flavor == nil:
	case flavor.Disk == 0:
		r.Error("flavor "+finding.Quote(flavor.Name)+" has no disk", "give size.disk or openstack.bootVolume, to boot from a volume")
	case int64(flavor.Disk) < least:
		r.Error(fmt.Sprintf("flavor %s has a disk of %dGi, and %s needs %dGi", finding.Quote(flavor.Name), flavor.Disk, name, least),
			"choose a larger flavor, or give size.disk to boot from a volume")
	}
	if flavor != nil && flavor.RAM < image.MinRAMMegabytes {
		r.Error(fmt.Sprintf("flavor %s has %dMi of memory, and %s needs %dMi", finding.Quote(flavor.Name), flavor.RAM, name, image.MinRAMMegabytes), "choose a larger flavor")
	}
}
