package proxmox

import (
	"cmp"
	"context"
	"slices"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/site"
)

// Images implements site.Cloud.
func (Provider) Images(ctx context.Context, login site.Login) (images []site.FoundImage, _ error) {
	c := connect(login)
	if err := c.Reach(ctx); err != nil {
		return nil, err
	}
	templates, err := c.visibleTemplates(ctx)
	for _, template := range templates {
		images = append(images, describeTemplate(template))
	}
	return images, err
}

func (c *connection) visibleTemplates(ctx context.Context) (inventory, error) {
	templates := c.inventory(ctx).templates()
	if templates == nil && !c.has(ctx, guestRole, "/vms") {
		return nil, site.Problem{What: "the token sees no template, and lacks VM.Audit on /vms", Cure: c.howToGrant(grant{guestRole, []string{"/vms"}})}
	}
	return templates, nil
}

func describeTemplate(template *resource) site.FoundImage {
	return site.Describe(template.Name, "VM "+idOf(template)+" on "+template.Node, marksOf(template)...)
}

// Survey implements site.Cloud. It proposes only templates that can be cloned to every host that it proposes.
func (Provider) Survey(ctx context.Context, r finding.Report, login site.Login, addresses string) (v1.SiteSpec, []site.FoundImage, error) {
	c := connect(login)
	if err := c.Reach(ctx); err != nil {
		return v1.SiteSpec{}, nil, err
	}
	templates, err := c.visibleTemplates(ctx)
	if err != nil {
		return v1.SiteSpec{}, nil, err
	}
	templates = templates.where(func(template *resource) bool {
		image := describeTemplate(template)
		return image.Version != "" && image.OS != "" && len(c.inventory(ctx).online([]string{template.Node})) > 0
	})
	if templates == nil {
		return v1.SiteSpec{}, nil, site.Problem{
			What: "no template says in its name or tags which system and Kubernetes it holds",
			Cure: "write the Site from examples/proxmox and run \"slipway image import\", or tag one that you have, as in: qm set ID --tags 'ubuntu;kube-v1.35.9'",
		}
	}
	hosts := c.inventory(ctx).online(c.inventory(ctx).hostNames())
	c.askHosts(ctx, hosts)
	site.Together(templates, func(template *resource) { _, _ = c.config(ctx, template) })

	settings := &v1.ProxmoxSite{URL: c.session.server}
	network, err := c.surveyNetwork(ctx, settings, hosts, addresses)
	if err != nil {
		return v1.SiteSpec{}, nil, err
	}
	if templates, err = c.surveyStorage(ctx, r, settings, templates); err != nil {
		return v1.SiteSpec{}, nil, err
	}
	var images []site.FoundImage
	for _, template := range templates {
		images = append(images, describeTemplate(template))
	}
	return v1.SiteSpec{Proxmox: settings, Networks: []v1.SiteNetwork{network}}, images, nil
}

// surveyStorage takes shared storage if a template is on some, and otherwise keeps to the first template's host.
func (c *connection) surveyStorage(ctx context.Context, r finding.Report, settings *v1.ProxmoxSite, templates inventory) (inventory, error) {
	portable := templates.where(func(template *resource) bool {
		config, err := c.config(ctx, template)
		storages, _ := c.storages(ctx, template.Node)
		return err == nil && len(c.copiesOf(ctx, template.Name)) == 1 && !slices.ContainsFunc(config.storages(), func(name string) bool {
			return cmp.Or(findStorage(storages, name), &storage{}).Shared == 0
		})
	})
	if settings.Storage = c.roomiest(ctx, settings.Nodes, true); settings.Storage != "" && portable != nil {
		return portable, nil
	}
	host := templates[0].Node
	if len(settings.Nodes) > 1 {
		r.Warn("the Site has only host "+host+", since a clone reaches another only if the template and its own disk are on shared storage",
			"move the template to shared storage, and list the other hosts")
	}
	if settings.Nodes, settings.Storage = []string{host}, c.roomiest(ctx, []string{host}, false); settings.Storage == "" {
		// The template's own is the only one whose name is known.
		config, _ := c.config(ctx, templates[0])
		return nil, site.Problem{What: "the token sees no storage for disks on " + host, Cure: c.howToGrant(grant{diskRole, storagePaths(config.storages()...)})}
	}
	return templates.where(func(template *resource) bool { return template.Node == host }), nil
}

// roomiest returns the storage for disks with the most space that all the hosts have, or "".
func (c *connection) roomiest(ctx context.Context, hosts []string, mustBeShared bool) (name string) {
	storages, _ := c.storages(ctx, hosts[0])
	var most uint64
	for _, candidate := range holding(storages, "images") {
		found := findStorage(storages, candidate)
		if found.Avail > most && (found.Shared != 0 || !mustBeShared) && c.checkStorage(ctx, new(finding.List).About(v1.ObjectRef{}), candidate, hosts) {
			name, most = candidate, found.Avail
		}
	}
	return name
}
