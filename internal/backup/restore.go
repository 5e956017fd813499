package backup

import (
	"context"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/ledger"
	"github.com/slipway-k8s/slipway/internal/records"
)

// Restore is some records on their way into a manager. Call Check, CatchUp,
// WriteFoundation and, once the Stack is ready, WriteClusters. All can be repeated.
type Restore struct {
	Clusters []*Cluster
	// Overwrite replaces the Sites, Secrets and the like that the manager has already.
	Overwrite bool
	// Say is told of whatever is not restored as it was saved.
	Say func(format string, args ...any)

	header records.Header
	shared []*records.Object
	writer writer
}

// Cluster is one cluster's records.
type Cluster struct {
	Key types.NamespacedName
	// Revision is nil for a cluster that had not started, or that Slipway did not make.
	Revision *v1.ClusterRevision

	objects  []*records.Object
	recorded v1.Moment
	// caughtUp is the time of the journal that took the backup's place, if one did.
	caughtUp time.Time
	// unread is why its journal could not be read.
	unread error
}

// NewRestore sorts records by cluster.
func NewRestore(set records.Set, say func(format string, args ...any)) (*Restore, error) {
	fleet := records.Sort(set.Objects)
	r := &Restore{Say: say, header: set.Header, shared: fleet.Shared}
	for _, key := range fleet.Keys() {
		cluster, err := clusterOf(key, fleet.Clusters[key], set.Moment)
		if err != nil {
			return nil, refuse("the backup is damaged: %v", err)
		}
		if cluster.Revision != nil && (cluster.Revision.Hold.Is(v1.HoldRestoring, v1.HoldForgetting) || records.Find(cluster.objects, records.ManagedCluster) == nil) {
			say("%s is left out: the backup has only a part of it.", key)
			continue
		}
		r.Clusters = append(r.Clusters, cluster)
	}
	return r, nil
}

func clusterOf(key types.NamespacedName, objects []*records.Object, recorded v1.Moment) (_ *Cluster, err error) {
	c := &Cluster{Key: key, objects: objects, recorded: recorded}
	if revision := records.Find(objects, records.Revision); revision != nil {
		if c.Revision, err = records.As[v1.ClusterRevision](revision); err != nil {
			return nil, err
		}
		if hold := c.Revision.Hold; hold.Is(v1.HoldRestored, v1.HoldClaiming) {
			c.recorded = hold.Recorded
		}
	}
	return c, nil
}

// Check refuses what clashes with a manager's own clusters, and drops those that it has already.
func (r *Restore) Check(ctx context.Context, api *records.API) error {
	if kind := map[bool]string{true: "simulated", false: "real"}; r.header.Simulated != api.Simulated {
		return refuse("the backup is of a %s manager, and this one is %s; restore it into a %[1]s one", kind[r.header.Simulated], kind[api.Simulated])
	}
	there, err := api.Snapshot(ctx)
	if err != nil {
		return err
	}
	fleet, present := records.Sort(there.Objects), map[types.NamespacedName]*Cluster{}
	for key, objects := range fleet.Clusters {
		if present[key], err = clusterOf(key, objects, there.Moment); err != nil {
			return err
		}
	}
	var missing []*Cluster
	for _, c := range r.Clusters {
		if isMissing, err := c.isMissingFrom(present); err != nil {
			return err
		} else if isMissing {
			missing = append(missing, c)
		} else {
			r.Say("%s is here already, and stays as it is.", c.Key)
		}
	}
	r.Clusters = missing
	return nil
}

func (c *Cluster) isMissingFrom(present map[types.NamespacedName]*Cluster) (bool, error) {
	switch twin := present[c.Key]; {
	case twin == nil:
	case c.Revision == nil:
		return false, nil
	case twin.Revision == nil || twin.Revision.Spec.ID != c.Revision.Spec.ID:
		return false, refuse("this manager has another cluster called %s; restore into a new manager, and point GitOps tools at it only afterwards", c.Key)
	case twin.Revision.Hold.Is(v1.HoldLost, v1.HoldForgetting):
		return false, refuse("this manager has old records of %s; first run: slipway forget -n %s %s", c.Key, c.Key.Namespace, c.Key.Name)
	case !twin.Revision.Hold.Is(v1.HoldRestoring):
		return false, nil
	}
	for key, other := range present {
		if key == c.Key || c.Revision == nil || other.Revision == nil {
			continue
		}
		if shared := ledger.Clash(&c.Revision.Spec, &other.Revision.Spec); shared != nil {
			return false, refuse("%s holds %s, as does this manager's %s; delete that cluster, or restore into a new manager", c.Key, finding.Choices(shared), key)
		}
	}
	return true, nil
}

// Remark says what there is to know of the records that a cluster is restored from.
func (c *Cluster) Remark() string {
	managed := records.Find(c.objects, records.ManagedCluster)
	switch {
	case managed == nil:
		return "is not Slipway's, and is paused; end that in its Cluster's spec.paused"
	case c.Revision == nil:
		return `had not started, and is paused; if it has no machines, "slipway resume" makes them`
	case managed.DeletionTimestamp != nil:
		return "was being deleted; resume it and delete it again, or forget it if it is gone"
	case c.unread != nil:
		return "is as the backup has it, since its journal was not read: " + finding.Printable(c.unread.Error())
	case !c.caughtUp.IsZero():
		return "is brought up to " + c.caughtUp.Format(time.RFC3339) + " from its own journal"
	}
	return ""
}

// Held lists the clusters that come up under a hold.
func (r *Restore) Held() (keys []types.NamespacedName) {
	for _, cluster := range r.Clusters {
		if cluster.Revision != nil {
			keys = append(keys, cluster.Key)
		}
	}
	return keys
}

// Only drops all clusters but some.
func (r *Restore) Only(keys []types.NamespacedName) {
	r.Clusters = slices.DeleteFunc(r.Clusters, func(c *Cluster) bool { return !slices.Contains(keys, c.Key) })
}
