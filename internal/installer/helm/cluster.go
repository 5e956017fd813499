package helm

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"time"

	"helm.sh/helm/v4/pkg/action"
	"helm.sh/helm/v4/pkg/kube"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apiextensions-apiserver/pkg/apihelpers"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/discovery/cached/memory"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/restmapper"
	"k8s.io/client-go/tools/clientcmd"
)

const (
	maxHistory      = 5
	establishWithin = time.Minute
)

// cluster is a connection to one, in the form that Helm takes. It reads no file and no variable.
type cluster struct {
	loader    clientcmd.ClientConfig
	config    *rest.Config
	clients   *kubernetes.Clientset
	discovery discovery.CachedDiscoveryInterface
	mapper    *restmapper.DeferredDiscoveryRESTMapper
	helm      *action.Configuration
}

func (w *work) connect() (*cluster, error) {
	file, err := clientcmd.Load(w.Kubeconfig)
	if err != nil {
		return nil, fmt.Errorf("reading the cluster's kubeconfig: %w", err)
	}
	var overrides clientcmd.ConfigOverrides
	overrides.Context.Namespace = w.Addon.Namespace
	c := &cluster{loader: clientcmd.NewDefaultClientConfig(*file, &overrides), helm: action.NewConfiguration()}
	if c.config, err = c.loader.ClientConfig(); err != nil {
		return nil, err
	}
	c.config.QPS, c.config.WarningHandler = -1, rest.NoWarnings{}
	c.config.Proxy = func(*http.Request) (*url.URL, error) { return nil, nil } //nolint:nilnil // That is how none is said.
	if c.clients, err = kubernetes.NewForConfig(c.config); err != nil {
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

// markAsHelms lets the release have an object that was made ahead of it.
func (w *work) markAsHelms(object metav1.Object, more map[string]string) {
	labels := map[string]string{"app.kubernetes.io/managed-by": "Helm"}
	annotations := map[string]string{"meta.helm.sh/release-name": w.Addon.Name, "meta.helm.sh/release-namespace": w.Addon.Namespace}
	maps.Copy(labels, object.GetLabels())
	maps.Copy(annotations, object.GetAnnotations())
	maps.Copy(annotations, more)
	delete(annotations, "postrenderer.helm.sh/postrender-filename")
	object.SetLabels(labels)
	object.SetAnnotations(annotations)
}

func (w *work) ensureNamespace(ctx context.Context, c *cluster) error {
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: w.Addon.Namespace}}
	w.markAsHelms(namespace, nil)
	if _, err := c.clients.CoreV1().Namespaces().Create(ctx, namespace, metav1.CreateOptions{}); !apierrors.IsAlreadyExists(err) {
		return err
	}
	return nil
}

// define applies CRDs, and waits until their kinds are served.
func (w *work) define(ctx context.Context, c *cluster, definitions objects) error {
	if len(definitions) == 0 {
		return nil
	}
	generic, err := dynamic.NewForConfig(c.config)
	if err != nil {
		return err
	}
	crds := generic.Resource(apiextensionsv1.SchemeGroupVersion.WithResource("customresourcedefinitions"))
	for _, definition := range definitions {
		// Another tool may have made it a part of the release, from which it would now be pruned.
		w.markAsHelms(definition, map[string]string{kube.ResourcePolicyAnno: kube.KeepPolicy})
		definition.SetNamespace("")
		delete(definition.Object, "status")
		if _, err := crds.Apply(ctx, definition.GetName(), definition, metav1.ApplyOptions{FieldManager: fieldManager, Force: true}); err != nil {
			return fmt.Errorf("applying the CRD %s: %w", definition.GetName(), err)
		}
	}
	waiting := slices.Clone(definitions)
	err = wait.PollUntilContextTimeout(ctx, 100*time.Millisecond, establishWithin, true, func(ctx context.Context) (bool, error) {
		for c.mapper.Reset(); len(waiting) > 0; waiting = waiting[1:] {
			var crd apiextensionsv1.CustomResourceDefinition
			live, err := crds.Get(ctx, waiting[0].GetName(), metav1.GetOptions{})
			if err == nil {
				err = runtime.DefaultUnstructuredConverter.FromUnstructured(live.Object, &crd)
			}
			if err != nil || !apihelpers.IsCRDConditionTrue(&crd, apiextensionsv1.Established) {
				return false, err
			}
		}
		return true, nil
	})
	if err != nil {
		return fmt.Errorf("waiting for the CRD %s: %w", waiting[0].GetName(), err)
	}
	return nil
}
