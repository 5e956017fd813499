// Package spec reads, defaults and validates the documents that users write.
// It is pure: the CLI, the admission webhook and the controller all call it,
// and get the same answers.
package spec

import (
	"reflect"

	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	v1 "github.com/slipway-k8s/slipway/api/v1"
)

// Object is a Stack, a Site, a NodeImage, a ClusterTemplate or a ManagedCluster.
type Object interface {
	metav1.Object
	runtime.Object
}

// New returns an empty object of a kind, or nil for any other kind.
func New(kind string) Object {
	switch kind {
	case v1.KindStack:
		return &v1.Stack{}
	case v1.KindSite:
		return &v1.Site{}
	case v1.KindNodeImage:
		return &v1.NodeImage{}
	case v1.KindClusterTemplate:
		return &v1.ClusterTemplate{}
	case v1.KindManagedCluster:
		return &v1.ManagedCluster{}
	}
	return nil
}

// Set is a group of documents that are judged together.
type Set struct {
	Stacks    []*v1.Stack
	Sites     []*v1.Site
	Images    []*v1.NodeImage
	Templates []*v1.ClusterTemplate
	Clusters  []*v1.ManagedCluster
}

// Add puts an object in the set.
func (s *Set) Add(object Object) {
	switch object := object.(type) {
	case *v1.Stack:
		s.Stacks = append(s.Stacks, object)
	case *v1.Site:
		s.Sites = append(s.Sites, object)
	case *v1.NodeImage:
		s.Images = append(s.Images, object)
	case *v1.ClusterTemplate:
		s.Templates = append(s.Templates, object)
	case *v1.ManagedCluster:
		s.Clusters = append(s.Clusters, object)
	}
}

// Objects returns the documents, each after those it can refer to.
func (s *Set) Objects() []Object {
	var objects []Object
	for _, stack := range s.Stacks {
		objects = append(objects, stack)
	}
	for _, site := range s.Sites {
		objects = append(objects, site)
	}
	for _, image := range s.Images {
		objects = append(objects, image)
	}
	for _, template := range s.Templates {
		objects = append(objects, template)
	}
	for _, cluster := range s.Clusters {
		objects = append(objects, cluster)
	}
	return objects
}

// Ref names an object in a finding.
func Ref(object Object) v1.ObjectRef {
	ref := v1.ObjectRef{Name: object.GetName()}
	switch object.(type) {
	case *v1.Stack:
		ref.Kind = v1.KindStack
	case *v1.Site:
		ref.Kind = v1.KindSite
	case *v1.NodeImage:
		ref.Kind = v1.KindNodeImage
	case *v1.ClusterTemplate:
		ref.Kind, ref.Namespace = v1.KindClusterTemplate, object.GetNamespace()
	case *v1.ManagedCluster:
		ref.Kind, ref.Namespace = v1.KindManagedCluster, object.GetNamespace()
	}
	return ref
}

// IsNamespaced reports whether a kind belongs to a tenant.
func IsNamespaced(kind string) bool {
	return kind == v1.KindManagedCluster || kind == v1.KindClusterTemplate
}

// SameSpec reports whether two objects of one kind have the same spec.
func SameSpec(a, b Object) bool {
	return equality.Semantic.DeepEqual(specOf(a).Interface(), specOf(b).Interface())
}

// CopySpec gives an object the spec of another of its kind.
func CopySpec(to, from Object) { specOf(to).Set(specOf(from)) }

func specOf(object Object) reflect.Value { return reflect.ValueOf(object).Elem().FieldByName("Spec") }
