// Package simulator stands in for every infrastructure provider, at the level
// of Cluster API's contract. It only translates between the manager's objects
// and package workload, which keeps the simulated world.
package simulator

import (
	"context"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/client-go/util/workqueue"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/source"

	simv1 "github.com/slipway-k8s/slipway/api/simulator/v1alpha1"
	"github.com/slipway-k8s/slipway/internal/simulator/workload"
)

const (
	workers          = 8
	minRetry         = 20 * time.Millisecond
	maxRetry         = 5 * time.Second
	reconcileTimeout = time.Minute
)

// Simulator is the one controller for all kinds of infrastructure. Its unit is
// a cluster, so that faults and machines are seen in one order.
type Simulator struct {
	fleet      *workload.Fleet
	client     client.Client
	cache      cache.Cache
	controller controller.Controller
	// watched holds the infrastructure kinds that have been met.
	watched sync.Map
}

// Setup adds the simulator to a manager. Its world is kept in one file.
func Setup(mgr ctrl.Manager, file string) (*Simulator, error) {
	if err := simv1.AddToScheme(mgr.GetScheme()); err != nil {
		return nil, err
	}
	fleet, err := workload.Open(file)
	if err != nil {
		return nil, err
	}
	s := &Simulator{fleet: fleet, client: mgr.GetClient(), cache: mgr.GetCache()}
	s.controller, err = ctrl.NewControllerManagedBy(mgr).Named("simulator").
		For(&clusterv1.Cluster{}, builder.WithPredicates(notOnlyStatus)).
		Watches(&simv1.FaultSet{}, &handler.EnqueueRequestForObject{}, builder.WithPredicates(notOnlyStatus)).
		Watches(&clusterv1.Machine{}, toCluster, builder.WithPredicates(notOnlyStatus)).
		WatchesRawSource(source.Func(s.enqueueStored)).
		WithOptions(controller.Options{
			MaxConcurrentReconciles: workers,
			ReconciliationTimeout:   reconcileTimeout,
			RateLimiter:             workqueue.NewTypedItemExponentialFailureRateLimiter[ctrl.Request](minRetry, maxRetry),
		}).Build(s)
	return s, err
}

// Close stops the simulated API servers, once the manager has stopped.
func (s *Simulator) Close() error { return s.fleet.Close() }

// enqueueStored finds the clusters whose objects went while nothing watched.
func (s *Simulator) enqueueStored(_ context.Context, queue workqueue.TypedRateLimitingInterface[ctrl.Request]) error {
	for _, cluster := range s.fleet.Clusters() {
		queue.Add(ctrl.Request{NamespacedName: cluster.Identity().Key})
	}
	return nil
}

var toCluster = handler.EnqueueRequestsFromMapFunc(func(_ context.Context, object client.Object) []ctrl.Request {
	name := object.GetLabels()[clusterv1.ClusterNameLabel]
	if name == "" {
		return nil
	}
	return []ctrl.Request{{NamespacedName: client.ObjectKey{Namespace: object.GetNamespace(), Name: name}}}
})

var notOnlyStatus = predicate.Funcs{UpdateFunc: func(e event.UpdateEvent) bool {
	before, after := e.ObjectOld, e.ObjectNew
	return before.GetUID() != after.GetUID() || before.GetGeneration() != after.GetGeneration() ||
		!equality.Semantic.DeepEqual(before.GetOwnerReferences(), after.GetOwnerReferences())
}}
