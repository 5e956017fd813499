package controller

import (
	"context"
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/render"
)

// goneCheckEvery covers the kinds that the controller does not watch.
const goneCheckEvery = 2 * time.Second

// remove deletes the cluster's objects, then its revision, and then lets the
// ManagedCluster go. It reads past the cache, which may lack a new object.
func (r clusterReconciler) remove(ctx context.Context, s *scope) error {
	revision, err := find[v1.ClusterRevision](ctx, r.live, s.key)
	if err != nil {
		return err
	}
	if revision != nil && metav1.IsControlledBy(revision, s.cluster) {
		s.revision = revision
		if gone, err := r.tearDown(ctx, s); err != nil || !gone {
			return err
		}
	}
	return client.IgnoreNotFound(r.setFinalizer(ctx, s.cluster, controllerutil.RemoveFinalizer))
}

// removeAbandoned finishes the deletion of a ManagedCluster that had lost its
// finalizer. The garbage collector then asks for its revision to go.
func (r clusterReconciler) removeAbandoned(ctx context.Context, s *scope) error {
	revision, err := find[v1.ClusterRevision](ctx, r.client, s.key)
	if revision == nil || revision.DeletionTimestamp.IsZero() {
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
func (r clusterReconciler) tearDown(ctx context.Context, s *scope) (bool, error) {
	objects, err := r.rendered(s)
	if err != nil {
		return false, err
	}
	if gone, err := r.prune(ctx, s, r.live, kindsOf(objects), nil); err != nil || !gone {
		return false, err
	}
	if err := r.setFinalizer(ctx, s.revision, controllerutil.RemoveFinalizer); err != nil {
		return false, err
	}
	if err := r.client.Delete(ctx, s.revision, client.Preconditions{UID: &s.revision.UID}); client.IgnoreNotFound(err) != nil {
		return false, fmt.Errorf("deleting the revision: %w", err)
	}
	return true, nil
}

// kindsOf lists the kinds that a cluster has or once had, each before those
// that it refers to.
func kindsOf(objects []*unstructured.Unstructured) []schema.GroupVersionKind {
	kinds := []schema.GroupVersionKind{render.ClusterKind, render.DeploymentKind, render.ControlPlaneKind, render.BootstrapTemplateKind}
	for _, object := range objects {
		if !slices.Contains(kinds, object.GroupVersionKind()) {
			kinds = append(kinds, object.GroupVersionKind())
		}
	}
	return kinds
}

// prune deletes the cluster's objects other than those to keep, and reports
// whether all are gone. It takes one kind at a time, so Cluster API can drain
// and delete machines in its own order while their templates still exist.
func (r clusterReconciler) prune(ctx context.Context, s *scope, from client.Reader, kinds []schema.GroupVersionKind, keep []*unstructured.Unstructured) (bool, error) {
	for _, kind := range kinds {
		list := &unstructured.UnstructuredList{}
		list.SetGroupVersionKind(kind.GroupVersion().WithKind(kind.Kind + "List"))
		if err := from.List(ctx, list, client.InNamespace(s.key.Namespace), client.MatchingLabels{v1.LabelClusterID: s.revision.Spec.ID}); err != nil {
			return false, fmt.Errorf("listing %ss: %w", kind.Kind, err)
		}
		unwanted := slices.DeleteFunc(list.Items, func(live unstructured.Unstructured) bool {
			return slices.ContainsFunc(keep, func(kept *unstructured.Unstructured) bool {
				return kept.GroupVersionKind() == kind && kept.GetName() == live.GetName()
			})
		})
		for i := range unwanted {
			clusterIsGone := keep == nil && kind != render.ClusterKind
			if err := r.discard(ctx, &unwanted[i], clusterIsGone); client.IgnoreNotFound(err) != nil {
				return false, fmt.Errorf("deleting %s %s: %w", kind.Kind, unwanted[i].GetName(), err)
			}
		}
		if len(unwanted) > 0 {
			s.again = goneCheckEvery
			return false, nil
		}
	}
	return true, nil
}

func (r clusterReconciler) discard(ctx context.Context, object *unstructured.Unstructured, clusterIsGone bool) error {
	// No Cluster ever adopted this object, so it has made nothing, and its
	// controller would wait for that Cluster for ever.
	if clusterIsGone && len(object.GetOwnerReferences()) == 0 && len(object.GetFinalizers()) > 0 {
		if err := r.client.Patch(ctx, object, client.RawPatch(types.MergePatchType, []byte(`{"metadata":{"finalizers":null}}`))); err != nil {
			return err
		}
	}
	if object.GetDeletionTimestamp() != nil {
		return nil
	}
	return r.client.Delete(ctx, object, client.Preconditions{UID: new(object.GetUID())})
}
