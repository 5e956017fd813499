// Package operate is what a user does to a manager, with the user's own rights:
// looking, planning, changing and obtaining credentials. The commands and the
// console both act through it. It prints nothing and asks nobody.
package operate

import (
	"errors"
	"time"

	authenticationv1 "k8s.io/api/authentication/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/rest"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	simv1 "github.com/slipway-k8s/slipway/api/simulator/v1alpha1"
	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/site"
)

// RequestTimeout bounds each request to the API server.
const RequestTimeout = 30 * time.Second

// Manager is a connection to the API server that holds Slipway's objects.
type Manager struct {
	client.WithWatch
	Config    *rest.Config
	Providers site.Providers
	// Namespace is where names are looked up.
	Namespace string
}

// Connect makes no request: that waits for the first use.
func Connect(config *rest.Config, namespace string, providers site.Providers) (_ *Manager, err error) {
	m := &Manager{Config: rest.CopyConfig(config), Providers: providers, Namespace: namespace}
	// The webhook's warnings are the plan's findings, which the user has been shown.
	m.Config.WarningHandler, m.Config.Timeout, m.Config.QPS = rest.NoWarnings{}, RequestTimeout, -1

	scheme := runtime.NewScheme()
	if err := errors.Join(
		v1.AddToScheme(scheme), clusterv1.AddToScheme(scheme), corev1.AddToScheme(scheme), authenticationv1.AddToScheme(scheme), authorizationv1.AddToScheme(scheme),
	); err != nil {
		return nil, err
	}
	m.WithWatch, err = client.NewWithWatch(m.Config, client.Options{Scheme: scheme, Mapper: knownKinds()})
	return m, err
}

// In returns the same connection for another namespace.
func (m *Manager) In(namespace string) *Manager {
	other := *m
	other.Namespace = namespace
	return &other
}

// knownKinds spares every command a round of discovery.
func knownKinds() meta.RESTMapper {
	mapper := meta.NewDefaultRESTMapper(nil)
	for _, kind := range []string{v1.KindStack, v1.KindSite, v1.KindNodeImage, v1.KindBackupSchedule} {
		mapper.Add(v1.GroupVersion.WithKind(kind), meta.RESTScopeRoot)
	}
	mapper.Add(corev1.SchemeGroupVersion.WithKind("Namespace"), meta.RESTScopeRoot)
	mapper.Add(authenticationv1.SchemeGroupVersion.WithKind("SelfSubjectReview"), meta.RESTScopeRoot)
	mapper.Add(authorizationv1.SchemeGroupVersion.WithKind("SelfSubjectAccessReview"), meta.RESTScopeRoot)
	for _, kind := range []schema.GroupVersionKind{
		v1.GroupVersion.WithKind(v1.KindManagedCluster), v1.GroupVersion.WithKind("ClusterPlan"), v1.GroupVersion.WithKind(v1.KindClusterRevision),
		v1.GroupVersion.WithKind(v1.KindClusterTemplate),
		clusterv1.GroupVersion.WithKind("Cluster"), clusterv1.GroupVersion.WithKind("Machine"), corev1.SchemeGroupVersion.WithKind("Secret"), corev1.SchemeGroupVersion.WithKind("Event"),
	} {
		mapper.Add(kind, meta.RESTScopeNamespace)
	}
	for _, kind := range []string{v1.KindClusterAccess, v1.KindTenantAccess} {
		mapper.Add(v1.GroupVersion.WithKind(kind), meta.RESTScopeNamespace)
	}
	return mapper
}

// IsSimulated reports whether none of the manager's machines is real. Only such a manager has the simulator's kinds.
func (m *Manager) IsSimulated() (bool, error) {
	server, err := discovery.NewDiscoveryClientForConfig(m.Config)
	if err == nil {
		_, err = server.ServerResourcesForGroupVersion(simv1.GroupVersion.String())
	}
	return err == nil, client.IgnoreNotFound(err)
}
