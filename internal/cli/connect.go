package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/plane"
	"github.com/slipway-k8s/slipway/internal/site"
)

const requestTimeout = 30 * time.Second

// manager is a connection to the API server that holds Slipway's objects.
type manager struct {
	client.Client
	config    *rest.Config
	providers site.Providers
	// namespace is that of -n, or else of the context.
	namespace string
}

// connect makes no request: that waits for the first use.
func (a *app) connect() (*manager, error) {
	if a.namespace != "" && len(validation.IsDNS1123Label(a.namespace)) > 0 {
		return nil, refuse("-n %s is not a legal name; use at most 63 lower-case letters, digits and dashes", finding.Quote(a.namespace))
	}
	rules, err := a.loadingRules()
	if err != nil {
		return nil, err
	}
	kubeconfig, err := rules.Load()
	if err != nil {
		return nil, refuse("cannot read the kubeconfig: %v", err)
	}
	return a.connectBy(kubeconfig)
}

// connectAt is for a command that talks to two managers, and so takes neither from its flags.
func (a *app) connectAt(path string) (*manager, error) {
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return a.connectWith(content)
}

func (a *app) connectWith(content []byte) (*manager, error) {
	kubeconfig, err := clientcmd.Load(content)
	if err != nil {
		return nil, refuse("cannot read the kubeconfig: %v", err)
	}
	// Either may be the one that does not answer, and the error names it.
	defer func() { a.server = "" }()
	return a.connectBy(kubeconfig)
}

func (a *app) connectBy(kubeconfig *clientcmdapi.Config) (_ *manager, err error) {
	// Unlike the usual loader, this one never falls back to localhost or to a pod's own cluster.
	loader := clientcmd.NewNonInteractiveClientConfig(*kubeconfig, a.context, &clientcmd.ConfigOverrides{Context: clientcmdapi.Context{Namespace: a.namespace}}, nil)
	m := &manager{providers: a.providers}
	if m.config, err = loader.ClientConfig(); err != nil {
		return nil, refuse("cannot use the kubeconfig: %v", err)
	}
	if m.namespace, _, err = loader.Namespace(); err != nil {
		return nil, refuse("cannot use the kubeconfig: %v", err)
	}
	// The webhook's warnings are the plan's findings, which apply has shown.
	m.config.WarningHandler, m.config.Timeout, m.config.QPS = rest.NoWarnings{}, requestTimeout, -1
	a.server = m.config.Host

	scheme := runtime.NewScheme()
	if err := errors.Join(v1.AddToScheme(scheme), clusterv1.AddToScheme(scheme), corev1.AddToScheme(scheme)); err != nil {
		return nil, err
	}
	m.Client, err = client.New(m.config, client.Options{Scheme: scheme, Mapper: knownKinds()})
	return m, err
}

// loadingRules prefers the plane to $KUBECONFIG, which tends to point at a
// cluster that the plane made. Naming a context asks for kubectl's files too.
func (a *app) loadingRules() (*clientcmd.ClientConfigLoadingRules, error) {
	if a.kubeconfig != "" {
		return &clientcmd.ClientConfigLoadingRules{ExplicitPath: a.kubeconfig}, nil
	}
	home, err := plane.FindHome(a.Getenv)
	if err != nil {
		return nil, err
	}
	kubectls := filepath.SplitList(a.Getenv(clientcmd.RecommendedConfigPathEnvVar))
	_, err = os.Stat(home.Kubeconfig())
	switch {
	case a.context != "":
		if len(kubectls) == 0 {
			kubectls = []string{filepath.Join(a.Getenv("HOME"), clientcmd.RecommendedHomeDir, clientcmd.RecommendedFileName)}
		}
		return &clientcmd.ClientConfigLoadingRules{Precedence: append(kubectls, home.Kubeconfig())}, nil
	case home.HasMoved():
		return &clientcmd.ClientConfigLoadingRules{ExplicitPath: home.MovedTo()}, nil
	case err == nil && !home.InUse():
		// In a copy of a plane's folder, the kubeconfig leads to the original.
		return nil, fmt.Errorf("the plane in %s is not running; start it with \"slipway up --detach\"", home)
	case err == nil:
		return &clientcmd.ClientConfigLoadingRules{ExplicitPath: home.Kubeconfig()}, nil
	case !errors.Is(err, fs.ErrNotExist):
		return nil, fmt.Errorf("%w; run as the user who owns the plane", err)
	case len(kubectls) > 0:
		return &clientcmd.ClientConfigLoadingRules{Precedence: kubectls}, nil
	}
	return nil, fmt.Errorf("there is no plane in %s; start one with \"slipway up --detach\", or name a manager with --kubeconfig", home)
}

// knownKinds spares every command a round of discovery.
func knownKinds() meta.RESTMapper {
	mapper := meta.NewDefaultRESTMapper(nil)
	for _, kind := range []string{v1.KindStack, v1.KindSite, v1.KindNodeImage, v1.KindBackupSchedule} {
		mapper.Add(v1.GroupVersion.WithKind(kind), meta.RESTScopeRoot)
	}
	mapper.Add(corev1.SchemeGroupVersion.WithKind("Namespace"), meta.RESTScopeRoot)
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
