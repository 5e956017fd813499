package store

import (
	"bytes"
	"encoding/json"
	"strconv"

	"go.etcd.io/bbolt"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/uuid"
)

var recordKey = []byte("record")

// Tx is a transaction on one cluster's store.
type Tx struct {
	bucket *bbolt.Bucket
	dirty  bool
}

// Revision is the resource version of the latest change.
func (tx *Tx) Revision() uint64 { return tx.bucket.Sequence() }

// Get returns an object, or Kubernetes' NotFound error.
func (tx *Tx) Get(kind Kind, namespace, name string) (Object, error) {
	data := tx.bucket.Get(objectKey(kind, namespace, name))
	if data == nil {
		return nil, apierrors.NewNotFound(kind.GroupResource(), name)
	}
	return decode(kind, data)
}

// List returns a namespace's objects in order. An empty namespace means all.
func (tx *Tx) List(kind Kind, namespace string) ([]Object, error) {
	prefix := objectKey(kind, namespace, "")
	if namespace == "" {
		prefix = prefix[:len(prefix)-1]
	}
	objects := []Object{}
	cursor := tx.bucket.Cursor()
	for key, data := cursor.Seek(prefix); bytes.HasPrefix(key, prefix); key, data = cursor.Next() {
		object, err := decode(kind, data)
		if err != nil {
			return nil, err
		}
		objects = append(objects, object)
	}
	return objects, nil
}

// Put stores an object, and fills in the metadata that a server owns. An object
// that is the same as the stored one keeps its resource version.
func (tx *Tx) Put(object Object) error {
	kind, err := kindOf(object)
	if err != nil {
		return err
	}
	object.GetObjectKind().SetGroupVersionKind(kind.GroupVersionKind)
	if object.GetUID() == "" {
		object.SetUID(uuid.NewUUID())
		object.SetCreationTimestamp(metav1.Now())
		object.SetGeneration(1)
	}
	key := objectKey(kind, object.GetNamespace(), object.GetName())
	before := tx.bucket.Get(key)
	if after, err := json.Marshal(object); err != nil || bytes.Equal(before, after) {
		return err
	}
	object.SetResourceVersion(strconv.FormatUint(tx.Revision()+1, 10))
	after, err := json.Marshal(object)
	if err != nil {
		return err
	}
	if err := tx.remember(entry{Resource: kind.Resource, Before: before, After: after}); err != nil {
		return err
	}
	return tx.bucket.Put(key, after)
}

// Remove removes an object if it is there, whatever its finalizers.
func (tx *Tx) Remove(kind Kind, namespace, name string) error {
	key := objectKey(kind, namespace, name)
	before := tx.bucket.Get(key)
	if before == nil {
		return nil
	}
	if err := tx.remember(entry{Resource: kind.Resource, Before: before}); err != nil {
		return err
	}
	return tx.bucket.Delete(key)
}

// Record reads what the store's owner keeps beside the objects.
func (tx *Tx) Record(into any) error { return json.Unmarshal(tx.bucket.Get(recordKey), into) }

// SetRecord replaces that record.
func (tx *Tx) SetRecord(record any) error {
	data, err := json.Marshal(record)
	if err != nil || bytes.Equal(data, tx.bucket.Get(recordKey)) {
		return err
	}
	tx.dirty = true
	return tx.bucket.Put(recordKey, data)
}

func objectKey(kind Kind, namespace, name string) []byte {
	return []byte("objects/" + kind.Resource + "/" + namespace + "/" + name)
}

func decode(kind Kind, data []byte) (Object, error) {
	object := kind.New()
	return object, json.Unmarshal(data, object)
}
