package operate

import (
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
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

// Fetch gets an object. For one that does not exist, it says which do.
func (m *Manager) Fetch(ctx context.Context, ref v1.ObjectRef) (spec.Object, error) {
	// No such name can exist, and the client's own error would not say so.
	if len(validation.IsDNS1123Subdomain(ref.Name)) > 0 {
		return nil, m.Missing(ctx, ref)
	}
	object := spec.New(ref.Kind)
	err := m.Get(ctx, keyOf(ref), object)
	if apierrors.IsNotFound(err) {
		return nil, m.Missing(ctx, ref)
	}
	object.GetObjectKind().SetGroupVersionKind(v1.GroupVersion.WithKind(ref.Kind))
	object.SetManagedFields(nil)
	return object, err
}

// MissingError is a name that no object has.
type MissingError struct{ message string }

func (e MissingError) Error() string { return e.message }

// Missing returns the error for an object that does not exist.
func (m *Manager) Missing(ctx context.Context, ref v1.ObjectRef) error {
	message := fmt.Sprintf("there is no %s %s", ref.Kind, finding.Quote(ref.Name))
	if ref.Namespace != "" {
		message += " in namespace " + finding.Quote(ref.Namespace)
	}
	if known, _ := m.Names(ctx, ref.Kind, ref.Namespace); len(known) > 0 {
		message += "; " + finding.Pick(ref.Name, known)
	}
	return MissingError{message}
}

// Names lists the objects of a kind.
func (m *Manager) Names(ctx context.Context, kind, namespace string) ([]string, error) {
	objects := &metav1.PartialObjectMetadataList{}
	objects.SetGroupVersionKind(v1.GroupVersion.WithKind(kind + "List"))
	err := m.List(ctx, objects, client.InNamespace(namespace))
	names := make([]string, len(objects.Items))
	for i, object := range objects.Items {
		names[i] = object.Name
	}
	return names, err
}

// Ref names an object in the manager's namespace, if its kind has one.
func (m *Manager) Ref(kind, name string) v1.ObjectRef {
	if spec.IsNamespaced(kind) {
		return v1.ObjectRef{Kind: kind, Namespace: m.Namespace, Name: name}
	}
	return v1.ObjectRef{Kind: kind, Name: name}
}

// Cluster fetches a ManagedCluster.
func (m *Manager) Cluster(ctx context.Context, name string) (*v1.ManagedCluster, error) {
	object, err := m.Fetch(ctx, m.Ref(v1.KindManagedCluster, name))
	cluster, _ := object.(*v1.ManagedCluster)
	return cluster, err
}

// Machines explains a cluster's machines.
func (m *Manager) Machines(ctx context.Context, cluster *v1.ManagedCluster) ([]explain.Machine, error) {
	var machines clusterv1.MachineList
	err := m.List(ctx, &machines, client.InNamespace(cluster.Namespace), client.MatchingLabels{clusterv1.ClusterNameLabel: cluster.Name})
	return explain.Machines(machines.Items, m.Providers.IsDeadEnd), err
}

// Events lists a cluster's events, oldest first.
func (m *Manager) Events(ctx context.Context, cluster *v1.ManagedCluster) ([]corev1.Event, error) {
	var events corev1.EventList
	err := m.List(ctx, &events, client.InNamespace(cluster.Namespace), client.MatchingFields{"involvedObject.uid": string(cluster.UID)})
	slices.SortFunc(events.Items, func(x, y corev1.Event) int { return x.EventTime.Compare(y.EventTime.Time) })
	return events.Items, err
}

func keyOf(ref v1.ObjectRef) client.ObjectKey {
	return client.ObjectKey{Namespace: ref.Namespace, Name: ref.Name}
}
