package controller

import (
	"context"
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/render"
)

// goneCheckEvery covers the kinds that the controller does not watch.
const goneCheckEvery = 2 * time.Second

// kindsOf lists the kinds that a cluster has or once had, each before those
// that it refers to.
func kindsOf(revision *v1.ClusterRevisionSpec, objects render.Objects) []schema.GroupVersionKind {
	kinds := append([]schema.GroupVersionKind{render.ClusterKind, render.HealthCheckKind, render.DeploymentKind}, render.KindsOf(&revision.Cluster)...)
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
func (r *clusterReconciler) prune(ctx context.Context, s *scope, from client.Reader, kinds []schema.GroupVersionKind, keep func(schema.GroupVersionKind, string) bool) (bool, error) {
	for _, kind := range kinds {
		list := &unstructured.UnstructuredList{}
		list.SetGroupVersionKind(kind.GroupVersion().WithKind(kind.Kind + "List"))
		if err := from.List(ctx, list, client.InNamespace(s.key.Namespace), client.MatchingLabels{v1.LabelClusterID: s.revision.Spec.ID}); err != nil {
			return false, fmt.Errorf("listing %ss: %w", kind.Kind, err)
		}
		unwanted := slices.DeleteFunc(list.Items, func(live unstructured.Unstructured) bool { return keep != nil && keep(kind, live.GetName()) })
		for i := range unwanted {
			clusterIsGone := keep == nil && kind != render.ClusterKind
			if err := r.discard(ctx, &unwanted[i], clusterIsGone); client.IgnoreNotFound(err) != nil {
				return false, fmt.Errorf("deleting %s %s: %w", kind.Kind, unwanted[i].GetName(), err)
			}
		}
		if len(unwanted) > 0 {
			s.lookAgain(goneCheckEvery)
			return false, nil
		}
	}
	return true, nil
}

func (r *clusterReconciler) discard(ctx context.Context, object *unstructured.Unstructured, clusterIsGone bool) error {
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
