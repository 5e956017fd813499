package operate

import (
	"context"
	"maps"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/again"
	"github.com/slipway-k8s/slipway/internal/spec"
)

// FieldOwner is the name under which Slipway writes for a user.
const FieldOwner = client.FieldOwner("slipway")

// Outcome is what storing an object did, in kubectl's words.
type Outcome string

// The outcomes.
const (
	Created    Outcome = "created"
	Configured Outcome = "configured"
	Unchanged  Outcome = "unchanged"
)

// Store makes the stored object's spec exactly that of the given one. Labels
// and annotations that others have added stay.
func (m *Manager) Store(ctx context.Context, object spec.Object) (Outcome, error) {
	ref := spec.Ref(object)
	before := spec.New(ref.Kind)
	err := m.Get(ctx, keyOf(ref), before)
	isNew := apierrors.IsNotFound(err)
	if err != nil && !isNew {
		return "", err
	}

	if cluster, ok := object.(*v1.ManagedCluster); ok {
		cluster.Spec.KeepPause(&before.(*v1.ManagedCluster).Spec)
	}
	// Server-side apply keeps fields that another tool set, such as a group added
	// with "kubectl edit". The plan was for the file, so the spec is set whole, in one write.
	if !isNew {
		err = again.OnConflict(func() error {
			stored := spec.New(ref.Kind)
			if err := m.Get(ctx, keyOf(ref), stored); err != nil || spec.SameSpec(stored, object) {
				return err
			}
			spec.CopySpec(stored, object)
			return m.Update(ctx, stored, FieldOwner)
		})
		if err != nil {
			return "", err
		}
	}
	content, err := runtime.DefaultUnstructuredConverter.ToUnstructured(object)
	if err != nil {
		return "", err
	}
	after := &unstructured.Unstructured{Object: content}
	err = m.Apply(ctx, client.ApplyConfigurationFromUnstructured(after), FieldOwner, client.ForceOwnership)
	switch {
	case isNew:
		return Created, err
	case spec.SameSpec(before, object) && maps.Equal(before.GetLabels(), after.GetLabels()) && maps.Equal(before.GetAnnotations(), after.GetAnnotations()):
		return Unchanged, err
	}
	return Configured, err
}
