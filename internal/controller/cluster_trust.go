package controller

import (
	"context"
	"fmt"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/render"
	"github.com/slipway-k8s/slipway/internal/site"
)

// fillInTrust gives the rendered infrastructure cluster the site.Trust of the cluster's credentials.
func (r *clusterReconciler) fillInTrust(ctx context.Context, s *scope, renderer render.Renderer, objects render.Objects) error {
	rendered := renderer.Provider.Render(renderer.Revision)
	if rendered.Trust == nil {
		return nil
	}
	own, err := r.ownCredentials(ctx, s)
	if own == nil || len(own.Data[rendered.Trust.Key]) == 0 {
		return err
	}
	for _, object := range objects {
		if object.GroupVersionKind() == rendered.Cluster.Kind {
			return unstructured.SetNestedField(object.Object, string(own.Data[rendered.Trust.Key]), "spec", rendered.Trust.Key)
		}
	}
	return nil
}

// renewTrust also reaches a cluster that is paused or being deleted, whose objects are no longer applied.
// The provider's copies come last, since it would put the infrastructure cluster's value back in them.
func (r *clusterReconciler) renewTrust(ctx context.Context, s *scope, credentials site.Credentials) error {
	provider, _ := r.providers.For(&s.revision.Spec.Site)
	rendered := provider.Render(&s.revision.Spec)
	if rendered.Trust == nil || len(credentials[rendered.Trust.Key]) == 0 {
		return nil
	}
	field, value := rendered.Trust.Key, string(credentials[rendered.Trust.Key])
	found, err := r.setField(ctx, s, rendered.Cluster.Kind, client.MatchingLabels{v1.LabelClusterID: s.revision.Spec.ID}, field, value)
	// The copies lack the ID, so they are the cluster's only if that object is.
	if err == nil && found {
		_, err = r.setField(ctx, s, rendered.Trust.Copies, client.MatchingLabels{clusterv1.ClusterNameLabel: s.key.Name}, field, value)
	}
	if err != nil && !meta.IsNoMatchError(err) {
		return fmt.Errorf("renewing the %s: %w", field, err)
	}
	return nil
}

// setField sets one of the spec in some objects, and reports whether there are any.
func (r *clusterReconciler) setField(ctx context.Context, s *scope, kind schema.GroupVersionKind, labels client.MatchingLabels, field, value string) (bool, error) {
	list := &unstructured.UnstructuredList{}
	list.SetGroupVersionKind(kind.GroupVersion().WithKind(kind.Kind + "List"))
	if err := r.client.List(ctx, list, client.InNamespace(s.key.Namespace), labels); err != nil {
		return false, err
	}
	for i := range list.Items {
		object := &list.Items[i]
		if has, _, _ := unstructured.NestedString(object.Object, "spec", field); has == value {
			continue
		}
		patch := client.MergeFrom(object.DeepCopy())
		if err := unstructured.SetNestedField(object.Object, value, "spec", field); err != nil {
			return false, err
		}
		if err := r.client.Patch(ctx, object, patch, client.FieldOwner(fieldOwner)); client.IgnoreNotFound(err) != nil {
			return false, err
		}
	}
	return len(list.Items) > 0, nil
}
