package magnum

import (
	"cmp"
	"context"
	"net/http"
	"regexp"

	"github.com/google/uuid"
	utilrand "k8s.io/apimachinery/pkg/util/rand"
	"k8s.io/utils/ptr"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/magnum/label"
	"github.com/slipway-k8s/slipway/internal/magnum/wire"
)

var namePattern = regexp.MustCompile(`^[a-zA-Z][a-zA-Z0-9_.-]*$`)

type clusterRequest struct {
	Name         wire.Text  `json:"name"`
	Template     wire.Text  `json:"cluster_template_id"`
	Workers      *wire.Int  `json:"node_count"`
	Masters      *wire.Int  `json:"master_count"`
	Timeout      *wire.Int  `json:"create_timeout"`
	DiscoveryURL wire.Text  `json:"discovery_url"`
	Labels       wire.Map   `json:"labels"`
	MergeLabels  wire.Bool  `json:"merge_labels"`
	KeyPair      wire.Text  `json:"keypair"`
	Flavor       wire.Text  `json:"flavor_id"`
	MasterFlavor wire.Text  `json:"master_flavor_id"`
	VolumeSize   *wire.Int  `json:"docker_volume_size"`
	Network      wire.Text  `json:"fixed_network"`
	Subnet       wire.Text  `json:"fixed_subnet"`
	FloatingIP   *wire.Bool `json:"floating_ip_enabled"`
	LoadBalancer *wire.Bool `json:"master_lb_enabled"`
}

// inherit gives a request the labels of its parent, unless it has its own.
func inherit(own wire.Map, merge wire.Bool, parent label.Set) label.Set {
	if len(own) == 0 || merge {
		return label.Set(own).Over(parent)
	}
	return label.Set(own)
}

func (c *call) createCluster(ctx context.Context) (any, error) {
	var asked clusterRequest
	if err := c.decode(&asked); err != nil {
		return nil, err
	} else if asked.Name != "" && (len(asked.Name) > maxName || !namePattern.MatchString(string(asked.Name))) {
		return nil, wire.Invalid("name", "%s does not match %s, or is longer than %d characters", finding.Quote(string(asked.Name)), namePattern, maxName)
	}
	if err := cmp.Or(required("cluster_template_id", asked.Template != ""), checkVolumeSize(asked.VolumeSize), within("create_timeout", asked.Timeout, 0, 1<<20)); err != nil {
		return nil, err
	}
	t, err := c.usableTemplate(ctx, string(asked.Template))
	if err != nil && c.version < wire.ZeroWorkers {
		return nil, notFoundAs(http.StatusBadRequest, err)
	} else if err != nil {
		return nil, err
	}
	k, err := c.newCluster(ctx, asked, t)
	if err != nil {
		return nil, err
	}

	if err := c.reserve(ctx, k.object.Name); err != nil {
		return nil, err
	}
	defer c.release(context.WithoutCancel(ctx), k.object.Name)
	if err := c.launch(ctx, k); err != nil {
		c.giveBack(ctx, k.Loans)
		// It would otherwise be left without an owner.
		_ = c.client.Delete(context.WithoutCancel(ctx), k.secret())
		return nil, err
	}
	c.see(ctx, k.object)
	return accepted(k), nil
}

func recordOf(id identity, asked clusterRequest, t *template) *cluster {
	k := &cluster{
		identity: id, Name: cmp.Or(string(asked.Name), "cluster-"+id.UUID[:8]), Status: creating.is(inProgress),
		Template: t.UUID, TemplateLabels: label.Set(t.Labels), Labels: inherit(asked.Labels, asked.MergeLabels, label.Set(t.Labels)),
		KeyPair: cmp.Or(asked.KeyPair, t.KeyPair), Network: cmp.Or(asked.Network, t.Network), Subnet: asked.Subnet, DiscoveryURL: asked.DiscoveryURL,
		FloatingIP: bool(*cmp.Or(asked.FloatingIP, t.FloatingIP)), LoadBalancer: bool(ptr.Deref(asked.LoadBalancer, t.LoadBalancer)), Timeout: int32(ptr.Deref(asked.Timeout, 60)),
	}
	// The template's subnet belongs to the template's network.
	if k.Network == t.Network {
		k.Subnet = cmp.Or(k.Subnet, t.Subnet)
	}
	size := cmp.Or(asked.VolumeSize, t.VolumeSize)
	k.add(&group{UUID: uuid.NewString(), Name: masters, Flavor: cmp.Or(asked.MasterFlavor, t.MasterFlavor), VolumeSize: size, Status: k.Status, Stamps: k.Stamps})
	k.add(&group{UUID: uuid.NewString(), Name: workers, Flavor: cmp.Or(asked.Flavor, t.Flavor), VolumeSize: size, Status: k.Status, Stamps: k.Stamps})
	return k
}

// references are what a request's names come to in the cloud.
type references struct {
	image                      v1.OwnImage
	masterFlavor, workerFlavor string
	settings                   v1.OpenStackSettings
	hasVolumes                 bool
}

// newCluster checks a request with the caller's token, and stores nothing.
func (c *call) newCluster(ctx context.Context, asked clusterRequest, t *template) (*cluster, error) {
	k := recordOf(c.newIdentity(), asked, t)
	master, worker, labels := k.Groups[0], k.Groups[1], c.withDefaults(k.Labels)
	masterCount, workerCount := int32(ptr.Deref(asked.Masters, 1)), int32(ptr.Deref(asked.Workers, 1))
	worker.Min = labels.Number(label.MinNodes)
	if err := cmp.Or(c.checkCount(k, master, masterCount), c.checkCount(k, worker, workerCount)); err != nil {
		return nil, err
	}

	var j judgement
	k.Labels.Check(j.of("labels"))
	found := references{
		image:        c.image(ctx, &j, t.Image, k.Labels, labels.Text(label.KubeTag)),
		masterFlavor: c.flavor(ctx, j.of("master_flavor_id"), master.Flavor, k.Labels),
		workerFlavor: c.flavor(ctx, j.of("flavor_id"), worker.Flavor, k.Labels),
		settings:     c.networks(ctx, &j, t.ExternalNetwork, k.Network, k.Subnet),
		hasVolumes:   c.view.HasVolumes(),
	}
	if !k.LoadBalancer {
		j.of("master_lb_enabled").Warn("without master_lb_enabled, the cluster cannot be upgraded", "set it")
	}
	if err := cmp.Or(j.verdict(), c.checkKeyPair(ctx, k.KeyPair)); err != nil {
		return nil, err
	}
	k.Warnings = j.warnings()
	c.compose(k, t, found)
	return k, cmp.Or(k.setCount(master, masterCount, c.settings.DefaultLabels), k.setCount(worker, workerCount, c.settings.DefaultLabels))
}

// compose gives a new record its object, without the counts.
func (c *call) compose(k *cluster, t *template, found references) {
	labels := c.withDefaults(k.Labels)
	found.settings.KeyPair, found.settings.LoadBalancer = string(k.KeyPair), new(k.LoadBalancer)
	k.object = &v1.ManagedCluster{ObjectMeta: c.metaOf("kube-"+utilrand.String(5), k.identity), Spec: translate(t.templateFields, labels, found.settings)}
	k.object.Finalizers = []string{finalizer}
	own := &k.object.Spec
	own.Site, own.Credentials, own.Addons.Credentials = c.site, k.secret().Name, k.secret().Name
	own.ControlPlane.Size.Flavor, own.ControlPlane.OpenStack = found.masterFlavor, machinesOf(k.Groups[0], labels)
	own.NodeGroups = []v1.NodeGroup{workersOf(k.Groups[1], labels, found.workerFlavor)}
	if k.useImage(found.image, t.Image); !found.hasVolumes {
		own.Addons.Storage.Enabled = new(false)
	}
	if labels.IsOn(label.Keystone) {
		addSignIn(own, c.settings.PublicURL, k.Project)
	}
}

func (c *call) checkCount(k *cluster, g *group, count int32) error {
	switch {
	case g.Name == masters && count%2 == 0:
		return wire.Invalid("master_count", "%d is even, and etcd needs a majority; use 1, 3, 5 or 7", count)
	case g.Name == masters && count > 1 && !k.LoadBalancer:
		return wire.Invalid("master_count", "more than one master needs master_lb_enabled")
	case count == 0 && c.version < wire.ZeroWorkers:
		return wire.Invalid("node_count", "0 needs microversion %s or later", wire.ZeroWorkers)
	case count < g.Min:
		return wire.Invalid("node_count", "%d is below the min_node_count of %s, which is %d", count, g.Name, g.Min)
	case g.Max != nil && count > int32(*g.Max):
		return wire.Invalid("node_count", "%d is above the max_node_count of %s, which is %d", count, g.Name, *g.Max)
	}
	return nil
}

// launch borrows what the cluster needs of the cloud, has the manager plan it, and stores it.
func (c *call) launch(ctx context.Context, k *cluster) error {
	borrowed, content, err := c.borrowCredential(ctx, k)
	if err != nil {
		return err
	}
	k.Loans = append(k.Loans, borrowed)
	if err := c.storeCredential(ctx, k, content); err != nil {
		return err
	}
	for g, settings := range map[*group]*v1.OpenStackSettings{k.Groups[0]: k.object.Spec.ControlPlane.OpenStack, k.Groups[1]: k.specOf(workers).OpenStack} {
		borrowed, err := c.borrowServerGroup(ctx, k, g, settings)
		if k.Loans = append(k.Loans, borrowed...); err != nil {
			return err
		}
	}
	if err := c.plan(ctx, k); err != nil {
		return err
	}
	writeRecord(&k.object.ObjectMeta, k)
	// The answer may have been lost, and the cluster must not lose its credential to that.
	if err := c.client.Create(ctx, k.object); err != nil && c.live.Get(context.WithoutCancel(ctx), client.ObjectKeyFromObject(k.object), k.object) != nil {
		return err
	}
	if err := c.storeCredential(ctx, k, content); err != nil {
		ctrl.Log.Error(err, "A cluster's Secret has no owner, and will outlast it", "cluster", client.ObjectKeyFromObject(k.object))
	}
	return nil
}
