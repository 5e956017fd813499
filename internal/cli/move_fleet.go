package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"k8s.io/utils/ptr"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/backup"
	"github.com/slipway-k8s/slipway/internal/records"
)

func isLeaving(revision v1.ClusterRevision) bool { return revision.Hold.Is(v1.HoldLeaving) }

// twinsOf returns those of some revisions that are of the same clusters as others.
func twinsOf(others, revisions []v1.ClusterRevision) []v1.ClusterRevision {
	return slices.DeleteFunc(slices.Clone(revisions), func(revision v1.ClusterRevision) bool {
		return !slices.ContainsFunc(others, func(other v1.ClusterRevision) bool { return other.Spec.ID == revision.Spec.ID })
	})
}

// movable returns the revisions of all clusters, and refuses unless each is at rest.
func (m *manager) movable(ctx context.Context) ([]v1.ClusterRevision, error) {
	var clusters v1.ManagedClusterList
	var stack v1.Stack
	revisions, err := m.revisions(ctx)
	if err := errors.Join(err, m.List(ctx, &clusters), client.IgnoreNotFound(m.Get(ctx, stackKey, &stack))); err != nil {
		return nil, err
	}
	if stack.Status.Change != nil {
		return nil, refuse("the Stack is changing; move once \"slipway get stack\" shows it ready")
	}
	keys := keysOf(revisions)
	for _, cluster := range clusters.Items {
		i := slices.Index(keys, client.ObjectKeyFromObject(&cluster))
		if i < 0 || !cluster.DeletionTimestamp.IsZero() || revisions[i].Spec.Rollout != nil || revisions[i].Hold != nil && !revisions[i].Hold.Is(v1.HoldLeaving, v1.HoldWaking) {
			return nil, refuse("%s is not at rest, and a move takes every cluster; see: slipway why -n %s %[1]s", cluster.Name, cluster.Namespace)
		}
	}
	return revisions, nil
}

// copyFleet stills every cluster, and has another manager hold a copy that matches
// what exists. If it fails, the clusters go on where they were.
func (a *app) copyFleet(ctx context.Context, from, to *manager, timeout time.Duration) error {
	revisions, err := from.revisions(ctx)
	if err != nil {
		return err
	}
	// An earlier try's may be out of date.
	if err := to.forgetCopies(ctx, revisions); err != nil {
		return err
	}
	if err = a.copyHeld(ctx, from, to, revisions, timeout); err == nil {
		return nil
	}
	leaving, undoErr := from.onHold(ctx, nil)
	if undoErr = errors.Join(undoErr, from.release(ctx, leaving)); undoErr != nil {
		return fmt.Errorf("%w; the clusters stay paused until this is run again", err)
	}
	if undoErr = errors.Join(to.forgetCopies(ctx, revisions), to.dropShared(ctx, from)); undoErr != nil {
		a.sayPrintablef("Paused copies stay in the other manager, until the next try: %v", undoErr)
	}
	return fmt.Errorf("%w; nothing has moved, and the clusters go on as before", err)
}

func (a *app) copyHeld(ctx context.Context, from, to *manager, revisions []v1.ClusterRevision, timeout time.Duration) error {
	a.sayf("Pausing the clusters.")
	for i := range revisions {
		if err := from.setHold(ctx, &revisions[i], v1.NewHold(v1.HoldLeaving)); err != nil {
			return err
		}
	}
	_, err := from.awaitRevisions(ctx, keysOf(revisions), timeout, func(revision v1.ClusterRevision) bool {
		var cluster clusterv1.Cluster
		return from.Get(ctx, client.ObjectKeyFromObject(&revision), &cluster) != nil || !ptr.Deref(cluster.Spec.Paused, false)
	})
	if err != nil {
		return err
	}
	_, set, err := from.snapshot(ctx)
	if err != nil {
		return err
	}
	a.sayf("Copying %s.", contentsOf(set))
	restore, err := backup.NewRestore(set, a.sayPrintablef)
	if err != nil {
		return err
	}
	restore.Overwrite = true
	restore.Only(keysOf(revisions))
	if err := a.writeRecords(ctx, to, restore, timeout); err != nil {
		return err
	}
	compared, err := to.awaitComparisons(ctx, keysOf(revisions), timeout)
	if err == nil && slices.ContainsFunc(compared, differs) {
		a.printHolds(compared)
		return errors.New("the other manager does not find the clusters as they are recorded")
	}
	return err
}

func (m *manager) forgetCopies(ctx context.Context, of []v1.ClusterRevision) error {
	held, err := m.onHold(ctx, nil)
	if err != nil {
		return err
	}
	return m.forget(ctx, slices.DeleteFunc(twinsOf(of, held), func(r v1.ClusterRevision) bool { return r.Hold.Is(v1.HoldClaiming, v1.HoldWaking) }))
}

// release lets the clusters that were about to leave go on.
func (m *manager) release(ctx context.Context, revisions []v1.ClusterRevision) (err error) {
	for i, revision := range revisions {
		if isLeaving(revision) {
			err = errors.Join(err, m.setHold(ctx, &revisions[i], v1.NewHold(v1.HoldWaking)))
		}
	}
	return err
}

// handOver has the copies take over, and only then drops the originals.
func (a *app) handOver(ctx context.Context, from, to *manager, timeout time.Duration) error {
	held, err := from.onHold(ctx, nil)
	if err != nil {
		return err
	}
	there, err := to.revisions(ctx)
	if err != nil {
		return err
	}
	leaving := twinsOf(there, slices.DeleteFunc(held, func(r v1.ClusterRevision) bool { return !r.Hold.Is(v1.HoldLeaving, v1.HoldForgetting) }))
	copies := twinsOf(leaving, there)
	if i := slices.IndexFunc(copies, func(r v1.ClusterRevision) bool { return differs(r) && r.Hold.Is(v1.HoldRestored) }); i >= 0 {
		a.printHolds(copies)
		return fmt.Errorf("the manager has moved, but %s stays paused; cure the difference or go on with \"slipway restore resume\", and run this again", copies[i].Name)
	}
	if err := a.resumeHeld(ctx, to, copies, timeout); err != nil {
		return err
	}
	a.sayf("Dropping the old manager's records.")
	if err := from.forget(ctx, leaving); err != nil {
		return err
	}
	return from.dropShared(ctx, to)
}

// dropShared removes the Sites, images, schedules and logins that another manager has too, unless a cluster here may need them.
func (m *manager) dropShared(ctx context.Context, other *manager) error {
	api, own, err := m.snapshot(ctx)
	if err != nil || records.Find(own.Objects, records.Revision) != nil {
		return err
	}
	_, others, err := other.snapshot(ctx)
	if err != nil {
		return err
	}
	elsewhere := records.IndexOf(others.Objects)
	for _, object := range own.Objects {
		isOwnKind := object.GroupVersionKind().Group == v1.GroupVersion.Group && !object.Is(records.Stack, records.ManagedCluster)
		if elsewhere[object.Ref()] != nil && (isOwnKind || object.Is(records.Secret) && object.Namespace == v1.CredentialsNamespace) {
			if err := api.Delete(ctx, object); client.IgnoreNotFound(err) != nil {
				return fmt.Errorf("removing %s: %w", object.Ref(), err)
			}
		}
	}
	return nil
}
