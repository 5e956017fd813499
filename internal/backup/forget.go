package backup

import (
	"context"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/records"
)

// deleteForMove has providers' webhooks allow the deletion of what is still in use.
const deleteForMove = "clusterctl.cluster.x-k8s.io/delete-for-move"

// Forget removes a cluster's objects, and no controller acts on that. Its
// revision must be held as Forgetting, and goes last, so that this can be repeated.
func Forget(ctx context.Context, api *records.API, objects []*records.Object) error {
	of := func(kinds ...schema.GroupKind) []*records.Object {
		return records.Where(objects, func(o *records.Object) bool { return o.Is(kinds...) })
	}
	parts := records.OwnersFirst(records.Where(objects, func(o *records.Object) bool {
		return !o.Is(records.ManagedCluster, records.Revision, records.Cluster)
	}))
	slices.Reverse(parts)
	// Without its revision, a ManagedCluster that is not being deleted would be made anew.
	for _, managed := range of(records.ManagedCluster) {
		err := api.PatchMetadata(ctx, managed, map[string]any{"annotations": map[string]string{v1.AnnotationForgotten: ""}})
		if err == nil {
			err = api.Delete(ctx, managed)
		}
		if client.IgnoreNotFound(err) != nil {
			return fmt.Errorf("forgetting %s: %w", managed.Ref(), err)
		}
	}
	// The garbage collector may take any part early, once one of its owners is gone.
	for _, object := range slices.Concat(parts, of(records.Cluster)) {
		marks := map[string]any{"annotations": map[string]string{clusterv1.PausedAnnotation: "", deleteForMove: ""}}
		if err := api.PatchMetadata(ctx, object, marks); client.IgnoreNotFound(err) != nil {
			return fmt.Errorf("pausing %s: %w", object.Ref(), err)
		}
	}
	for _, object := range slices.Concat(parts, of(records.Cluster), of(records.Revision), of(records.ManagedCluster)) {
		// In this order, no controller can put its finalizer back.
		err := api.Delete(ctx, object)
		if err == nil {
			err = api.PatchMetadata(ctx, object, map[string]any{"finalizers": nil})
		}
		if client.IgnoreNotFound(err) != nil {
			return fmt.Errorf("forgetting %s: %w", object.Ref(), err)
		}
	}
	return nil
}
