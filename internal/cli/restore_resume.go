package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/utils/ptr"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/again"
	"github.com/slipway-k8s/slipway/internal/finding"
)

type resumeOptions struct {
	all, accept bool
	timeout     time.Duration
}

func (a *app) restoreResume() *cobra.Command {
	var o resumeOptions
	cmd := &cobra.Command{
		Use:   "resume (CLUSTER... | --all)",
		Short: "Let this manager take up restored clusters",
		Long: `Claims each cluster whose records match what exists, so that any earlier manager
stands down, and lets Cluster API go on. One that differs needs --accept.
A cluster that this manager has lost to another is taken back if it is named.`,
		ValidArgsFunction: a.completeOne(v1.KindManagedCluster),
		RunE:              func(cmd *cobra.Command, args []string) error { return a.runRestoreResume(cmd.Context(), args, o) },
	}
	cmd.Flags().BoolVar(&o.all, "all", false, "resume the restored clusters of every namespace")
	cmd.Flags().BoolVar(&o.accept, "accept", false, "go on despite the differences, with the effects that are shown")
	timeoutFlag(cmd, &o.timeout)
	return cmd
}

func (a *app) runRestoreResume(ctx context.Context, names []string, o resumeOptions) error {
	switch {
	case o.all == (len(names) > 0):
		return refuse("say which clusters to resume, either by name or with --all")
	case o.all && o.accept:
		return refuse("differences are accepted cluster by cluster; name the clusters, and leave out --all")
	}
	m, err := a.connect()
	if err != nil {
		return err
	}
	held, err := m.onHold(ctx, names)
	if err != nil {
		return err
	}
	if o.all {
		held = slices.DeleteFunc(held, func(r v1.ClusterRevision) bool { return !r.Hold.Is(v1.HoldRestored, v1.HoldClaiming, v1.HoldWaking) })
	}
	if i := slices.IndexFunc(held, func(r v1.ClusterRevision) bool { return r.Hold.Is(v1.HoldRestoring, v1.HoldForgetting) }); i >= 0 {
		return refuse("this manager has only a part of %s; run its restore again, or: slipway forget %[1]s", held[i].Name)
	}
	if len(held) == 0 {
		a.sayf("No such cluster is on hold.")
		return nil
	}
	for _, revision := range held {
		if revision.Hold.Is(v1.HoldLost, v1.HoldLeaving) {
			if err := m.setHold(ctx, &revision, v1.NewHold(v1.HoldRestored)); err != nil {
				return err
			}
		}
	}
	compared, err := m.awaitComparisons(ctx, keysOf(held), o.timeout)
	if err != nil {
		return err
	}
	a.printHolds(compared)
	going := slices.DeleteFunc(slices.Clone(compared), func(r v1.ClusterRevision) bool { return differs(r) && r.Hold.Is(v1.HoldRestored) && !o.accept })
	if err := errors.Join(a.resumeHeld(ctx, m, going, o.timeout), m.putBack(ctx, held, going)); err != nil {
		return err
	}
	left := fmt.Sprintf("%s with differences stayed paused; to go on all the same, name each and give --accept", finding.Count(len(compared)-len(going), "cluster"))
	if len(going) == 0 {
		return refuse("%s", left)
	} else if len(going) < len(compared) {
		return errors.New(left)
	}
	return nil
}

// putBack gives the clusters that were only compared the holds that they had.
func (m *manager) putBack(ctx context.Context, held, resumed []v1.ClusterRevision) error {
	for _, revision := range held {
		if revision.Hold.Is(v1.HoldLost, v1.HoldLeaving) && !slices.Contains(keysOf(resumed), client.ObjectKeyFromObject(&revision)) {
			if err := m.setHold(ctx, &revision, revision.Hold); err != nil {
				return err
			}
		}
	}
	return nil
}

// setHold replaces a cluster's hold, provided that it is still the same cluster.
func (m *manager) setHold(ctx context.Context, revision *v1.ClusterRevision, hold *v1.Hold) error {
	err := again.OnConflict(func() error {
		var latest v1.ClusterRevision
		if err := m.Get(ctx, client.ObjectKeyFromObject(revision), &latest); err != nil {
			return err
		} else if latest.UID != revision.UID {
			return errors.New("another cluster has taken its name")
		}
		latest.Hold = hold
		return m.Update(ctx, &latest)
	})
	if err != nil {
		return fmt.Errorf("changing the hold on %s: %w", revision.Name, err)
	}
	return nil
}

// resumeHeld resumes clusters under the comparisons that their revisions have, and waits until they are managed.
func (a *app) resumeHeld(ctx context.Context, m *manager, revisions []v1.ClusterRevision, timeout time.Duration) error {
	for _, revision := range revisions {
		if revision.Hold.Is(v1.HoldRestored) {
			claiming := *revision.Hold
			claiming.State = v1.HoldClaiming
			if err := m.setHold(ctx, &revision, &claiming); err != nil {
				return err
			}
		}
	}
	ended, err := m.awaitRevisions(ctx, keysOf(revisions), timeout, func(revision v1.ClusterRevision) bool {
		return revision.Hold.Is(v1.HoldClaiming) || revision.Hold.Is(v1.HoldWaking) && !m.staysPaused(ctx, client.ObjectKeyFromObject(&revision))
	})
	var failures []error
	for _, revision := range ended {
		switch {
		case revision.Hold == nil:
			a.printf("%s/%s resumed", revision.Namespace, revision.Name)
		case revision.Hold.Is(v1.HoldWaking):
			a.printf("%s/%s claimed, and paused as it was before", revision.Namespace, revision.Name)
		default:
			failures = append(failures, fmt.Errorf("%s changed while it was resumed, and is still paused; see: slipway restore status -n %s %[1]s", revision.Name, revision.Namespace))
		}
	}
	return errors.Join(append(failures, err)...)
}

// staysPaused holds for a cluster that its user, or another tool, has paused.
func (m *manager) staysPaused(ctx context.Context, key client.ObjectKey) bool {
	var managed v1.ManagedCluster
	var cluster clusterv1.Cluster
	if errors.Join(m.Get(ctx, key, &managed), m.Get(ctx, key, &cluster)) != nil {
		return false
	}
	_, isOurs := cluster.Annotations[v1.AnnotationPaused]
	return managed.Spec.IsPaused() || ptr.Deref(cluster.Spec.Paused, false) && !isOurs
}
