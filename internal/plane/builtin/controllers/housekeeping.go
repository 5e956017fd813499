package controllers

import (
	"context"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/discovery/cached/memory"
	"k8s.io/client-go/informers"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/metadata/metadatainformer"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/restmapper"
	"k8s.io/kubernetes/pkg/controller/clusterroleaggregation"
	"k8s.io/kubernetes/pkg/controller/garbagecollector"
	"k8s.io/kubernetes/pkg/controller/namespace"
	"sigs.k8s.io/controller-runtime/pkg/cache"
)

const (
	discoveryPeriod     = 30 * time.Second
	namespaceResync     = 5 * time.Minute
	housekeepingWorkers = 5
)

// housekeeping runs three controllers of kube-controller-manager. The garbage
// collector and the namespace controller make deletion work, and Cluster API's
// own release has its rights through an aggregated role.
type housekeeping struct{ api *rest.Config }

// Start implements manager.Runnable.
func (h housekeeping) Start(ctx context.Context) error {
	api := rest.CopyConfig(h.api)
	// Both list every resource, deprecated or not.
	api.WarningHandler = rest.NoWarnings{}
	typed, err := kubernetes.NewForConfig(api)
	if err != nil {
		return err
	}
	untyped, err := metadata.NewForConfig(api)
	if err != nil {
		return err
	}
	// The collector resets its mapper from this client's answers, so the two must not share a cache.
	resources, err := discovery.NewDiscoveryClientForConfig(api)
	if err != nil {
		return err
	}

	started := make(chan struct{})
	close(started)
	collector, err := garbagecollector.NewGarbageCollector(ctx, typed, untyped,
		restmapper.NewDeferredDiscoveryRESTMapper(memory.NewMemCacheClient(typed.Discovery())),
		garbagecollector.DefaultIgnoredResources(),
		metadataInformers{metadatainformer.NewSharedInformerFactoryWithOptions(untyped, 0, metadatainformer.WithTransform(cache.TransformStripManagedFields()))},
		started)
	if err != nil {
		return err
	}
	typedInformers := informers.NewSharedInformerFactory(typed, 0)
	namespaces := namespace.NewNamespaceController(ctx, typed, untyped, resources.ServerPreferredNamespacedResources,
		typedInformers.Core().V1().Namespaces(), namespaceResync, corev1.FinalizerKubernetes)
	roles := clusterroleaggregation.NewClusterRoleAggregation(typedInformers.Rbac().V1().ClusterRoles(), typed.RbacV1())
	typedInformers.Start(ctx.Done())

	var running sync.WaitGroup
	running.Go(func() { collector.Run(ctx, housekeepingWorkers, discoveryPeriod) })
	running.Go(func() { collector.Sync(ctx, resources, discoveryPeriod) })
	running.Go(func() { namespaces.Run(ctx, housekeepingWorkers) })
	running.Go(func() { roles.Run(ctx, 1) })
	running.Wait()
	return nil
}

// metadataInformers gives the collector only metadata, even of built-in kinds,
// so that it holds no copy of any Secret.
type metadataInformers struct {
	metadatainformer.SharedInformerFactory
}

func (m metadataInformers) ForResource(resource schema.GroupVersionResource) (informers.GenericInformer, error) {
	return m.SharedInformerFactory.ForResource(resource), nil
}
