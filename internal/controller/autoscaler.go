package controller

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/workqueue"
	"k8s.io/utils/ptr"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/source"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/again"
	"github.com/slipway-k8s/slipway/internal/autoscaler"
	"github.com/slipway-k8s/slipway/internal/explain"
)

// slowestRetry spares a registry that keeps refusing.
const slowestRetry = 5 * time.Minute

// autoscalerReconciler runs each cluster's autoscaler, and writes status.autoscaler.
// It is apart from the cluster's reconciler, since an image may take minutes to come.
type autoscalerReconciler struct {
	base
	// granted maps a cluster's key to the Role that this process last wrote for it.
	granted sync.Map
}

func setupAutoscalers(mgr ctrl.Manager, b base) error {
	// A cluster may have gone while the manager was down, and left its autoscaler on the roster.
	attended := source.Func(func(_ context.Context, queue workqueue.TypedRateLimitingInterface[ctrl.Request]) error {
		clusters, err := b.runner.Attended()
		for _, key := range clusters {
			queue.Add(ctrl.Request{NamespacedName: key})
		}
		return err
	})
	changed := builder.WithPredicates(predicate.GenerationChangedPredicate{})
	return ctrl.NewControllerManagedBy(mgr).Named("autoscaler").For(&v1.ManagedCluster{}, changed).
		WithOptions(controller.Options{
			MaxConcurrentReconciles: workers,
			RateLimiter:             workqueue.NewTypedItemExponentialFailureRateLimiter[ctrl.Request](50*time.Millisecond, recheckEvery),
		}).
		Watches(&v1.ClusterRevision{}, &handler.EnqueueRequestForObject{}, changed).
		Watches(&clusterv1.Cluster{}, &handler.EnqueueRequestForObject{}, changed).
		WatchesRawSource(attended).Complete(&autoscalerReconciler{base: b})
}

// Reconcile implements reconcile.Reconciler.
func (r *autoscalerReconciler) Reconcile(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	key := request.NamespacedName
	cluster, clusterErr := find[v1.ManagedCluster](ctx, r.client, key)
	revision, err := find[v1.ClusterRevision](ctx, r.client, key)
	if err := errors.Join(clusterErr, err); err != nil {
		return ctrl.Result{}, err
	}
	if cluster == nil || revision == nil || !metav1.IsControlledBy(revision, cluster) || !cluster.DeletionTimestamp.IsZero() || len(revision.Spec.Autoscalers) == 0 {
		return ctrl.Result{}, r.retire(ctx, key, cluster, revision)
	}
	status, err := r.tend(ctx, cluster, revision)
	if err != nil {
		status.State, status.Message, status.Cure = v1.AutoscalerStarting, err.Error(), `see the log of the controllers, which "slipway status" names`
	}
	if err := errors.Join(err, r.publish(ctx, cluster, &status)); err != nil {
		return ctrl.Result{}, err
	}
	if status.State == v1.AutoscalerStarting || status.State == v1.AutoscalerFailing {
		return ctrl.Result{RequeueAfter: min(time.Second+time.Since(status.Since.Time)/10, slowestRetry)}, nil
	}
	return ctrl.Result{RequeueAfter: recheckEvery}, nil
}

// retire leaves nothing of an autoscaler. The cluster and the revision may be nil.
func (r *autoscalerReconciler) retire(ctx context.Context, key client.ObjectKey, cluster *v1.ManagedCluster, revision *v1.ClusterRevision) error {
	_, wasGranted := r.granted.Load(key)
	err := r.runner.Dismiss(key)
	// Without the revision, the garbage collector does this.
	if revision != nil && (wasGranted || cluster != nil && cluster.Status.Autoscaler != nil) {
		err = errors.Join(err, r.revoke(ctx, revision))
	}
	if err != nil {
		return err
	}
	if r.granted.Delete(key); cluster == nil {
		return nil
	}
	return r.publish(ctx, cluster, nil)
}

// tend brings about what should be of an autoscaler, and says what is.
func (r *autoscalerReconciler) tend(ctx context.Context, cluster *v1.ManagedCluster, revision *v1.ClusterRevision) (v1.AutoscalerStatus, error) {
	key := client.ObjectKeyFromObject(cluster)
	machines, machinesErr := r.machines(ctx, r.client, key)
	pin, _ := autoscaler.PinFor(&revision.Spec, explain.OldestAPIServer(&revision.Spec, explain.Machines(machines, r.providers.IsDeadEnd)))
	status := v1.AutoscalerStatus{Version: pin.Version}
	upstream, err := find[clusterv1.Cluster](ctx, r.client, key)
	if err := errors.Join(machinesErr, err, r.grant(ctx, revision)); err != nil {
		return status, err
	}
	switch {
	case r.simulated:
		status.State, status.Message = v1.AutoscalerSimulated, "a simulated plane runs no autoscaler"
		return status, nil
	case upstream == nil || upstream.Labels[v1.LabelClusterID] != revision.Spec.ID:
		return awaitingAPI(status), nil
	// It would drain nodes whose machines cannot go, and a change of the Stack takes any new machine for its own doing.
	case cluster.Spec.IsPaused() || revision.Hold != nil || ptr.Deref(upstream.Spec.Paused, false) || metav1.HasAnnotation(upstream.ObjectMeta, v1.AnnotationStackChange):
		status.State, status.Message, status.Cure = v1.AutoscalerStopped, "the cluster is paused, or the Stack is changing", "resume it, or finish that change"
		return status, r.runner.Dismiss(key)
	}
	return r.run(ctx, cluster, &revision.Spec, pin)
}

// publish fills in since when a state has held, and writes the status if it is news. It may be nil.
func (r *autoscalerReconciler) publish(ctx context.Context, cluster *v1.ManagedCluster, status *v1.AutoscalerStatus) error {
	if old := cmp.Or(cluster.Status.Autoscaler, &v1.AutoscalerStatus{}); status != nil {
		if status.Message, status.Since = shorten(status.Message), metav1.Now(); old.State == status.State {
			status.Since = old.Since
		}
	}
	if equality.Semantic.DeepEqual(cluster.Status.Autoscaler, status) {
		return nil
	}
	// The cluster may have changed often while an image was fetched.
	return client.IgnoreNotFound(again.OnConflict(func() error {
		latest := &v1.ManagedCluster{}
		if err := r.live.Get(ctx, client.ObjectKeyFromObject(cluster), latest); err != nil || latest.UID != cluster.UID {
			return err
		}
		latest.Status.Autoscaler = status
		return r.client.Status().Update(ctx, latest)
	}))
}
