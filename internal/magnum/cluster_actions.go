package magnum

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"

	"github.com/google/uuid"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/ptr"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/explain"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/magnum/label"
	"github.com/slipway-k8s/slipway/internal/magnum/wire"
	"github.com/slipway-k8s/slipway/internal/site"
	"github.com/slipway-k8s/slipway/internal/site/openstack"
	"github.com/slipway-k8s/slipway/internal/spec"
)

func (c *call) patchCluster(ctx context.Context) (any, error) {
	type fields struct {
		Workers *wire.Int `json:"node_count"`
		health
	}
	patch, err := c.patch()
	if err != nil {
		return nil, err
	}
	found, err := c.namedCluster(ctx, everyProject)
	if err != nil {
		return nil, err
	}
	_, err = c.operate(ctx, found, func(k *cluster) error {
		asked, _, err := wire.Apply(patch, fields{new(wire.Int(k.countOf(workers))), ptr.Deref(k.Reported, health{})})
		if err := cmp.Or(err, required("node_count", asked.Workers != nil), oneOf("health_status", asked.Status, "HEALTHY", "UNHEALTHY", "UNKNOWN")); err != nil {
			return err
		}
		if k.Reported = nil; asked.Status != "" {
			k.Reported = &asked.health
		}
		if !patch.Names("node_count") {
			return nil
		}
		return c.resizeGroup(k, k.Groups[1], int32(*asked.Workers))
	})
	return accepted(found), err
}

func (c *call) resizeGroup(k *cluster, g *group, count int32) error {
	k.begin(g)
	return cmp.Or(c.checkCount(k, g, count), k.setCount(g, count, c.settings.DefaultLabels))
}

func (c *call) resize(ctx context.Context) (any, error) {
	var asked struct {
		Count  *wire.Int `json:"node_count"`
		Remove []string  `json:"nodes_to_remove"`
		Group  wire.Text `json:"nodegroup"`
	}
	if err := c.decode(&asked); err != nil {
		return nil, err
	}
	found, err := c.namedCluster(ctx, ownProject)
	if err := cmp.Or(err, required("node_count", asked.Count != nil)); err != nil {
		return nil, err
	}
	_, err = c.operate(ctx, found, func(k *cluster) error {
		g, err := k.findGroup(string(cmp.Or(asked.Group, workers)))
		if err != nil {
			return err
		}
		if err := c.removeFirst(ctx, k, g, asked.Remove, k.countOf(g.Name)-int32(*asked.Count)); err != nil {
			return err
		}
		return c.resizeGroup(k, g, int32(*asked.Count))
	})
	return accepted(found), err
}

// removeFirst takes servers by their ID, name or address. Ignoring one that it cannot find would remove another in its place.
func (c *call) removeFirst(ctx context.Context, k *cluster, g *group, refs []string, shrinkage int32) error {
	machines, err := c.machines(ctx, k)
	if err != nil || len(refs) == 0 {
		return err
	}
	doomed := sets.New[string]()
	for _, ref := range refs {
		i := slices.IndexFunc(machines, func(m clusterv1.Machine) bool {
			return explain.GroupOf(&m) == g.inSlipway() && ref != "" && (m.Name == ref || strings.HasSuffix(m.Spec.ProviderID, "/"+ref) ||
				slices.ContainsFunc(m.Status.Addresses, func(at clusterv1.MachineAddress) bool { return at.Address == ref }))
		})
		if i < 0 {
			return wire.Invalid("nodes_to_remove", "%s has no server %s; give a server's ID, name or address", g.Name, finding.Quote(ref))
		}
		doomed.Insert(machines[i].Name)
	}
	if doomed.Len() > int(shrinkage) {
		return wire.Invalid("nodes_to_remove", "it names %s, and %s would lose %d; lower node_count", finding.Count(doomed.Len(), "server"), g.Name, max(shrinkage, 0))
	}
	// Another group's resize may not have begun yet.
	for _, m := range machines {
		if explain.GroupOf(&m) != g.inSlipway() && slices.Contains(spec.RemoveFirst(k.object), m.Name) {
			doomed.Insert(m.Name)
		}
	}
	metav1.SetMetaDataAnnotation(&k.object.ObjectMeta, v1.AnnotationRemoveFirst, strings.Join(sets.List(doomed), ","))
	return nil
}

func (c *call) upgrade(ctx context.Context) (any, error) {
	var asked struct {
		Template wire.Text `json:"cluster_template"`
		// Machines are always replaced one at a time.
		Batch *wire.Int `json:"max_batch_size"`
		Group wire.Text `json:"nodegroup"`
	}
	if err := c.decode(&asked); err != nil {
		return nil, err
	}
	found, err := c.namedCluster(ctx, everyProject)
	if err := cmp.Or(err, required("cluster_template", asked.Template != "")); err != nil {
		return nil, err
	}
	t, err := c.template(ctx, string(asked.Template))
	if err == nil && t.UUID != found.Template {
		t, err = c.usableTemplate(ctx, t.UUID)
	}
	if err != nil {
		return nil, err
	} else if t.Project != found.Project && !t.Public {
		return nil, wire.Invalid("cluster_template", "the cluster's project cannot read it; make it public")
	}
	var j judgement
	image := c.image(ctx, &j, t.Image, label.Set(t.Labels), c.withDefaults(nil).Text(label.KubeTag))
	if err := j.verdict(); err != nil {
		return nil, err
	}
	revision := uuid.NewString()
	_, err = c.operate(ctx, found, func(k *cluster) error {
		g, err := k.findGroup(string(cmp.Or(asked.Group, workers)))
		switch {
		case err != nil:
			return err
		case g.isDefault():
			k.upgrade(t, image, revision)
		case t.UUID != k.Template:
			return wire.Errorf(http.StatusConflict, "Nodegroup %s can take only the cluster's own template; upgrade the cluster", g.Name)
		case k.specOf(g.Name) != nil:
			k.begin(g)
			k.giveImage(k.specOf(g.Name), image)
			g.Image, g.Labels = t.Image, withVersion(g.Labels, image)
			k.dropUnusedImages()
		}
		k.Warnings = j.warnings()
		return nil
	})
	return accepted(found), err
}

// upgrade takes only the template's image and version. A new revision brings the newest add-ons and the Site's settings too.
func (k *cluster) upgrade(t *template, image v1.OwnImage, revision string) {
	k.begin(k.Groups...)
	k.useImage(image, t.Image)
	k.object.Spec.Revision = revision
	k.Template, k.TemplateLabels, k.Labels = t.UUID, label.Set(t.Labels), withVersion(k.Labels, image)
	for _, g := range k.Groups {
		g.Labels = withVersion(g.Labels, image)
	}
}

// withVersion brings kube_tag up to date, if the labels have it.
func withVersion(labels label.Set, image v1.OwnImage) label.Set {
	if labels.Text(label.KubeTag) == "" {
		return labels
	}
	return label.Set{label.KubeTag.Name: "v" + image.Version}.Over(labels)
}

func (c *call) deleteCluster(ctx context.Context) (any, error) {
	k, err := c.namedCluster(ctx, everyProject)
	if err != nil {
		return nil, err
	}
	content, err := c.secret(ctx, k.object.Namespace, k.secret().Name)
	if err == nil {
		err = openstack.TryLogin(ctx, content)
	}
	// The credential goes with its user, and the machines cannot be deleted without one.
	if isLost := errors.Is(err, site.ErrNoSecret) || errors.Is(err, openstack.ErrRefused); isLost && k.Project == c.caller.Project {
		err = c.renewCredential(ctx, k)
	} else if isLost {
		err = wire.Errorf(http.StatusBadRequest, "The cluster's credential no longer works; delete it while logged in to its project, %s, which gives it a new one", k.Project)
	}
	if err != nil {
		return nil, err
	}
	return nil, c.delete(ctx, k.object.DeepCopy())
}
