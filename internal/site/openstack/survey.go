package openstack

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/gophercloud/gophercloud/v2/openstack/compute/v2/flavors"
	"github.com/gophercloud/gophercloud/v2/openstack/image/v2/images"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/site"
)

// leastDisk leaves a node room for container images.
const leastDisk = 20

// Images implements site.Cloud.
func (Provider) Images(ctx context.Context, login site.Login) ([]site.FoundImage, error) {
	return connect(login).images(ctx)
}

// images refers to one by its ID where its name would not do.
func (c *connection) images(ctx context.Context) (found []site.FoundImage, _ error) {
	all, err := allImages.all(ctx, c)
	called := map[string]int{"": 1}
	for _, image := range all {
		called[image.Name]++
	}
	for _, image := range all {
		described := site.Describe(image.Name, image.ID, marksOf(image)...)
		if called[image.Name] > 1 {
			described.Ref, described.Location = image.ID, image.Name
		}
		if image.Status == images.ImageStatusActive {
			found = append(found, described)
		}
	}
	slices.SortFunc(found, func(a, b site.FoundImage) int { return cmp.Compare(a.Ref, b.Ref) })
	return found, err
}

// Survey implements site.Cloud.
func (Provider) Survey(ctx context.Context, r finding.Report, login site.Login, addresses string) (v1.SiteSpec, []site.FoundImage, error) {
	if addresses != "" {
		return v1.SiteSpec{}, nil, site.Problem{What: "on OpenStack, Neutron hands out the addresses", Cure: "leave --addresses out"}
	}
	c := connect(login)
	found, err := c.images(ctx)
	if err != nil {
		return v1.SiteSpec{}, nil, err
	}
	if found = slices.DeleteFunc(found, func(image site.FoundImage) bool { return image.Version == "" || image.OS == "" }); len(found) == 0 {
		return v1.SiteSpec{}, nil, site.Problem{
			What: "no image says in its properties, tags or name which system and Kubernetes it holds",
			Cure: "write the Site from examples/openstack and run \"slipway image import\", or mark one, as in: openstack image set --property kube_version=v1.35.9 --property os_distro=ubuntu IMAGE",
		}
	}
	credentials, _ := login(ctx)
	own, _ := cloudOf(credentials)
	settings := &v1.OpenStackSite{AuthURL: own.Auth.URL, Region: c.session.region}
	if err := cmp.Or(c.proposeFlavors(ctx, settings), c.proposeNetwork(ctx, r, settings)); err != nil {
		return v1.SiteSpec{}, nil, err
	}
	offered, err := allBalancerProviders.all(ctx, c)
	if settings.LoadBalancerProvider = insteadOfAmphora(offered); isAbsent(err) {
		settings.LoadBalancer = new(false)
		r.Warn("the region has no Octavia, so each cluster has one control-plane machine, which cannot be upgraded", "for more than a trial, have Octavia installed")
	}
	return v1.SiteSpec{OpenStack: settings}, found, nil
}

// proposeFlavors lists those with a disk of their own. Where a cloud has none, machines boot from volumes.
func (c *connection) proposeFlavors(ctx context.Context, settings *v1.OpenStackSite) error {
	all, err := allFlavors.all(ctx, c)
	usable := slices.DeleteFunc(slices.Clone(all), func(f flavors.Flavor) bool { return f.Disk < leastDisk })
	if !slices.ContainsFunc(usable, func(f flavors.Flavor) bool { return f.VCPUs >= 2 && f.RAM >= 4096 }) {
		usable, settings.BootVolume = slices.Clone(all), &v1.Volume{Size: "40Gi"}
	}
	slices.SortFunc(usable, func(a, b flavors.Flavor) int {
		return cmp.Or(a.VCPUs-b.VCPUs, a.RAM-b.RAM, a.Disk-b.Disk, cmp.Compare(a.Name, b.Name))
	})
	for _, flavor := range usable[:min(len(usable), maxFlavors)] {
		memory := fmt.Sprintf("%dMi", flavor.RAM)
		if flavor.RAM%1024 == 0 {
			memory = fmt.Sprintf("%dGi", flavor.RAM/1024)
		}
		settings.Flavors = append(settings.Flavors, v1.Flavor{Name: flavor.Name, CPU: int32(flavor.VCPUs), Memory: memory})
	}
	return err
}

// proposeNetwork gives each cluster a network of its own, if there is an external one to route it to.
func (c *connection) proposeNetwork(ctx context.Context, r finding.Report, settings *v1.OpenStackSite) error {
	all, err := allNetworks.all(ctx, c)
	if err != nil {
		return err
	} else if len(all) == 0 {
		return site.Problem{What: "the project sees no network", Cure: "have the cloud's administrator share one"}
	}
	key, setting := "externalNetwork", &settings.ExternalNetwork
	choices := slices.DeleteFunc(slices.Clone(all), func(n network) bool { return !n.External })
	if len(choices) == 0 {
		key, setting, choices = "network", &settings.Network, slices.Clone(all)
	}
	slices.SortFunc(choices, func(a, b network) int { return cmp.Compare(a.Name, b.Name) })
	if *setting = choices[0].Name; allNetworks.among(unheard(), all, *setting) == nil || *setting == "" {
		*setting = choices[0].ID
	}
	if len(choices) > 1 {
		r.Warn(fmt.Sprintf("%s is %s, the first of %d", key, finding.Quote(*setting), len(choices)), "change it in site.yaml if another is meant")
	}
	return nil
}
