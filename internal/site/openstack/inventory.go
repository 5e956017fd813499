package openstack

import (
	"context"
	"fmt"
	"net/http"
	"slices"

	"github.com/gophercloud/gophercloud/v2"
	"github.com/gophercloud/gophercloud/v2/openstack/blockstorage/v3/volumetypes"
	"github.com/gophercloud/gophercloud/v2/openstack/compute/v2/flavors"
	"github.com/gophercloud/gophercloud/v2/openstack/compute/v2/keypairs"
	"github.com/gophercloud/gophercloud/v2/openstack/compute/v2/servergroups"
	"github.com/gophercloud/gophercloud/v2/openstack/image/v2/images"
	"github.com/gophercloud/gophercloud/v2/openstack/loadbalancer/v2/providers"
	"github.com/gophercloud/gophercloud/v2/openstack/networking/v2/extensions/security/groups"
	"github.com/gophercloud/gophercloud/v2/openstack/networking/v2/networks"
	"github.com/gophercloud/gophercloud/v2/openstack/networking/v2/subnets"
	"github.com/gophercloud/gophercloud/v2/pagination"

	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/site"
)

type client = gophercloud.ServiceClient

// things is a kind of thing that a setting may name.
type things[T any] struct {
	noun string
	from service
	// identify returns no ID for a thing that the provider takes only by its name.
	identify func(T) (id, name string)
	pager    func(*client) pagination.Pager
	extract  func(pagination.Page) ([]T, error)
}

func (t things[T]) all(ctx context.Context, c *connection) ([]T, error) {
	return list(ctx, c, t.from, t.noun+"s", t.pager, t.extract)
}

func (t things[T]) ahead(ctx context.Context, c *connection) func() {
	return func() { _, _ = t.all(ctx, c) }
}

// find returns the one thing that a name or ID means. Otherwise it reports why not, and returns nil.
func (t things[T]) find(ctx context.Context, c *connection, r finding.Report, ref string) *T {
	all, err := t.all(ctx, c)
	if isAbsent(err) {
		problem := site.ProblemOf(err)
		r.Error(problem.What, problem.Cure)
		return nil
	} else if err != nil {
		r.Warn(site.NotChecked(t.noun+" "+finding.Quote(ref), err))
		return nil
	}
	return t.among(r, all, ref)
}

func (t things[T]) among(r finding.Report, all []T, ref string) *T {
	var found *T
	var ids, known []string
	for i := range all {
		id, name := t.identify(all[i])
		if known = append(known, name); id == ref && isID(ref) || name == ref && (id == "" || !isID(ref)) {
			found, ids = &all[i], append(ids, id)
		}
	}
	slices.Sort(known)
	switch {
	case len(ids) == 1:
		return found
	case len(ids) > 1:
		r.Error(fmt.Sprintf("%d %ss are called %s", len(ids), t.noun, finding.Quote(ref)), "rename or delete the others, or give the ID of one: "+finding.Choices(ids))
	case len(all) == 0:
		r.Error(fmt.Sprintf("the project sees no %s at all, so none called %s", t.noun, finding.Quote(ref)), "make it first, or leave the setting out")
	default:
		r.Error(fmt.Sprintf("the project sees no %s %s", t.noun, finding.Quote(ref)), finding.Pick(ref, slices.Compact(known)))
	}
	return nil
}

type network struct {
	ID       string `json:"id"`
	Name     string `json:"name"`
	Project  string `json:"project_id"`
	External bool   `json:"router:external"`
}

var (
	allFlavors = things[flavors.Flavor]{
		"flavor", nova, func(f flavors.Flavor) (string, string) { return "", f.Name },
		func(c *client) pagination.Pager { return flavors.ListDetail(c, nil) }, flavors.ExtractFlavors,
	}
	allKeyPairs = things[keypairs.KeyPair]{
		"key pair", nova, func(k keypairs.KeyPair) (string, string) { return "", k.Name },
		func(c *client) pagination.Pager { return keypairs.List(c, nil) }, keypairs.ExtractKeyPairs,
	}
	allServerGroups = things[servergroups.ServerGroup]{
		"server group", nova, func(g servergroups.ServerGroup) (string, string) { return g.ID, g.Name },
		func(c *client) pagination.Pager { return servergroups.List(c, nil) }, servergroups.ExtractServerGroups,
	}
	allZones       = zonesOf("availability zone", nova)
	allVolumeZones = zonesOf("Cinder zone", cinder)
	allVolumeTypes = things[volumetypes.VolumeType]{
		"volume type", cinder, func(t volumetypes.VolumeType) (string, string) { return t.ID, t.Name },
		func(c *client) pagination.Pager { return volumetypes.List(c, nil) }, volumetypes.ExtractVolumeTypes,
	}
	allNetworks = things[network]{
		"network", neutron, func(n network) (string, string) { return n.ID, n.Name },
		func(c *client) pagination.Pager { return networks.List(c, nil) },
		func(page pagination.Page) (found []network, _ error) {
			err := networks.ExtractNetworksInto(page, &found)
			return found, err
		},
	}
	allSubnets = things[subnets.Subnet]{
		"subnet", neutron, func(s subnets.Subnet) (string, string) { return s.ID, s.Name },
		func(c *client) pagination.Pager { return subnets.List(c, nil) }, subnets.ExtractSubnets,
	}
	allSecurityGroups = things[groups.SecGroup]{
		"security group", neutron, func(g groups.SecGroup) (string, string) { return g.ID, g.Name },
		func(c *client) pagination.Pager { return groups.List(c, groups.ListOpts{}) }, groups.ExtractGroups,
	}
	allBalancerProviders = things[providers.Provider]{
		"load-balancer provider", octavia, func(p providers.Provider) (string, string) { return "", p.Name },
		func(c *client) pagination.Pager { return providers.List(c, nil) }, providers.ExtractProviders,
	}
	allImages = things[images.Image]{
		"image", glance, func(i images.Image) (string, string) { return i.ID, i.Name },
		func(c *client) pagination.Pager { return images.List(c, images.ListOpts{Limit: 1000}) }, images.ExtractImages,
	}
)

// findImage asks for that image alone, since a cloud may have thousands, and a hidden one is in no list.
func (c *connection) findImage(ctx context.Context, r finding.Report, ref string) *images.Image {
	matches, err := c.imagesCalled(ctx, ref)
	switch {
	case err != nil:
		r.Warn(site.NotChecked("image "+finding.Quote(ref), err))
		return nil
	case len(matches) == 0:
		// For the near matches.
		matches, _ = allImages.all(ctx, c)
	}
	return allImages.among(r, matches, ref)
}

func (c *connection) imagesCalled(ctx context.Context, ref string) ([]images.Image, error) {
	if !isID(ref) {
		return list(ctx, c, glance, "images called "+ref, func(c *client) pagination.Pager { return images.List(c, images.ListOpts{Name: ref}) }, images.ExtractImages)
	}
	return ask(ctx, c, glance, "image "+ref, func(c *client) ([]images.Image, error) {
		image, err := images.Get(ctx, c, ref).Extract()
		if gophercloud.ResponseCodeIs(err, http.StatusNotFound) {
			return nil, nil
		} else if err != nil {
			return nil, err
		}
		return []images.Image{*image}, nil
	})
}
