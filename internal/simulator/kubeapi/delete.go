package kubeapi

import (
	"net/http"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/slipway-k8s/slipway/internal/simulator/store"
)

func (c call) delete() error {
	var options metav1.DeleteOptions
	data, err := c.body()
	if err == nil && len(data) > 0 {
		err = decode(data, &options)
	}
	if err != nil {
		return err
	}
	var object store.Object
	err = c.transact(len(options.DryRun) > 0, func(tx *store.Tx) (err error) {
		if object, err = c.doomed(tx, options); err != nil {
			return err
		}
		return discard(tx, c.kind, object)
	})
	if err == nil {
		writeJSON(c.writer, http.StatusOK, c.present(object))
	}
	return err
}

// doomed returns the object that the path names, if it meets the preconditions.
func (c call) doomed(tx *store.Tx, options metav1.DeleteOptions) (store.Object, error) {
	object, err := tx.Get(c.kind, c.Namespace, c.Name)
	if err != nil {
		return nil, err
	}
	wanted, uid, version := ptr.Deref(options.Preconditions, metav1.Preconditions{}), object.GetUID(), object.GetResourceVersion()
	if ptr.Deref(wanted.UID, uid) != uid || ptr.Deref(wanted.ResourceVersion, version) != version {
		return nil, apierrors.NewConflict(c.kind.GroupResource(), c.Name, errModified)
	}
	return object, nil
}

// discard removes an object, or marks it if finalizers hold it.
func discard(tx *store.Tx, kind store.Kind, object store.Object) error {
	if len(object.GetFinalizers()) == 0 {
		return remove(tx, kind, object)
	}
	if object.GetDeletionTimestamp() == nil {
		object.SetDeletionTimestamp(new(metav1.Now()))
	}
	return tx.Put(object)
}

// remove also does what a controller manager would: a namespace takes its
// contents along, and a node its pods.
func remove(tx *store.Tx, kind store.Kind, object store.Object) error {
	name := object.GetName()
	switch kind {
	case store.Nodes:
		if err := discardAll(tx, store.Pods, "", func(pod store.Object) bool { return pod.(*corev1.Pod).Spec.NodeName == name }); err != nil {
			return err
		}
	case store.Namespaces:
		for _, content := range store.Kinds {
			if err := discardAll(tx, content, name, func(store.Object) bool { return true }); err != nil {
				return err
			}
		}
	}
	return tx.Remove(kind, object.GetNamespace(), name)
}

func discardAll(tx *store.Tx, kind store.Kind, namespace string, selects func(store.Object) bool) error {
	objects, err := tx.List(kind, namespace)
	if err != nil {
		return err
	}
	for _, object := range objects {
		if !selects(object) {
			continue
		}
		if err := discard(tx, kind, object); err != nil {
			return err
		}
	}
	return nil
}
