package controller

import (
	"context"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	v1 "github.com/slipway-k8s/slipway/api/v1"
)

// converge follows the spec if it passes every check, and is approved where it
// has to be. If not, the revision that runs stays in force.
func (r *clusterReconciler) converge(ctx context.Context, s *scope) (err error) {
	if refuseEarlierCluster(&s.findings, s.cluster, s.revision) {
		s.revision = nil
		return nil
	}
	if s.awaitsStack, err = r.awaitedStack(ctx, s.key); err != nil {
		return err
	}
	var next *v1.ClusterRevisionSpec
	if !s.cluster.Spec.IsPaused() && s.awaitsStack == nil {
		if s.awaitsTurn = s.revision == nil && !r.intake.Admit(s.key); s.awaitsTurn {
			return nil
		}
		if next, err = r.accept(ctx, s); err != nil {
			return err
		}
	}
	if s.isHeld() || next == nil && s.revision == nil {
		return nil
	}
	// Not only at first: "kubectl replace" drops it.
	if err := r.setFinalizer(ctx, s.cluster, controllerutil.AddFinalizer); err != nil {
		return err
	}
	if next != nil {
		if err := r.carryAddons(ctx, s, next); err != nil {
			return err
		}
		if err := r.reserveAndRecord(ctx, s, next); err != nil || s.revision == nil {
			return err
		}
	}
	if err := r.copyCredentials(ctx, s); err != nil {
		return err
	}
	if s.cluster.Spec.IsPaused() {
		return r.setPaused(ctx, s, true)
	} else if s.awaitsStack != nil {
		return nil
	}
	for _, phase := range []func(context.Context, *scope) error{r.observe, r.countFailures, r.holdWaiting, r.apply, r.wake, r.limitLeavers, r.healTalos, r.applyAddons, r.advance, r.markNodes} {
		if err := phase(ctx, s); err != nil {
			return err
		}
	}
	return nil
}

// record stores a revision. It comes before any other object, since it is the
// inventory from which they are found again.
func (r *clusterReconciler) record(ctx context.Context, s *scope, next *v1.ClusterRevisionSpec) error {
	var err error
	revision := s.revision.DeepCopy()
	if revision == nil {
		revision = &v1.ClusterRevision{
			// Its own finalizer keeps a foreground deletion from taking it first.
			ObjectMeta: metav1.ObjectMeta{Namespace: s.key.Namespace, Name: s.cluster.Name, Finalizers: []string{finalizer}},
			Spec:       *next,
		}
		// Nor may it block that deletion, which waits for the finalizer in turn.
		if err = controllerutil.SetControllerReference(s.cluster, revision, r.client.Scheme(), controllerutil.WithBlockOwnerDeletion(false)); err == nil {
			err = r.client.Create(ctx, revision)
		}
	} else {
		revision.Spec = *next
		err = r.client.Update(ctx, revision)
	}
	if err != nil {
		return fmt.Errorf("recording the revision: %w", err)
	}
	s.revision = revision
	return nil
}

func (r *clusterReconciler) setFinalizer(ctx context.Context, object client.Object, change func(client.Object, string) bool) error {
	before := object.DeepCopyObject().(client.Object)
	if !change(object, finalizer) {
		return nil
	}
	return r.client.Patch(ctx, object, client.MergeFromWithOptions(before, client.MergeFromWithOptimisticLock{}))
}
