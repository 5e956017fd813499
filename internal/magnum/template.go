package magnum

import (
	"context"
	"net/http"
	"slices"

	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/magnum/wire"
)

// templateFields are those that a caller writes.
type templateFields struct {
	Name             wire.Text  `json:"name"`
	COE              wire.Text  `json:"coe"`
	Image            wire.Text  `json:"image_id"`
	Distro           wire.Text  `json:"cluster_distro"`
	Flavor           wire.Text  `json:"flavor_id"`
	MasterFlavor     wire.Text  `json:"master_flavor_id"`
	KeyPair          wire.Text  `json:"keypair_id"`
	ExternalNetwork  wire.Text  `json:"external_network_id"`
	Network          wire.Text  `json:"fixed_network"`
	Subnet           wire.Text  `json:"fixed_subnet"`
	DNS              wire.Text  `json:"dns_nameserver"`
	NetworkDriver    wire.Text  `json:"network_driver"`
	VolumeDriver     wire.Text  `json:"volume_driver"`
	VolumeSize       *wire.Int  `json:"docker_volume_size"`
	StorageDriver    wire.Text  `json:"docker_storage_driver"`
	APIPort          *wire.Int  `json:"apiserver_port"`
	HTTPProxy        wire.Text  `json:"http_proxy"`
	HTTPSProxy       wire.Text  `json:"https_proxy"`
	NoProxy          wire.Text  `json:"no_proxy"`
	InsecureRegistry wire.Text  `json:"insecure_registry"`
	Labels           wire.Map   `json:"labels"`
	Tags             wire.Text  `json:"tags"`
	Driver           wire.Text  `json:"driver"`
	ServerType       wire.Text  `json:"server_type"`
	FloatingIP       *wire.Bool `json:"floating_ip_enabled"`
	LoadBalancer     wire.Bool  `json:"master_lb_enabled"`
	WithoutTLS       wire.Bool  `json:"tls_disabled"`
	Registry         wire.Bool  `json:"registry_enabled"`
	Public           wire.Bool  `json:"public"`
	Hidden           wire.Bool  `json:"hidden"`
}

// template encodes as its record.
type template struct {
	identity
	templateFields
	object *v1.ClusterTemplate
}

func (c *call) showTemplate(t *template) any {
	return struct {
		*template
		Links []wire.Link `json:"links"`
	}{t, c.links("clustertemplates/" + t.UUID)}
}

// templates lists those that the caller may see. A hidden one is found only by its UUID, as its clusters name it.
func (c *call) templates(ctx context.Context, evenHidden string) (visible []*template, _ error) {
	var objects v1.ClusterTemplateList
	err := c.client.List(ctx, &objects, client.MatchingLabels{labelSite: c.site}, client.UnsafeDisableDeepCopy)
	for i := range objects.Items {
		t := &template{object: &objects.Items[i]}
		if readRecord(t.object, t, &t.identity) && (c.owns(t) || bool(t.Public) && (!bool(t.Hidden) || t.UUID == evenHidden)) {
			visible = append(visible, t)
		}
	}
	slices.SortFunc(visible, func(a, b *template) int { return a.compare(b.identity) })
	return visible, err
}

func (c *call) owns(t *template) bool { return t.Project == c.caller.Project || c.isAdmin() }

func (c *call) template(ctx context.Context, ref string) (*template, error) {
	visible, err := c.templates(ctx, ref)
	if err != nil {
		return nil, err
	}
	return pick("ClusterTemplate", ref, visible, func(t *template) (string, string) { return t.UUID, string(t.Name) })
}

// usableTemplate is for a cluster that is about to take one.
func (c *call) usableTemplate(ctx context.Context, ref string) (*template, error) {
	t, err := c.template(ctx, ref)
	if err == nil && bool(t.Hidden) && !c.isAdmin() {
		return nil, wire.Errorf(http.StatusForbidden, "ClusterTemplate %s is hidden, and takes no new clusters; use another", t.UUID)
	}
	return t, err
}

// ownTemplate also reports whether a cluster uses the path's template.
func (c *call) ownTemplate(ctx context.Context) (_ *template, inUse bool, _ error) {
	t, err := c.template(ctx, c.r.PathValue("template"))
	if err != nil {
		return nil, false, err
	} else if !c.owns(t) {
		return nil, false, wire.Errorf(http.StatusForbidden, "Policy doesn't allow another project's template to be changed")
	}
	clusters, err := c.clusters(ctx, "")
	t.object = t.object.DeepCopy()
	return t, slices.ContainsFunc(clusters, func(k *cluster) bool { return k.Template == t.UUID }), err
}

func (c *call) listTemplates(ctx context.Context) (any, error) {
	visible, err := c.templates(ctx, "")
	if err != nil {
		return nil, err
	}
	return wire.Listing[*template]{
		Key: "clustertemplates", URL: c.ownURL(), Items: visible, Marker: func(t *template) string { return t.UUID },
		Whole: c.showTemplate, Fields: template{}, Shown: c.showTemplate,
	}.Page(c.r.URL.Query())
}

func (c *call) getTemplate(ctx context.Context) (any, error) {
	t, err := c.template(ctx, c.r.PathValue("template"))
	if err != nil {
		return nil, err
	}
	return c.showTemplate(t), nil
}

var errPublishing = wire.Errorf(http.StatusForbidden, "Not authorized to set public or hidden flag for cluster template; that needs the role admin")

func (c *call) createTemplate(ctx context.Context) (any, error) {
	t := &template{identity: c.newIdentity()}
	if err := c.decode(&t.templateFields); err != nil {
		return nil, err
	} else if bool(t.Public || t.Hidden) && !c.isAdmin() {
		return nil, errPublishing
	}
	if err := t.complete(); err != nil {
		return nil, err
	}
	if err := c.checkTemplate(ctx, t); err != nil {
		return nil, err
	}
	if _, err := c.projectNamespace(ctx, t.Project); err != nil {
		return nil, err
	}
	t.object = &v1.ClusterTemplate{ObjectMeta: c.metaOf(t.UUID, t.identity), Spec: v1.ManagedClusterSpec{Site: c.site}}
	writeRecord(&t.object.ObjectMeta, t)
	if err := c.client.Create(ctx, t.object); err != nil {
		return nil, err
	}
	c.see(ctx, t.object)
	c.w.Header().Set("Location", c.ownURL()+"/"+t.UUID)
	return c.showTemplate(t), nil
}

func (c *call) patchTemplate(ctx context.Context) (any, error) {
	patch, err := c.patch()
	if err != nil {
		return nil, err
	}
	t, inUse, err := c.ownTemplate(ctx)
	if err != nil {
		return nil, err
	}
	var changed []string
	if t.templateFields, changed, err = wire.Apply(patch, t.templateFields); err != nil {
		return nil, err
	}
	ofClusters := slices.DeleteFunc(slices.Clone(changed), func(field string) bool {
		return slices.Contains([]string{"name", "hidden", "tags"}, field) || field == "public" && bool(t.Public)
	})
	switch {
	case (slices.Contains(changed, "public") || slices.Contains(changed, "hidden")) && !c.isAdmin():
		return nil, errPublishing
	case inUse && len(ofClusters) > 0:
		return nil, wire.Errorf(http.StatusBadRequest, "ClusterTemplate %s is referenced by one or multiple clusters, so %s cannot change; make a new template", t.UUID, finding.Choices(ofClusters))
	}
	// One whose image is gone must still be able to be hidden.
	if err = t.complete(); err == nil && len(ofClusters) > 0 {
		err = c.checkTemplate(ctx, t)
	}
	if err != nil {
		return nil, err
	}
	t.Updated = wire.Now()
	writeRecord(&t.object.ObjectMeta, t)
	if err := c.client.Update(ctx, t.object); err != nil {
		return nil, err
	}
	c.see(ctx, t.object)
	return c.showTemplate(t), nil
}

func (c *call) deleteTemplate(ctx context.Context) (any, error) {
	t, inUse, err := c.ownTemplate(ctx)
	if err != nil {
		return nil, err
	} else if inUse {
		return nil, wire.Errorf(http.StatusBadRequest, "ClusterTemplate %s is referenced by one or multiple clusters; hide it instead", t.UUID)
	}
	return nil, c.delete(ctx, t.object)
}
