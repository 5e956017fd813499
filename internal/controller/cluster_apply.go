package controller

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/slipway-k8s/slipway/internal/render"
)

// renderedAnnotation holds a hash of what was last applied. It shows that a
// field was dropped, which comparing with the live object cannot.
const renderedAnnotation = "slipway.dev/rendered"

// rendered returns the objects of the revision in force.
func (r clusterReconciler) rendered(s *scope) ([]*unstructured.Unstructured, error) {
	provider, _ := r.providers.For(&s.revision.Spec.Site)
	if provider == nil || s.revision.Spec.Renderer > render.Revision {
		return nil, errors.New("a newer Slipway made this cluster; run that version or a later one")
	}
	return render.Cluster(s.key, &s.revision.Spec, provider), nil
}

// apply makes the Cluster API objects match the revision, and removes those
// that it no longer has. It sends nothing for an object that already matches.
func (r clusterReconciler) apply(ctx context.Context, s *scope) error {
	objects, err := r.rendered(s)
	if err != nil {
		return err
	}
	for _, object := range objects {
		live, err := r.own(ctx, object)
		if err != nil {
			return err
		}
		if err := stamp(object); err != nil {
			return err
		}
		if live != nil && matches(live, object) {
			continue
		}
		if err := r.client.Apply(ctx, client.ApplyConfigurationFromUnstructured(object.DeepCopy()), client.FieldOwner(fieldOwner), client.ForceOwnership); err != nil {
			return fmt.Errorf("applying %s %s: %w", object.GetKind(), object.GetName(), err)
		}
	}
	_, err = r.prune(ctx, s, r.client, kindsOf(objects), objects)
	return err
}

func stamp(object *unstructured.Unstructured) error {
	content, err := object.MarshalJSON()
	if err != nil {
		return err
	}
	sum := sha256.Sum256(content)
	object.SetAnnotations(map[string]string{renderedAnnotation: hex.EncodeToString(sum[:8])})
	return nil
}

// matches lets the live object have more than was rendered: defaults, and what providers fill in.
func matches(live, rendered *unstructured.Unstructured) bool {
	return live.GetAnnotations()[renderedAnnotation] == rendered.GetAnnotations()[renderedAnnotation] &&
		equality.Semantic.DeepDerivative(rendered.Object["spec"], live.Object["spec"])
}
