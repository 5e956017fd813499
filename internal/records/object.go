// Package records reads and writes all that a manager knows, as objects of any
// kind. Backups, journals and moves are made of them.
package records

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	v1 "github.com/slipway-k8s/slipway/api/v1"
)

// The kinds that need special care.
var (
	Namespace      = schema.GroupKind{Kind: "Namespace"}
	Secret         = schema.GroupKind{Kind: "Secret"}
	RoleBinding    = schema.GroupKind{Group: "rbac.authorization.k8s.io", Kind: "RoleBinding"}
	Cluster        = schema.GroupKind{Group: clusterv1.GroupVersion.Group, Kind: "Cluster"}
	Machine        = schema.GroupKind{Group: clusterv1.GroupVersion.Group, Kind: "Machine"}
	ManagedCluster = own(v1.KindManagedCluster)
	Revision       = own(v1.KindClusterRevision)
	NodeImage      = own(v1.KindNodeImage)
	Stack          = own(v1.KindStack)
	Schedule       = own(v1.KindBackupSchedule)
)

func own(kind string) schema.GroupKind { return v1.GroupVersion.WithKind(kind).GroupKind() }

// Object is an API object. All but its metadata stays encoded, which takes a tenth of the memory.
type Object struct {
	metav1.TypeMeta
	metav1.ObjectMeta
	Fields map[string]json.RawMessage
}

// Ref identifies an object in any manager, which its UID does not.
type Ref struct {
	schema.GroupKind
	types.NamespacedName
}

func (r Ref) String() string {
	if r.Namespace == "" {
		return r.Kind + " " + r.Name
	}
	return r.Kind + " " + r.NamespacedName.String()
}

// Ref returns the object's.
func (o *Object) Ref() Ref {
	return Ref{o.GroupVersionKind().GroupKind(), types.NamespacedName{Namespace: o.Namespace, Name: o.Name}}
}

// Is reports whether the object is of one of the kinds.
func (o *Object) Is(kinds ...schema.GroupKind) bool {
	return slices.Contains(kinds, o.GroupVersionKind().GroupKind())
}

// Clone returns a copy that can be edited.
func (o *Object) Clone() *Object {
	return &Object{TypeMeta: o.TypeMeta, ObjectMeta: *o.DeepCopy(), Fields: maps.Clone(o.Fields)}
}

// UnmarshalJSON implements json.Unmarshaler.
func (o *Object) UnmarshalJSON(data []byte) error {
	*o = Object{}
	if err := json.Unmarshal(data, &o.Fields); err != nil {
		return err
	}
	var errs []error
	for name, into := range o.header() {
		if raw, ok := o.Fields[name]; ok {
			errs = append(errs, json.Unmarshal(raw, into))
		}
		delete(o.Fields, name)
	}
	return errors.Join(errs...)
}

// MarshalJSON implements json.Marshaler. Equal objects give equal bytes.
func (o *Object) MarshalJSON() ([]byte, error) {
	fields := o.header()
	for name, raw := range o.Fields {
		fields[name] = raw
	}
	return json.Marshal(fields)
}

func (o *Object) header() map[string]any {
	return map[string]any{"apiVersion": &o.APIVersion, "kind": &o.Kind, "metadata": &o.ObjectMeta}
}

// As decodes an object into its Go type.
func As[T any](o *Object) (*T, error) {
	typed := new(T)
	data, err := o.MarshalJSON()
	if err == nil {
		err = json.Unmarshal(data, typed)
	}
	if err != nil {
		return nil, fmt.Errorf("reading %s: %w", o.Ref(), err)
	}
	return typed, nil
}

// Set replaces one of the object's top-level fields.
func (o *Object) Set(field string, value any) (err error) {
	o.Fields[field], err = json.Marshal(value)
	return err
}

// Find returns the first object of a kind, or nil.
func Find(objects []*Object, kind schema.GroupKind) *Object {
	if i := slices.IndexFunc(objects, func(o *Object) bool { return o.Is(kind) }); i >= 0 {
		return objects[i]
	}
	return nil
}

// Where returns the objects that pass a test.
func Where(objects []*Object, holds func(*Object) bool) []*Object {
	return slices.DeleteFunc(slices.Clone(objects), func(o *Object) bool { return !holds(o) })
}
