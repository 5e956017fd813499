package backup

import (
	"context"
	"errors"
	"slices"

	"golang.org/x/sync/errgroup"
	"sigs.k8s.io/cluster-api/util/secret"

	"github.com/slipway-k8s/slipway/internal/custody"
	"github.com/slipway-k8s/slipway/internal/names"
	"github.com/slipway-k8s/slipway/internal/records"
)

// atOnce is how many clusters are asked for their journals, or written, together.
const atOnce = 8

// CatchUp takes each cluster's records from its own journal, where that is later than the backup.
func (r *Restore) CatchUp(ctx context.Context) {
	journals := make([]*records.Set, len(r.Clusters))
	var group errgroup.Group
	group.SetLimit(4 * atOnce)
	for i, cluster := range r.Clusters {
		if cluster.Revision != nil {
			group.Go(func() error {
				journals[i], cluster.unread = cluster.readJournal(ctx)
				return nil
			})
		}
	}
	_ = group.Wait()
	for i, journal := range journals {
		if journal != nil {
			r.Clusters[i].unread = r.adopt(r.Clusters[i], journal)
		}
	}
}

func (c *Cluster) readJournal(ctx context.Context) (*records.Set, error) {
	kubeconfig := custody.SecretField(c.objects, secret.Name(c.Key.Name, secret.Kubeconfig), secret.KubeconfigDataName)
	key := custody.SecretField(c.objects, names.JournalKey(c.Revision.Spec.ID), custody.KeyField)
	if kubeconfig == nil || key == nil {
		return nil, errors.New("the backup is from before its first machine")
	}
	inside, err := custody.Dial(kubeconfig)
	if err != nil {
		return nil, err
	}
	return custody.Journal{Cluster: inside, Key: key}.Since(ctx, c.recorded)
}

func (r *Restore) adopt(c *Cluster, journal *records.Set) error {
	later := records.Sort(journal.Objects)
	kept := records.Where(c.objects, func(o *records.Object) bool { return custody.StaysOut(o, c.Revision.Spec.ID) })
	next, err := clusterOf(c.Key, slices.Concat(later.Clusters[c.Key], kept), journal.Moment)
	if err != nil {
		return err
	} else if next.Revision == nil {
		return errors.New("its journal is of another cluster")
	}
	*c = *next
	c.caughtUp = journal.Time
	had := records.IndexOf(r.shared)
	r.shared = append(r.shared, records.Where(later.Shared, func(o *records.Object) bool { return had[o.Ref()] == nil })...)
	return nil
}
