package cli

import (
	"context"
	"maps"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/slipway-k8s/slipway/internal/spec"
)

const fieldOwner = client.FieldOwner("slipway")

// outcome is what storing an object did, in kubectl's words.
type outcome string

const (
	created    outcome = "created"
	configured outcome = "configured"
	unchanged  outcome = "unchanged"
)

// store makes the stored object's spec exactly that of the given one. Labels
// and annotations that others have added stay.
func (m *manager) store(ctx context.Context, object spec.Object) (outcome, error) {
	ref := spec.Ref(object)
	before := spec.New(ref.Kind)
	err := m.Get(ctx, keyOf(ref), before)
	isNew := apierrors.IsNotFound(err)
	if err != nil && !isNew {
		return "", err
	}

	content, err := runtime.DefaultUnstructuredConverter.ToUnstructured(object)
	if err != nil {
		return "", err
	}
	if err := m.Apply(ctx, client.ApplyConfigurationFromUnstructured(&unstructured.Unstructured{Object: content}), fieldOwner, client.ForceOwnership); err != nil {
		return "", err
	}
	// Server-side apply keeps fields that another tool set, such as a group added
	// with "kubectl edit". The plan was for the file, so they have to go.
	var after spec.Object
	err = retry.RetryOnConflict(retry.DefaultRetry, func() error {
		after = spec.New(ref.Kind)
		if err := m.Get(ctx, keyOf(ref), after); err != nil || spec.SameSpec(after, object) {
			return err
		}
		spec.CopySpec(after, object)
		return m.Update(ctx, after, fieldOwner)
	})
	switch {
	case isNew:
		return created, err
	case spec.SameSpec(before, after) && maps.Equal(before.GetLabels(), after.GetLabels()) && maps.Equal(before.GetAnnotations(), after.GetAnnotations()):
		return unchanged, err
	}
	return configured, err
}
