package cli

import (
	"context"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/explain"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/spec"
)

// fetch gets an object. For one that does not exist, it says which do.
func (m *manager) fetch(ctx context.Context, ref v1.ObjectRef) (spec.Object, error) {
	// No such name can exist, and the client's own error would not say so.
	if len(validation.IsDNS1123Subdomain(ref.Name)) > 0 {
		return nil, m.missing(ctx, ref)
	}
	object := spec.New(ref.Kind)
	err := m.Get(ctx, keyOf(ref), object)
	if apierrors.IsNotFound(err) {
		return nil, m.missing(ctx, ref)
	}
	object.GetObjectKind().SetGroupVersionKind(v1.GroupVersion.WithKind(ref.Kind))
	object.SetManagedFields(nil)
	return object, err
}

// missingError is a name that no object has.
type missingError struct{ message string }

func (e missingError) Error() string { return e.message }

func (m *manager) missing(ctx context.Context, ref v1.ObjectRef) error {
	message := fmt.Sprintf("there is no %s %s", ref.Kind, finding.Quote(ref.Name))
	if ref.Namespace != "" {
		message += " in namespace " + finding.Quote(ref.Namespace)
	}
	if known, _ := m.names(ctx, ref.Kind, ref.Namespace); len(known) > 0 {
		message += "; " + finding.Pick(ref.Name, known)
	}
	return missingError{message}
}

func (m *manager) names(ctx context.Context, kind, namespace string) ([]string, error) {
	objects := &metav1.PartialObjectMetadataList{}
	objects.SetGroupVersionKind(v1.GroupVersion.WithKind(kind + "List"))
	err := m.List(ctx, objects, client.InNamespace(namespace))
	names := make([]string, len(objects.Items))
	for i, object := range objects.Items {
		names[i] = object.Name
	}
	return names, err
}

// ref names an object in the manager's namespace, if its kind has one.
func (m *manager) ref(kind, name string) v1.ObjectRef {
	if spec.IsNamespaced(kind) {
		return v1.ObjectRef{Kind: kind, Namespace: m.namespace, Name: name}
	}
	return v1.ObjectRef{Kind: kind, Name: name}
}

func (m *manager) cluster(ctx context.Context, name string) (*v1.ManagedCluster, error) {
	object, err := m.fetch(ctx, m.ref(v1.KindManagedCluster, name))
	cluster, _ := object.(*v1.ManagedCluster)
	return cluster, err
}

func (m *manager) machines(ctx context.Context, cluster *v1.ManagedCluster) ([]explain.Machine, error) {
	var machines clusterv1.MachineList
	err := m.List(ctx, &machines, client.InNamespace(cluster.Namespace), client.MatchingLabels{clusterv1.ClusterNameLabel: cluster.Name})
	return explain.Machines(machines.Items, m.providers.IsDeadEnd), err
}

func keyOf(ref v1.ObjectRef) client.ObjectKey {
	return client.ObjectKey{Namespace: ref.Namespace, Name: ref.Name}
}
