package controller

import (
	"context"
	"errors"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	v1 "github.com/slipway-k8s/slipway/api/v1"
)

// remove releases what the cluster holds, deletes its objects, then its revision,
// and then lets the ManagedCluster go. It reads past the cache, which may lack a new object.
func (r *clusterReconciler) remove(ctx context.Context, s *scope) error {
	revision, err := find[v1.ClusterRevision](ctx, r.live, s.key)
	if err != nil {
		return err
	}
	if s.revision = nil; revision != nil && (revision.Hold != nil || metav1.IsControlledBy(revision, s.cluster)) {
		if s.revision = revision; s.isHeld() {
			return nil
		}
		if s.awaitsStack, err = r.awaitedStack(ctx, s.key); err != nil {
			return err
		}
		// A credential that has stopped working can be replaced until the last machine is gone.
		err := r.copyCredentials(ctx, s)
		if err != nil && !apierrors.HasStatusCause(err, corev1.NamespaceTerminatingCause) && !errors.As(err, new(takenError)) {
			return err
		}
		if released, err := r.release(ctx, s); err != nil || !released {
			return err
		}
		if gone, err := r.tearDown(ctx, s); err != nil || !gone {
			return err
		}
	}
	return client.IgnoreNotFound(r.setFinalizer(ctx, s.cluster, controllerutil.RemoveFinalizer))
}

// removeAbandoned finishes the deletion of a ManagedCluster that had lost its
// finalizer. The garbage collector then asks for its revision to go.
func (r *clusterReconciler) removeAbandoned(ctx context.Context, s *scope) error {
	revision, err := find[v1.ClusterRevision](ctx, r.client, s.key)
	if revision == nil || revision.DeletionTimestamp.IsZero() || revision.Hold != nil || revision.HostsManager {
		return err
	}
	owner, err := find[v1.ManagedCluster](ctx, r.live, s.key)
	if err != nil || owner != nil && metav1.IsControlledBy(revision, owner) {
		return err
	}
	abandoned := &scope{key: s.key, revision: revision}
	_, err = r.tearDown(ctx, abandoned)
	s.again = abandoned.again
	return client.IgnoreNotFound(err)
}

// tearDown deletes a revision's objects and then the revision, and reports whether all is gone.
func (r *clusterReconciler) tearDown(ctx context.Context, s *scope) (bool, error) {
	renderer, err := r.renderer(s)
	if err != nil {
		return false, err
	}
	objects, err := renderer.All()
	if err != nil {
		return false, err
	}
	r.sweep(ctx, s, renderer.Provider, false)
	gone, err := r.prune(ctx, s, r.live, kindsOf(&s.revision.Spec, objects), nil)
	if err != nil {
		return false, err
	}
	// Cluster API would not act on the deletion of what is paused.
	if err := errors.Join(r.setPaused(ctx, s, false), r.releaseWaiting(ctx, s, nil)); err != nil || !gone {
		return false, err
	}
	r.sweep(ctx, s, renderer.Provider, true)
	if !r.listLeftovers(ctx, s, renderer.Provider) {
		return false, nil
	}
	if err := r.deleteCredentials(ctx, s); err != nil {
		return false, err
	}
	if err := r.setFinalizer(ctx, s.revision, controllerutil.RemoveFinalizer); err != nil {
		return false, err
	}
	if err := r.client.Delete(ctx, s.revision, client.Preconditions{UID: &s.revision.UID}); client.IgnoreNotFound(err) != nil {
		return false, fmt.Errorf("deleting the revision: %w", err)
	}
	r.sweeps.Delete(s.key)
	return true, nil
}
