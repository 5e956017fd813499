package backup

import (
	"bytes"
	"context"
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/records"
)

// writer creates objects, each under the new UIDs of the owners that it has created before.
type writer struct {
	api *records.API

	mutex  sync.Mutex
	stored records.Index
}

// create returns the stored object if there was one already, and it differs.
func (w *writer) create(ctx context.Context, saved *records.Object) (differing *records.Object, _ error) {
	o := w.withNewOwners(saved)
	writers := o.ManagedFields
	o.UID, o.CreationTimestamp, o.DeletionTimestamp, o.DeletionGracePeriodSeconds, o.ManagedFields = "", metav1.Time{}, nil, nil, nil
	stored, err := w.api.Create(ctx, o)
	if apierrors.IsAlreadyExists(err) {
		if stored, err = w.api.Get(ctx, o); err == nil && !hasFields(stored, o) {
			differing = stored
		}
	}
	if err != nil {
		return nil, err
	}
	// Server-side apply removes a field only for the writer that set it.
	if len(writers) > 0 && isAsRestored(stored) {
		if err := w.api.PatchMetadata(ctx, o, map[string]any{"managedFields": writers}); err != nil {
			return nil, err
		}
	}
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if w.stored == nil {
		w.stored = records.Index{}
	}
	w.stored[o.Ref()] = &records.Object{ObjectMeta: metav1.ObjectMeta{UID: stored.UID}}
	return differing, nil
}

// withNewOwners drops an owner that was not restored, since the garbage collector would take it for deleted.
func (w *writer) withNewOwners(saved *records.Object) *records.Object {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	o := saved.Clone()
	o.OwnerReferences = nil
	for _, reference := range saved.OwnerReferences {
		if owner := w.stored.Owner(o, reference); owner != nil {
			replaceUID(o.ManagedFields, reference.UID, owner.UID)
			reference.UID = owner.UID
			o.OwnerReferences = append(o.OwnerReferences, reference)
		}
	}
	return o
}

func replaceUID(writers []metav1.ManagedFieldsEntry, old, next types.UID) {
	for _, writer := range writers {
		if writer.FieldsV1 != nil && old != "" {
			writer.FieldsV1.SetRawBytes(bytes.ReplaceAll(writer.FieldsV1.GetRawBytes(), []byte(old), []byte(next)))
		}
	}
}

// isAsRestored holds until an object has been given back to its writers.
func isAsRestored(o *records.Object) bool {
	return slices.ContainsFunc(o.ManagedFields, func(entry metav1.ManagedFieldsEntry) bool { return entry.Manager == v1.RestoreFieldManager })
}

func hasFields(stored, wanted *records.Object) bool {
	fields := maps.Clone(stored.Fields)
	delete(fields, "status")
	return maps.EqualFunc(fields, wanted.Fields, func(a, b json.RawMessage) bool {
		var first, second any
		return json.Unmarshal(a, &first) == nil && json.Unmarshal(b, &second) == nil && reflect.DeepEqual(first, second)
	})
}
