package controller

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"k8s.io/client-go/util/workqueue"
	controlplanev1 "sigs.k8s.io/cluster-api/api/controlplane/kubeadm/v1beta2"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/handler"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/again"
	"github.com/slipway-k8s/slipway/internal/explain"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/queue"
)

const (
	finalizer = "slipway.dev/cluster"
	// siteIndex finds the ManagedClusters of a Site. Those whose template names it are under "".
	siteIndex = "spec.site"
	// clusterIndex finds the Machines of a Cluster.
	clusterIndex = "slipway.dev/cluster"
)

// clusterReconciler turns a ManagedCluster into a revision, and the revision
// into Cluster API objects.
type clusterReconciler struct {
	base
	// controller takes the watches on clusters' nodes.
	controller controller.Controller
	// failingSince maps a cluster's key to a time.
	failingSince sync.Map
	// kubeProxyWaits maps a cluster's key to its last kubeProxyWait.
	kubeProxyWaits sync.Map
	// leftovers maps the key of a cluster that is being deleted to its leftovers, once they are known.
	leftovers sync.Map
	// sweeps maps such a key to its last sweep.
	sweeps sync.Map
	// ledger is held from reading all reservations until one more is recorded.
	ledger sync.Mutex
	intake queue.Intake
}

// scope is what one reconcile knows, and what it has found out.
type scope struct {
	key     client.ObjectKey
	cluster *v1.ManagedCluster
	// revision is nil until the cluster has passed its checks once.
	revision *v1.ClusterRevision
	// findings holds the reasons why the current spec is not being followed.
	findings finding.List
	// held is the plan that waits for approval, if there is one.
	held *v1.HeldPlan
	// awaitsStack is set while a change of the Stack keeps the cluster waiting.
	awaitsStack *explain.Verdict
	// awaitsTurn is true while other new clusters are started first.
	awaitsTurn bool
	// awaitsImages are those that must be imported before the spec can be followed.
	awaitsImages []*v1.NodeImage
	// updates is what a refresh would take.
	updates []string
	// machines and observed are what existed when the revision was settled on.
	machines []clusterv1.Machine
	observed explain.Observed
	// addons are those that are stored, and dueAddons those that should be, which is known once hasEndpoint.
	addons      []v1.ClusterAddon
	dueAddons   []v1.ClusterAddonSpec
	hasEndpoint bool
	// applied is true once the cache has the objects of the revision's current step.
	applied bool
	// kubeProxyLag is why the workers wait for kube-proxy, if they do.
	kubeProxyLag string
	// nodesMarked is true once the nodes have their labels and taints.
	nodesMarked bool
	// releasing is what a deletion waits for inside the cluster.
	releasing []string
	// unswept is why the last sweep failed, if it did.
	unswept string
	// remains is what it leaves behind, or nil if that was not looked at.
	remains []string
	// again is when to look again without being told to, if at all.
	again time.Duration
}

// lookAgain asks for another reconcile, no later than after a wait.
func (s *scope) lookAgain(wait time.Duration) {
	if s.again == 0 || wait < s.again {
		s.again = wait
	}
}

func setupClusters(ctx context.Context, mgr ctrl.Manager, b base) error {
	r := &clusterReconciler{base: b}
	err := errors.Join(
		mgr.GetFieldIndexer().IndexField(ctx, &v1.ManagedCluster{}, siteIndex, func(object client.Object) []string {
			return []string{object.(*v1.ManagedCluster).Spec.Site}
		}),
		mgr.GetFieldIndexer().IndexField(ctx, &clusterv1.Machine{}, clusterIndex, func(object client.Object) []string {
			return []string{object.(*clusterv1.Machine).Spec.ClusterName}
		}),
	)
	if err != nil {
		return err
	}
	builder := ctrl.NewControllerManagedBy(mgr).For(&v1.ManagedCluster{}).
		WithOptions(queue.Paced(controller.Options{
			RateLimiter: workqueue.NewTypedItemExponentialFailureRateLimiter[ctrl.Request](5*time.Millisecond, recheckEvery),
		})).
		WatchesRawSource(&r.intake).
		WatchesRawSource(b.onCredentials(r.clustersAtSite)).
		WatchesRawSource(b.onSecrets(r.clustersBeside)).
		Watches(&v1.ClusterRevision{}, &handler.EnqueueRequestForObject{}).
		Watches(&clusterv1.Cluster{}, &handler.EnqueueRequestForObject{}).
		Watches(&v1.ClusterTemplate{}, handler.EnqueueRequestsFromMapFunc(r.clustersBeside)).
		Watches(&v1.Stack{}, handler.EnqueueRequestsFromMapFunc(func(ctx context.Context, _ client.Object) []ctrl.Request {
			return r.requests(ctx, client.InNamespace(""))
		})).
		WatchesRawSource(r.workloads.GetClusterSource("slipway", func(_ context.Context, cluster client.Object) []ctrl.Request {
			return []ctrl.Request{{NamespacedName: client.ObjectKeyFromObject(cluster)}}
		}))
	for _, part := range []client.Object{&clusterv1.Machine{}, &clusterv1.MachineDeployment{}, &controlplanev1.KubeadmControlPlane{}, &v1.ClusterAddon{}} {
		builder = builder.Watches(part, handler.EnqueueRequestsFromMapFunc(clusterOfPart))
	}
	for _, input := range []client.Object{&v1.Site{}, &v1.NodeImage{}} {
		builder = builder.Watches(input, handler.EnqueueRequestsFromMapFunc(r.clustersAtSite))
	}
	r.controller, err = builder.Build(r)
	return err
}

// Reconcile implements reconcile.Reconciler.
func (r *clusterReconciler) Reconcile(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	s := &scope{key: request.NamespacedName}
	err := r.removeAbandoned(ctx, s)
	if err != nil {
		return ctrl.Result{}, err
	}
	if s.cluster, err = find[v1.ManagedCluster](ctx, r.client, s.key); s.cluster == nil {
		r.failingSince.Delete(s.key)
		r.kubeProxyWaits.Delete(s.key)
		r.leftovers.Delete(s.key)
		r.intake.Forget(s.key)
		return ctrl.Result{RequeueAfter: s.again}, err
	}
	if s.revision, err = find[v1.ClusterRevision](ctx, r.client, s.key); err != nil {
		return ctrl.Result{}, err
	}
	switch {
	case s.isHeld():
		err = r.keepStill(ctx, s)
	case s.cluster.DeletionTimestamp.IsZero():
		err = r.converge(ctx, s)
	default:
		err = r.remove(ctx, s)
	}
	if again.LostRace(err) {
		// The cache was behind, which is not worth a condition.
		return ctrl.Result{RequeueAfter: time.Second}, nil
	}
	if err = errors.Join(err, r.reportCluster(ctx, s, err)); err != nil {
		return ctrl.Result{}, err
	}
	if s.findings.Refused() {
		s.lookAgain(recheckEvery)
	}
	return ctrl.Result{RequeueAfter: s.again}, nil
}

func clusterOfPart(_ context.Context, part client.Object) []ctrl.Request {
	name, ok := part.GetLabels()[clusterv1.ClusterNameLabel]
	if !ok {
		return nil
	}
	return []ctrl.Request{{NamespacedName: client.ObjectKey{Namespace: part.GetNamespace(), Name: name}}}
}

func (r *clusterReconciler) clustersAtSite(ctx context.Context, object client.Object) []ctrl.Request {
	name := object.GetName()
	if image, ok := object.(*v1.NodeImage); ok {
		name = image.Spec.Site
	}
	return slices.Concat(r.requests(ctx, client.MatchingFields{siteIndex: name}), r.requests(ctx, client.MatchingFields{siteIndex: ""}))
}

func (r *clusterReconciler) clustersBeside(ctx context.Context, object client.Object) []ctrl.Request {
	return r.requests(ctx, client.InNamespace(object.GetNamespace()))
}

func (r *clusterReconciler) requests(ctx context.Context, which client.ListOption) []ctrl.Request {
	var clusters v1.ManagedClusterList
	if err := r.client.List(ctx, &clusters, which, client.UnsafeDisableDeepCopy); err != nil {
		ctrl.LoggerFrom(ctx).Error(err, "Cannot list ManagedClusters")
	}
	requests := make([]ctrl.Request, len(clusters.Items))
	for i := range clusters.Items {
		requests[i].NamespacedName = client.ObjectKeyFromObject(&clusters.Items[i])
	}
	return requests
}
