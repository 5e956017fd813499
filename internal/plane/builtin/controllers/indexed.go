package controllers

import (
	"context"
	"reflect"
	"strings"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/apiutil"

	v1 "github.com/slipway-k8s/slipway/api/v1"
)

// indexed is a cache that finds one cluster's objects by an index of their labels.
// A plain one looks through the whole namespace, so a fleet's cost grows with its square.
type indexed struct {
	cache.Cache
	scheme *runtime.Scheme

	mu      sync.Mutex
	indexes map[labelIndex]bool
}

type labelIndex struct {
	// list tells the two informers of a kind apart: the typed and the unstructured.
	list  reflect.Type
	kind  schema.GroupVersionKind
	label string
}

func newIndexedCache(config *rest.Config, options cache.Options) (cache.Cache, error) {
	inner, err := cache.New(config, options)
	return &indexed{Cache: inner, scheme: options.Scheme, indexes: map[labelIndex]bool{}}, err
}

// List implements client.Reader.
func (c *indexed) List(ctx context.Context, list client.ObjectList, options ...client.ListOption) error {
	asked := new(client.ListOptions).ApplyOptions(options)
	if asked.LabelSelector == nil || asked.FieldSelector != nil {
		return c.Cache.List(ctx, list, asked)
	}
	for _, label := range []string{v1.LabelClusterID, clusterv1.ClusterNameLabel} {
		if value, exact := asked.LabelSelector.RequiresExactMatch(label); exact && c.index(ctx, list, label) {
			return c.Cache.List(ctx, list, asked, client.MatchingFields{"label:" + label: value})
		}
	}
	return c.Cache.List(ctx, list, asked)
}

// index adds one at its first use, and reports whether it is there.
func (c *indexed) index(ctx context.Context, list client.ObjectList, label string) bool {
	kind, err := apiutil.GVKForObject(list, c.scheme)
	if err != nil {
		return false
	}
	kind.Kind = strings.TrimSuffix(kind.Kind, "List")
	key := labelIndex{reflect.TypeOf(list), kind, label}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.indexes[key] {
		return true
	}
	if example := c.exampleOf(list, kind); example != nil {
		c.indexes[key] = c.IndexField(ctx, example, "label:"+label, func(object client.Object) []string { return []string{object.GetLabels()[label]} }) == nil
	}
	return c.indexes[key]
}

// exampleOf returns nil for a list of mere metadata.
func (c *indexed) exampleOf(list client.ObjectList, kind schema.GroupVersionKind) client.Object {
	switch list.(type) {
	case *metav1.PartialObjectMetadataList:
		return nil
	case *unstructured.UnstructuredList:
		example := &unstructured.Unstructured{}
		example.SetGroupVersionKind(kind)
		return example
	}
	typed, _ := c.scheme.New(kind)
	example, _ := typed.(client.Object)
	return example
}
