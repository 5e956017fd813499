package kubeapi

import (
	"errors"
	"net/http"
	"reflect"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/validate/content"
	"k8s.io/apimachinery/pkg/api/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/apiserver/pkg/storage/names"

	"github.com/slipway-k8s/slipway/internal/simulator/store"
)

var (
	errDryRun   = errors.New("dry run")
	errModified = errors.New("the object has been modified; please apply your changes to the latest version and try again")
)

// transact keeps a change unless it fails or is a dry run.
func (c call) transact(dryRun bool, change func(*store.Tx) error) error {
	err := c.Store.Update(func(tx *store.Tx) error {
		err := change(tx)
		if err == nil && (dryRun || c.request.URL.Query().Has("dryRun")) {
			return errDryRun
		}
		return err
	})
	if errors.Is(err, errDryRun) {
		return nil
	}
	return err
}

// create keeps the status that it is given, since no controller would write one.
func (c call) create() error {
	object := c.kind.New()
	if err := c.decodeBody(object); err != nil {
		return err
	}
	if object.GetName() == "" && object.GetGenerateName() != "" {
		object.SetName(names.SimpleNameGenerator.GenerateName(object.GetGenerateName()))
	}
	object.SetUID("")
	object.SetDeletionTimestamp(nil)
	if err := c.prepare(object); err != nil {
		return err
	}
	err := c.transact(false, func(tx *store.Tx) error {
		if c.kind.Namespaced {
			if _, err := tx.Get(store.Namespaces, "", c.Namespace); err != nil {
				return err
			}
		}
		if _, err := tx.Get(c.kind, c.Namespace, object.GetName()); err == nil {
			return apierrors.NewAlreadyExists(c.kind.GroupResource(), object.GetName())
		}
		return tx.Put(object)
	})
	if err == nil {
		writeJSON(c.writer, http.StatusCreated, c.present(object))
	}
	return err
}

func (c call) update() error {
	object := c.kind.New()
	if err := c.decodeBody(object); err != nil {
		return err
	}
	return c.replace(func(store.Object) (store.Object, error) { return object, nil })
}

// replace stores what next makes of the object that the path names.
func (c call) replace(next func(old store.Object) (store.Object, error)) error {
	var object store.Object
	err := c.transact(false, func(tx *store.Tx) error {
		old, err := tx.Get(c.kind, c.Namespace, c.Name)
		if err != nil {
			return err
		}
		if object, err = next(old); err != nil {
			return err
		}
		if object.GetName() != c.Name {
			return apierrors.NewBadRequest("the name of the object does not match the name on the URL")
		}
		if err := c.prepare(object); err != nil {
			return err
		}
		if version, uid := object.GetResourceVersion(), object.GetUID(); version != "" && version != old.GetResourceVersion() || uid != "" && uid != old.GetUID() {
			return apierrors.NewConflict(c.kind.GroupResource(), c.Name, errModified)
		}
		object = c.merge(old, object)
		if object.GetDeletionTimestamp() != nil && len(object.GetFinalizers()) == 0 {
			return remove(tx, c.kind, object)
		}
		return tx.Put(object)
	})
	if err == nil {
		writeJSON(c.writer, http.StatusOK, c.present(object))
	}
	return err
}

// merge takes from the client's object only what this path lets it change.
func (c call) merge(old, object store.Object) store.Object {
	if c.Subresource == "status" {
		part(old, "Status").Set(part(object, "Status"))
		return old
	}
	if hasStatus(c.kind) {
		part(object, "Status").Set(part(old, "Status"))
	}
	object.SetUID(old.GetUID())
	object.SetResourceVersion(old.GetResourceVersion())
	object.SetCreationTimestamp(old.GetCreationTimestamp())
	object.SetDeletionTimestamp(old.GetDeletionTimestamp())
	object.SetGeneration(old.GetGeneration())
	if spec := part(object, "Spec"); spec.IsValid() && !equality.Semantic.DeepEqual(spec.Interface(), part(old, "Spec").Interface()) {
		object.SetGeneration(old.GetGeneration() + 1)
	}
	return object
}

// prepare checks an object's metadata, and turns what is only input into what is stored.
func (c call) prepare(object store.Object) error {
	if c.kind.Namespaced && object.GetNamespace() != "" && object.GetNamespace() != c.Namespace {
		return apierrors.NewBadRequest("the namespace of the provided object does not match the namespace sent on the request")
	}
	object.SetNamespace(c.Namespace)
	validName := validation.NameIsDNSSubdomain
	if c.kind.Group == store.ClusterRoleBindings.Group {
		validName = func(name string, _ bool) []string { return content.IsPathSegmentName(name) }
	}
	if mistakes := validation.ValidateObjectMetaAccessor(object, c.kind.Namespaced, validName, field.NewPath("metadata")); len(mistakes) > 0 {
		return apierrors.NewInvalid(c.kind.GroupKind(), object.GetName(), mistakes)
	}
	if secret, ok := object.(*corev1.Secret); ok && len(secret.StringData) > 0 {
		if secret.Data == nil {
			secret.Data = map[string][]byte{}
		}
		for key, value := range secret.StringData {
			secret.Data[key] = []byte(value)
		}
		secret.StringData = nil
	}
	return nil
}

// part returns an object's Spec or Status, which no interface gives.
func part(object store.Object, name string) reflect.Value {
	return reflect.ValueOf(object).Elem().FieldByName(name)
}

func hasStatus(kind store.Kind) bool { return part(kind.New(), "Status").IsValid() }
