package vsphere

import (
	"cmp"
	"context"
	"slices"
	"strings"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/site"
)

// Images implements site.Cloud.
func (Provider) Images(ctx context.Context, login site.Login) (images []site.FoundImage, _ error) {
	c := connect(login)
	defer c.close()
	if err := c.Reach(ctx); err != nil {
		return nil, err
	}
	for _, datacenter := range c.inventory(ctx).ofType("Datacenter") {
		found, err := c.imagesIn(ctx, &v1.VSphereSite{Datacenter: datacenter.path})
		if err != nil {
			return nil, err
		}
		images = append(images, found...)
	}
	return images, nil
}

func (c *connection) imagesIn(ctx context.Context, settings *v1.VSphereSite) (images []site.FoundImage, _ error) {
	in := c.inventory(ctx)
	templates := slices.DeleteFunc(in.candidates(settings, templateKind), func(vm *entity) bool { return !vm.isTemplate() })
	site.Together(templates, func(vm *entity) { _, _ = c.template(ctx, vm) })
	for _, vm := range templates {
		t, err := c.template(ctx, vm)
		image := site.Describe(in.shortest(settings, templateKind, vm), vm.String(), t.marks...)
		image.Aliases = []string{vm.path, strings.TrimPrefix(vm.path, templateKind.root(settings)+"/")}
		if err != nil {
			image.Version, image.Evidence = "", "not checked: "+site.ProblemOf(err).What
		}
		images = append(images, image)
	}
	return images, ctx.Err()
}

// Survey implements site.Cloud. The addresses decide the network, and that the datacenter and the hosts.
func (Provider) Survey(ctx context.Context, r finding.Report, login site.Login, addresses string) (v1.SiteSpec, []site.FoundImage, error) {
	c := connect(login)
	defer c.close()
	if err := c.Reach(ctx); err != nil {
		return v1.SiteSpec{}, nil, err
	}
	portGroup, network, err := c.surveyNetwork(ctx, addresses)
	if err != nil {
		return v1.SiteSpec{}, nil, err
	}
	in, settings := c.inventory(ctx), &v1.VSphereSite{Server: string(c.credentials[KeyServer])}
	for _, above := range portGroup.lineage() {
		if above.ref.Type == "Datacenter" {
			settings.Datacenter = above.path[1:]
		}
	}
	pool, datastore := in.roomiest(settings, portGroup)
	if pool == nil {
		return v1.SiteSpec{}, nil, site.Problem{
			What: "no compute cluster has " + portGroup.path + " and one datastore on all its hosts", Cure: "write the Site by hand, or give the user the role ReadOnly on those",
		}
	}
	settings.Network, settings.ResourcePool, settings.Datastore = in.shortest(settings, networkKind, portGroup), in.shortest(settings, poolKind, pool), in.shortest(settings, datastoreKind, datastore)

	images, err := c.imagesIn(ctx, settings)
	if images = slices.DeleteFunc(images, func(image site.FoundImage) bool { return image.Version == "" || image.OS == "" }); len(images) == 0 {
		return v1.SiteSpec{}, nil, cmp.Or[error](err, site.Problem{
			What: "no template in " + datacenterPath(settings) + " says in its vApp properties or name which system and Kubernetes it holds",
			Cure: "write the Site from examples/vsphere, and give \"slipway image import\" an OVA of Kubernetes' image-builder",
		})
	}
	r.Warn("machines go to the top VM folder and the whole of "+pool.parent.path+", where the user then needs the right to delete any VM",
		"give the Site a folder and a resourcePool of their own before you grant that")
	return v1.SiteSpec{VSphere: settings, Networks: []v1.SiteNetwork{network}}, images, nil
}

// roomiest returns, of the compute clusters whose hosts all have a network and share a datastore,
// the pool of the one with the most memory, and its datastore with the most space.
func (in *inventory) roomiest(settings *v1.VSphereSite, network *entity) (pool, datastore *entity) {
	var most int64
	for _, candidate := range in.candidates(settings, poolKind) {
		hosts := in.hostsOf(candidate)
		unshared := func(thing *entity) bool {
			return slices.ContainsFunc(hosts, func(host *entity) bool { return !host.reaches(thing) })
		}
		var memory int64
		for _, host := range hosts {
			memory += host.hardware().MemorySize
		}
		shared := slices.DeleteFunc(in.candidates(settings, datastoreKind), func(e *entity) bool { return unshared(e) || !e.space().Accessible })
		// A compute cluster's own pool is listed before those in it.
		if memory > most && len(shared) > 0 && !unshared(network) {
			most, pool = memory, candidate
			datastore = slices.MaxFunc(shared, func(a, b *entity) int { return cmp.Compare(a.space().FreeSpace, b.space().FreeSpace) })
		}
	}
	return pool, datastore
}
