package openstack

import (
	"cmp"
	"context"
	"fmt"
	"net/netip"
	"slices"

	"github.com/gophercloud/gophercloud/v2/openstack/image/v2/images"
	"github.com/gophercloud/gophercloud/v2/openstack/loadbalancer/v2/providers"
	"github.com/gophercloud/gophercloud/v2/openstack/networking/v2/subnets"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/site"
	"github.com/slipway-k8s/slipway/internal/spec"
)

// askAhead has every list that the checks read fetched at once.
func (c *connection) askAhead(ctx context.Context, more ...func()) {
	site.All(append(more,
		allFlavors.ahead(ctx, c), allKeyPairs.ahead(ctx, c), allServerGroups.ahead(ctx, c), allZones.ahead(ctx, c), allVolumeZones.ahead(ctx, c),
		allVolumeTypes.ahead(ctx, c), allNetworks.ahead(ctx, c), allSubnets.ahead(ctx, c), allSecurityGroups.ahead(ctx, c), allBalancerProviders.ahead(ctx, c),
	)...)
}

// CheckSite implements site.Connection.
func (c *connection) CheckSite(ctx context.Context, r finding.Report, at *v1.SiteSpec) {
	c.askAhead(ctx)
	c.open(ctx).checkRoles(r, purposeAt(at))
	if _, err := allFlavors.all(ctx, c); err != nil {
		r.Warn(site.NotChecked("the list of flavors", err))
	} else {
		c.checkFlavors(ctx, r, at.OpenStack.Flavors)
	}
	c.checkSettings(ctx, r, &at.OpenStack.OpenStackSettings, layered(&at.OpenStack.OpenStackSettings))
}

func (c *connection) checkFlavors(ctx context.Context, r finding.Report, listed []v1.Flavor) {
	for _, flavor := range listed {
		if found := allFlavors.find(ctx, c, r, flavor.Name); found != nil && (found.VCPUs != int(flavor.CPU) || int64(found.RAM) != spec.Units(flavor.Memory, mebibyte)) {
			r.Error(fmt.Sprintf("flavor %s has %s and %dMi, and the Site says %d and %s", finding.Quote(flavor.Name), finding.Count(found.VCPUs, "core"), found.RAM, flavor.CPU, flavor.Memory),
				"correct the Site's openstack.flavors")
		}
	}
}

// checkSettings looks up what one layer of the settings names. The rest are checked where they are written.
func (c *connection) checkSettings(ctx context.Context, r finding.Report, own *v1.OpenStackSettings, all v1.OpenStackSettings) {
	if own == nil {
		return
	}
	if own.ExternalNetwork != "" {
		if found := allNetworks.find(ctx, c, r, own.ExternalNetwork); found != nil && !found.External {
			r.Error("network "+finding.Quote(own.ExternalNetwork)+" is not an external one", `give externalNetwork one from "openstack network list --external"`)
		}
	}
	if own.Network+own.Subnet != "" {
		c.findSubnet(ctx, r, all)
	}
	if own.LoadBalancer != nil || own.LoadBalancerProvider != "" {
		c.checkOctavia(ctx, r, all)
	}
	for _, zone := range own.ControlPlaneZones {
		c.checkZone(ctx, r, zone)
	}
	if own.ServerGroup != "" {
		allServerGroups.find(ctx, c, r, own.ServerGroup)
	}
	if own.KeyPair != "" {
		allKeyPairs.find(ctx, c, r, own.KeyPair)
	}
	for _, name := range own.SecurityGroups {
		allSecurityGroups.find(ctx, c, r, name)
	}
	for _, volume := range volumesOf(own.OpenStackMachines) {
		if volume.Type != "" {
			allVolumeTypes.find(ctx, c, r, volume.Type)
		}
		if volume.Zone != "" {
			allVolumeZones.find(ctx, c, r, volume.Zone)
		}
	}
}

// findSubnet returns the IPv4 range of an existing network's machines, if it can be told.
func (c *connection) findSubnet(ctx context.Context, r finding.Report, settings v1.OpenStackSettings) (none netip.Prefix) {
	found := allNetworks.find(ctx, c, r, settings.Network)
	if found == nil {
		return none
	}
	all, err := allSubnets.all(ctx, c)
	if err != nil {
		r.Warn(site.NotChecked("the subnet of network "+finding.Quote(settings.Network), err))
		return none
	}
	own := slices.DeleteFunc(slices.Clone(all), func(s subnets.Subnet) bool { return s.NetworkID != found.ID })
	var subnet *subnets.Subnet
	switch {
	case settings.Subnet != "":
		subnet = allSubnets.among(r, own, settings.Subnet)
	case len(own) == 1:
		subnet = &own[0]
	default:
		var names []string
		for _, s := range own {
			names = append(names, s.Name)
		}
		r.Error(fmt.Sprintf("network %s has %s that the project sees", finding.Quote(settings.Network), finding.Count(len(own), "subnet")),
			"give subnet exactly one: "+cmp.Or(finding.Choices(names), "make it first"))
	}
	if subnet == nil {
		return none
	}
	cidr, _ := netip.ParsePrefix(subnet.CIDR)
	if !cidr.Addr().Is4() {
		r.Error("subnet "+finding.Quote(subnet.Name)+" is not an IPv4 one", "name one that is")
	}
	return cidr
}

func (c *connection) checkOctavia(ctx context.Context, r finding.Report, settings v1.OpenStackSettings) {
	switch offered, err := allBalancerProviders.all(ctx, c); {
	case !*settings.LoadBalancer:
	case isAbsent(err):
		r.Error(site.ProblemOf(err).What, "set loadBalancer: false, which leaves each cluster one control-plane machine")
	case err != nil:
		r.Warn(site.NotChecked("the load balancer", err))
	case settings.LoadBalancerProvider != "":
		allBalancerProviders.find(ctx, c, r, settings.LoadBalancerProvider)
	case insteadOfAmphora(offered) != "":
		r.Warn("Octavia has no provider amphora, which the cloud controller asks for unless it is told another", "before making a cluster, set loadBalancerProvider: "+insteadOfAmphora(offered))
	}
}

// insteadOfAmphora returns the provider to name at a cloud that lacks the usual one.
func insteadOfAmphora(offered []providers.Provider) string {
	if len(offered) == 0 || slices.ContainsFunc(offered, func(p providers.Provider) bool { return p.Name == "amphora" }) {
		return ""
	}
	return offered[0].Name
}

func (c *connection) checkZone(ctx context.Context, r finding.Report, name string) {
	if zone := allZones.find(ctx, c, r, name); zone != nil && !zone.ZoneState.Available {
		r.Error("availability zone "+finding.Quote(name)+" is not available", "choose another, or wait until it is")
	}
}

// CheckImage implements site.Connection.
func (c *connection) CheckImage(ctx context.Context, r finding.Report, _ *v1.SiteSpec, declared v1.NodeImageSpec) {
	image := c.findImage(ctx, r, declared.Ref)
	if image == nil {
		return
	}
	name := fmt.Sprintf("image %s (%s)", finding.Quote(image.Name), image.ID)
	if image.Status != images.ImageStatusActive {
		r.Error(fmt.Sprintf("%s is %s, not active", name, image.Status), "wait for its upload, or use another")
	}
	site.CheckMarks(r, name, "the property kube_version=v"+declared.Version, marksOf(*image), declared)
	if arch := archOf(*image); arch != "" && arch != declared.Arch {
		r.Error(fmt.Sprintf("%s is for %s, and is declared to be for %s", name, arch, declared.Arch), "declare what it holds, or use another")
	}
}

// archOf returns "" for an image that does not say.
func archOf(image images.Image) string {
	return map[string]string{"x86_64": "amd64", "aarch64": "arm64"}[propertyOf(image, "architecture")]
}

func propertyOf(image images.Image, key string) string {
	value, _ := image.Properties[key].(string)
	return value
}

func marksOf(image images.Image) []site.Mark {
	marks := []site.Mark{{Kind: "property kube_version", Text: propertyOf(image, "kube_version")}, {Kind: "property os_distro", Text: propertyOf(image, "os_distro")}}
	for _, tag := range slices.Sorted(slices.Values(image.Tags)) {
		marks = append(marks, site.Mark{Kind: "tag", Text: tag})
	}
	return append(marks, site.Mark{Kind: "name", Text: image.Name})
}
