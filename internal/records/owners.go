package records

import (
	"cmp"
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
)

// Index finds objects by their names.
type Index map[Ref]*Object

// IndexOf indexes objects.
func IndexOf(objects []*Object) Index {
	index := make(Index, len(objects))
	for _, object := range objects {
		index[object.Ref()] = object
	}
	return index
}

// Owner returns the object that one of another's references names, or nil.
func (in Index) Owner(of *Object, reference metav1.OwnerReference) *Object {
	kind := schema.FromAPIVersionAndKind(reference.APIVersion, reference.Kind).GroupKind()
	return cmp.Or(in[Ref{kind, types.NamespacedName{Namespace: of.Namespace, Name: reference.Name}}], in[Ref{kind, types.NamespacedName{Name: reference.Name}}])
}

// OwnersFirst orders objects so that each follows its owners, and otherwise keeps their order.
func OwnersFirst(objects []*Object) (ordered []*Object) {
	index, seen := IndexOf(objects), map[*Object]bool{}
	var visit func(*Object)
	visit = func(object *Object) {
		if object == nil || seen[object] {
			return
		}
		seen[object] = true
		for _, reference := range object.OwnerReferences {
			visit(index.Owner(object, reference))
		}
		ordered = append(ordered, object)
	}
	for _, object := range objects {
		visit(object)
	}
	return ordered
}

// Fleet is a manager's records, sorted by what they are about.
type Fleet struct {
	Clusters map[types.NamespacedName][]*Object
	// Shared holds what belongs to no one cluster.
	Shared []*Object
}

// Sort gives each cluster the objects that bear its name, and those that only its objects own.
func Sort(objects []*Object) Fleet {
	objects = OwnersFirst(objects)
	fleet, index, clusterOf := Fleet{Clusters: map[types.NamespacedName][]*Object{}}, IndexOf(objects), map[*Object]string{}
	for _, object := range objects {
		name := object.Labels[clusterv1.ClusterNameLabel]
		if object.Is(ManagedCluster, Revision, Cluster) {
			name = object.Name
		}
		var owners []string
		for _, reference := range object.OwnerReferences {
			owners = append(owners, clusterOf[index.Owner(object, reference)])
		}
		if owners = slices.Compact(owners); name == "" && len(owners) == 1 {
			name = owners[0]
		}
		key := types.NamespacedName{Namespace: object.Namespace, Name: name}
		if index[Ref{ManagedCluster, key}] == nil && index[Ref{Revision, key}] == nil && index[Ref{Cluster, key}] == nil {
			fleet.Shared = append(fleet.Shared, object)
			continue
		}
		clusterOf[object], fleet.Clusters[key] = name, append(fleet.Clusters[key], object)
	}
	return fleet
}

// Keys lists the clusters in order.
func (f Fleet) Keys() []types.NamespacedName {
	return slices.SortedFunc(maps.Keys(f.Clusters), func(a, b types.NamespacedName) int { return cmp.Compare(a.String(), b.String()) })
}

// Objects lists all the records.
func (f Fleet) Objects() []*Object {
	objects := slices.Clone(f.Shared)
	for _, key := range f.Keys() {
		objects = append(objects, f.Clusters[key]...)
	}
	return objects
}
