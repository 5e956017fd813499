package helm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"time"

	"helm.sh/helm/v4/pkg/action"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/discovery/cached/memory"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/restmapper"
	"k8s.io/client-go/tools/clientcmd"
)

const (
	maxHistory = 5
	pollEvery  = 100 * time.Millisecond
)

// cluster is a connection to one, in the form that Helm takes. It reads no file and no variable.
type cluster struct {
	namespace string
	loader    clientcmd.ClientConfig
	config    *rest.Config
	clients   *kubernetes.Clientset
	objects   *dynamic.DynamicClient
	discovery discovery.CachedDiscoveryInterface
	mapper    *restmapper.DeferredDiscoveryRESTMapper
	helm      *action.Configuration
}

func (w *work) connect() (*cluster, error) {
	file, err := clientcmd.Load(w.Kubeconfig)
	if err != nil {
		return nil, errors.New("the cluster's kubeconfig cannot be read")
	}
	var overrides clientcmd.ConfigOverrides
	overrides.Context.Namespace = w.Addon.Namespace
	c := &cluster{namespace: w.Addon.Namespace, loader: clientcmd.NewDefaultClientConfig(*file, &overrides), helm: action.NewConfiguration()}
	if c.config, err = c.loader.ClientConfig(); err != nil {
		return nil, err
	}
	c.config.QPS, c.config.WarningHandler = -1, rest.NoWarnings{}
	c.config.Proxy = func(*http.Request) (*url.URL, error) { return nil, nil } //nolint:nilnil // That is how none is said.
	if c.clients, err = kubernetes.NewForConfig(c.config); err != nil {
		return nil, err
	}
	if c.objects, err = dynamic.NewForConfig(c.config); err != nil {
		return nil, err
	}
	c.discovery = memory.NewMemCacheClient(c.clients.Discovery())
	c.mapper = restmapper.NewDeferredDiscoveryRESTMapper(c.discovery)
	if err := c.helm.Init(c, w.Addon.Namespace, "secret"); err != nil {
		return nil, err
	}
	c.helm.Releases.MaxHistory = maxHistory
	return c, nil
}

func (c *cluster) ToRESTConfig() (*rest.Config, error) { return rest.CopyConfig(c.config), nil }

func (c *cluster) ToDiscoveryClient() (discovery.CachedDiscoveryInterface, error) {
	return c.discovery, nil
}

func (c *cluster) ToRESTMapper() (meta.RESTMapper, error) { return c.mapper, nil }

func (c *cluster) ToRawKubeConfigLoader() clientcmd.ClientConfig { return c.loader }

// clientFor fails with a meta.NoKindMatchError if the cluster does not serve the object's kind in that version.
func (c *cluster) clientFor(object *unstructured.Unstructured) (dynamic.ResourceInterface, error) {
	kind := object.GroupVersionKind()
	mapping, err := c.mapper.RESTMapping(kind.GroupKind(), kind.Version)
	if err != nil {
		return nil, err
	}
	if mapping.Scope.Name() == meta.RESTScopeNameRoot {
		return c.objects.Resource(mapping.Resource), nil
	}
	return c.objects.Resource(mapping.Resource).Namespace(cmp.Or(object.GetNamespace(), c.namespace)), nil
}

// find returns an object as the cluster has it, or nil.
func (c *cluster) find(ctx context.Context, object *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	var live *unstructured.Unstructured
	client, err := c.clientFor(object)
	if err == nil {
		live, err = client.Get(ctx, object.GetName(), metav1.GetOptions{})
	}
	if meta.IsNoMatchError(err) || apierrors.IsNotFound(err) {
		return nil, nil //nolint:nilnil // To be absent is no failure.
	}
	return live, err
}

// remove deletes the very object that find returned.
func (c *cluster) remove(ctx context.Context, live *unstructured.Unstructured) error {
	client, err := c.clientFor(live)
	if err == nil {
		err = client.Delete(ctx, live.GetName(), metav1.DeleteOptions{
			PropagationPolicy: new(metav1.DeletePropagationBackground), Preconditions: metav1.NewUIDPreconditions(string(live.GetUID())),
		})
	}
	if err != nil && !apierrors.IsNotFound(err) {
		return fmt.Errorf("deleting %s: %w", describe(live), err)
	}
	return nil
}
