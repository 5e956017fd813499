package magnum

import (
	"context"
	"slices"

	"github.com/google/uuid"
	"k8s.io/utils/ptr"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/magnum/label"
	"github.com/slipway-k8s/slipway/internal/magnum/wire"
	"github.com/slipway-k8s/slipway/internal/names"
	"github.com/slipway-k8s/slipway/internal/spec"
)

// The default groups.
const (
	masters = "default-master"
	workers = "default-worker"
)

// cluster encodes as its record, which holds only what its spec cannot. So an operator's edit of the spec shows in this API too.
type cluster struct {
	identity
	Name           string    `json:"name"`
	Template       string    `json:"template"`
	TemplateLabels label.Set `json:"templateLabels,omitempty"`
	Labels         label.Set `json:"labels,omitempty"`
	// These are as the caller gave them.
	KeyPair      wire.Text `json:"keypair,omitempty"`
	Network      wire.Text `json:"network,omitempty"`
	Subnet       wire.Text `json:"subnet,omitempty"`
	DiscoveryURL wire.Text `json:"discoveryURL,omitempty"`
	FloatingIP   bool      `json:"floatingIP,omitempty"`
	LoadBalancer bool      `json:"loadBalancer,omitempty"`
	// Timeout is in minutes.
	Timeout int32 `json:"timeout,omitempty"`

	Status status `json:"status"`
	// Warnings are the last operation's.
	Warnings []string `json:"warnings,omitempty"`
	// Reported is the health that a monitor inside the cluster has sent.
	Reported *health  `json:"reported,omitempty"`
	Groups   []*group `json:"groups"`
	Loans    []loan   `json:"loans,omitempty"`

	object *v1.ManagedCluster
}

// group is a node group's part of the record.
type group struct {
	ID   int    `json:"id"`
	UUID string `json:"uuid"`
	Name string `json:"name"`
	// These are as the caller gave them.
	Flavor     wire.Text `json:"flavor,omitempty"`
	Image      wire.Text `json:"image,omitempty"`
	VolumeSize *wire.Int `json:"volumeSize,omitempty"`
	// Labels is nil for the cluster's.
	Labels label.Set `json:"labels,omitempty"`
	Min    int32     `json:"min,omitempty"`
	Max    *wire.Int `json:"max,omitempty"`
	// Autoscale holds the bounds that take the place of the group's count once it has that many machines.
	Autoscale *v1.Autoscale `json:"autoscale,omitempty"`
	Status    status        `json:"status"`
	wire.Stamps
}

// readCluster returns nil for an object that this API did not make.
func readCluster(object *v1.ManagedCluster) *cluster {
	k := &cluster{object: object}
	if !readRecord(object, k, &k.identity) || len(k.Groups) < 2 || slices.Contains(k.Groups, nil) {
		return nil
	}
	k.Groups = slices.DeleteFunc(k.Groups, func(g *group) bool { return !g.isDefault() && g.Status.verb() != deleting && k.specOf(g.Name) == nil })
	for _, own := range object.Spec.NodeGroups {
		if k.group(own.Name) == nil {
			// An operator has added it.
			k.add(&group{UUID: uuid.NewSHA1(uuid.Nil, []byte(k.UUID+own.Name)).String(), Name: own.Name, Flavor: wire.Text(own.Size.Flavor), Status: creating.is(complete), Stamps: k.Stamps})
		}
	}
	return k
}

// clusters lists those of a namespace, or of all, oldest first. They share their objects with the cache.
func (c *call) clusters(ctx context.Context, namespace string, which ...client.ListOption) (found []*cluster, _ error) {
	var objects v1.ManagedClusterList
	err := c.client.List(ctx, &objects, append(which, client.InNamespace(namespace), client.MatchingLabels{labelSite: c.site}, client.UnsafeDisableDeepCopy)...)
	for i := range objects.Items {
		if k := readCluster(&objects.Items[i]); k != nil {
			found = append(found, k)
		}
	}
	slices.SortFunc(found, func(a, b *cluster) int { return a.compare(b.identity) })
	return found, err
}

func (c *call) cluster(ctx context.Context, ref string, far reach) (*cluster, error) {
	found, err := c.clusters(ctx, c.namespace(far), client.MatchingFields{labelUUID: ref})
	if len(found) == 0 && err == nil {
		found, err = c.clusters(ctx, c.namespace(far))
	}
	if err != nil {
		return nil, err
	}
	return pick("Cluster", ref, found, func(k *cluster) (string, string) { return k.UUID, k.Name })
}

func (c *call) namedCluster(ctx context.Context, far reach) (*cluster, error) {
	return c.cluster(ctx, c.r.PathValue("cluster"), far)
}

func (s store) machines(ctx context.Context, k *cluster) ([]clusterv1.Machine, error) {
	var found clusterv1.MachineList
	err := s.client.List(ctx, &found, client.InNamespace(k.object.Namespace), client.MatchingLabels{clusterv1.ClusterNameLabel: k.object.Name}, client.UnsafeDisableDeepCopy)
	return found.Items, err
}

func (k *cluster) group(name string) *group {
	if i := slices.IndexFunc(k.Groups, func(g *group) bool { return g.Name == name }); i >= 0 {
		return k.Groups[i]
	}
	return nil
}

func (k *cluster) findGroup(ref string) (*group, error) {
	return pick("Nodegroup", ref, k.Groups, func(g *group) (string, string) { return g.UUID, g.Name })
}

func (k *cluster) add(g *group) {
	if g.ID = 1; len(k.Groups) > 0 {
		g.ID += k.Groups[len(k.Groups)-1].ID
	}
	k.Groups = append(k.Groups, g)
}

func (k *cluster) labelsOf(g *group) label.Set {
	if g.Labels == nil {
		return k.Labels
	}
	return g.Labels
}

// specOf returns nil for the masters, and for a group that is being deleted.
func (k *cluster) specOf(name string) *v1.NodeGroup {
	if i := spec.FindGroup(&k.object.Spec, name); i >= 0 {
		return &k.object.Spec.NodeGroups[i]
	}
	return nil
}

func (k *cluster) countOf(name string) int32 {
	switch own := k.specOf(name); {
	case name == masters:
		return ptr.Deref(k.object.Spec.ControlPlane.Replicas, 1)
	case own == nil:
		return 0
	case own.Autoscale == nil:
		return ptr.Deref(own.Replicas, 1)
	}
	for _, counted := range k.object.Status.NodeGroups {
		if counted.Name == name {
			return counted.Desired
		}
	}
	return 0
}

func (k *cluster) workerCount() (total int32) {
	for _, own := range k.object.Spec.NodeGroups {
		total += k.countOf(own.Name)
	}
	return total
}

func (g *group) isDefault() bool { return g.Name == masters || g.Name == workers }

// inSlipway is what machines call their group.
func (g *group) inSlipway() string {
	if g.Name == masters {
		return names.ControlPlane
	}
	return g.Name
}
