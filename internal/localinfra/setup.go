// Package localinfra is the Cluster API infrastructure provider of the local
// site. Its reconcilers translate between the API and package host, which does
// the work and keeps its own records, so status is only ever a report.
package localinfra

import (
	"context"
	"fmt"
	"net/netip"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/client-go/util/workqueue"
	"k8s.io/utils/ptr"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/cluster-api/util"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/predicate"

	localv1 "github.com/slipway-k8s/slipway/api/local/v1alpha1"
	"github.com/slipway-k8s/slipway/internal/localinfra/host"
)

const (
	// The host sends no events, so it is looked at: often while Cluster API
	// waits for the answer, and otherwise to notice what has died.
	busyInterval    = 200 * time.Millisecond
	settledInterval = 5 * time.Second

	maxRetryInterval = 15 * time.Second
	reconcileTimeout = 2 * time.Minute
	concurrency      = 8
)

// provisioner is host.Host, or a fake in tests.
type provisioner interface {
	Check(context.Context, host.Needs) []host.Problem
	EnsureCluster(context.Context, host.Cluster) (netip.AddrPort, error)
	DeleteCluster(context.Context, host.Cluster) error
	EnsureMachine(context.Context, host.Machine) (host.MachineStatus, error)
	DeleteMachine(context.Context, host.MachineRef) error
}

// Setup registers the LocalCluster and LocalMachine reconcilers. They touch
// the host only for such objects, so a manager without root may run them.
func Setup(ctx context.Context, mgr ctrl.Manager) error {
	clusters := &clusterReconciler{client: mgr.GetClient(), host: host.Host{}}
	err := ctrl.NewControllerManagedBy(mgr).
		For(&localv1.LocalCluster{}, builder.WithPredicates(ignoreStatusChanges)).
		Watches(&clusterv1.Cluster{}, handler.EnqueueRequestsFromMapFunc(util.ClusterToInfrastructureMapFunc(
			ctx, localv1.GroupVersion.WithKind("LocalCluster"), mgr.GetClient(), &localv1.LocalCluster{})),
			builder.WithPredicates(clusterGateChanged)).
		WithOptions(controllerOptions()).
		Complete(clusters)
	if err != nil {
		return fmt.Errorf("set up the LocalCluster controller: %w", err)
	}

	machines := &machineReconciler{client: mgr.GetClient(), host: host.Host{}}
	err = ctrl.NewControllerManagedBy(mgr).
		For(&localv1.LocalMachine{}, builder.WithPredicates(ignoreStatusChanges)).
		Watches(&clusterv1.Machine{}, handler.EnqueueRequestsFromMapFunc(util.MachineToInfrastructureMapFunc(
			localv1.GroupVersion.WithKind("LocalMachine"))),
			builder.WithPredicates(ignoreStatusChanges)).
		Watches(&clusterv1.Cluster{}, handler.EnqueueRequestsFromMapFunc(machines.ofCluster),
			builder.WithPredicates(clusterGateChanged)).
		WithOptions(controllerOptions()).
		Complete(machines)
	if err != nil {
		return fmt.Errorf("set up the LocalMachine controller: %w", err)
	}
	return nil
}

func controllerOptions() controller.Options {
	return controller.Options{
		MaxConcurrentReconciles: concurrency,
		ReconciliationTimeout:   reconcileTimeout,
		RateLimiter:             workqueue.NewTypedItemExponentialFailureRateLimiter[ctrl.Request](50*time.Millisecond, maxRetryInterval),
	}
}

// ignoreStatusChanges keeps the report of a failure from cutting its backoff short.
var ignoreStatusChanges = predicate.Or[client.Object](
	predicate.GenerationChangedPredicate{},
	predicate.AnnotationChangedPredicate{},
	predicate.LabelChangedPredicate{},
	predicate.Funcs{UpdateFunc: func(e event.UpdateEvent) bool {
		return !equality.Semantic.DeepEqual(e.ObjectOld.GetOwnerReferences(), e.ObjectNew.GetOwnerReferences())
	}},
)

// clusterGateChanged passes the changes of a Cluster that we wait for.
var clusterGateChanged = predicate.Funcs{UpdateFunc: func(e event.UpdateEvent) bool {
	before, after := e.ObjectOld.(*clusterv1.Cluster), e.ObjectNew.(*clusterv1.Cluster)
	return before.Generation != after.Generation || infrastructureProvisioned(before) != infrastructureProvisioned(after)
}}

func infrastructureProvisioned(cluster *clusterv1.Cluster) bool {
	return ptr.Deref(cluster.Status.Initialization.InfrastructureProvisioned, false)
}
