package controller

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/cluster-api/controllers/clustercache"
	"sigs.k8s.io/cluster-api/util/kubeconfig"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/predicate"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/installer"
	"github.com/slipway-k8s/slipway/internal/queue"
	"github.com/slipway-k8s/slipway/internal/workload"
)

const (
	// maxJobs bounds the installer's processes. A chart's hook holds one for minutes.
	maxJobs = 16

	rolloutCheckEvery = 2 * time.Second
	healthCheckEvery  = time.Minute
	firstRetry        = 2 * time.Second
	lastRetry         = 2 * time.Minute
)

// addonReconciler keeps one release. Each has its own reconcile, so one that fails or hangs holds up no other.
type addonReconciler struct {
	base
	// retries maps an add-on's key to a retry.
	retries sync.Map
	// jobs holds a token for each that runs.
	jobs chan struct{}
}

// retry keeps a job that failed from being run again at every event.
type retry struct {
	job   string
	wait  time.Duration
	after time.Time
	// repair lasts until it has worked, since without it the release would pass for whole.
	repair bool
}

// addonScope is what one reconcile knows.
type addonScope struct {
	addon    *v1.ClusterAddon
	cluster  client.ObjectKey
	revision *v1.ClusterRevisionSpec
	siblings []v1.ClusterAddon
	// inside reads the cluster past any cache.
	inside client.Reader
	status v1.ClusterAddonStatus
}

func (s *addonScope) set(state v1.AddonState, message, cure string) {
	if state != s.status.State || s.status.ObservedGeneration != s.addon.Generation {
		s.status.Since = metav1.Now().Rfc3339Copy()
	}
	s.status.ObservedGeneration, s.status.State, s.status.Message, s.status.Cure = s.addon.Generation, state, shorten(finding.Printable(message)), shorten(cure)
}

func newAddonReconciler(b base) *addonReconciler {
	return &addonReconciler{base: b, jobs: make(chan struct{}, maxJobs)}
}

func setupAddons(ctx context.Context, mgr ctrl.Manager, b base) error {
	r := newAddonReconciler(b)
	err := mgr.GetFieldIndexer().IndexField(ctx, &v1.ClusterAddon{}, clusterIndex, func(object client.Object) []string {
		return []string{object.(*v1.ClusterAddon).Spec.Cluster}
	})
	if err != nil {
		return err
	}
	ofCluster := func(ctx context.Context, object client.Object) []ctrl.Request {
		name := object.GetName()
		if addon, ok := object.(*v1.ClusterAddon); ok {
			name = addon.Spec.Cluster
		}
		return r.requests(ctx, client.InNamespace(object.GetNamespace()), client.MatchingFields{clusterIndex: name})
	}
	return ctrl.NewControllerManagedBy(mgr).Named("clusteraddon").WithOptions(queue.Paced(controller.Options{})).
		Watches(&v1.ClusterAddon{}, handler.EnqueueRequestsFromMapFunc(ofCluster)).
		Watches(&v1.ClusterRevision{}, handler.EnqueueRequestsFromMapFunc(ofCluster)).
		Watches(&v1.ManagedCluster{}, handler.EnqueueRequestsFromMapFunc(ofCluster), builder.WithPredicates(predicate.GenerationChangedPredicate{})).
		Watches(&v1.Site{}, handler.EnqueueRequestsFromMapFunc(func(ctx context.Context, _ client.Object) []ctrl.Request {
			return r.requests(ctx)
		}), builder.WithPredicates(predicate.GenerationChangedPredicate{})).
		WatchesRawSource(b.workloads.GetClusterSource("slipway-addons", ofCluster)).
		WatchesRawSource(b.onSecrets(func(ctx context.Context, secret client.Object) []ctrl.Request {
			if secret.GetNamespace() == v1.CredentialsNamespace {
				return r.requests(ctx)
			}
			return r.requests(ctx, client.InNamespace(secret.GetNamespace()))
		})).
		Complete(r)
}

func (r *addonReconciler) requests(ctx context.Context, which ...client.ListOption) (requests []ctrl.Request) {
	var addons v1.ClusterAddonList
	if err := r.client.List(ctx, &addons, append(which, client.UnsafeDisableDeepCopy)...); err != nil {
		ctrl.LoggerFrom(ctx).Error(err, "Cannot list ClusterAddons")
	}
	for i := range addons.Items {
		requests = append(requests, ctrl.Request{NamespacedName: client.ObjectKeyFromObject(&addons.Items[i])})
	}
	return requests
}

// addonsOf lists a cluster's, in the order of their installation.
func (b base) addonsOf(ctx context.Context, cluster *v1.ManagedCluster) ([]v1.ClusterAddon, error) {
	var addons v1.ClusterAddonList
	if err := b.client.List(ctx, &addons, client.InNamespace(cluster.Namespace), client.MatchingFields{clusterIndex: cluster.Name}); err != nil {
		return nil, fmt.Errorf("listing ClusterAddons: %w", err)
	}
	slices.SortFunc(addons.Items, func(a, b v1.ClusterAddon) int {
		return cmp.Or(cmp.Compare(a.Spec.Stage, b.Spec.Stage), cmp.Compare(a.Name, b.Name))
	})
	// Those of an earlier cluster of that name wait for the garbage collector.
	return slices.DeleteFunc(addons.Items, func(addon v1.ClusterAddon) bool { return !metav1.IsControlledBy(&addon, cluster) }), nil
}

// Reconcile implements reconcile.Reconciler.
func (r *addonReconciler) Reconcile(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	s, err := r.load(ctx, request.NamespacedName)
	if s == nil {
		r.retries.Delete(request.NamespacedName)
		return ctrl.Result{}, err
	}
	again, err := r.converge(ctx, s)
	if apierrors.IsConflict(err) {
		return ctrl.Result{RequeueAfter: time.Second}, nil
	} else if err != nil {
		s.set(v1.AddonFailed, err.Error(), `see the log of the controllers, which "slipway status" names`)
	}
	if err := errors.Join(err, r.writeStatus(ctx, s)); err != nil {
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	return ctrl.Result{RequeueAfter: again}, nil
}

// load returns nil for an add-on that is gone, or whose cluster is paused, held or going. A deletion needs its drivers as they are.
func (r *addonReconciler) load(ctx context.Context, key client.ObjectKey) (*addonScope, error) {
	addon, err := find[v1.ClusterAddon](ctx, r.client, key)
	if addon == nil {
		return nil, err
	}
	s := &addonScope{addon: addon, cluster: client.ObjectKey{Namespace: key.Namespace, Name: addon.Spec.Cluster}, status: *addon.Status.DeepCopy()}
	cluster, err := find[v1.ManagedCluster](ctx, r.client, s.cluster)
	if cluster == nil || cluster.Spec.IsPaused() || !cluster.DeletionTimestamp.IsZero() || !metav1.IsControlledBy(addon, cluster) {
		return nil, err
	}
	revision, err := find[v1.ClusterRevision](ctx, r.client, s.cluster)
	if revision == nil || revision.Hold != nil {
		return nil, err
	}
	s.revision = &revision.Spec
	if s.siblings, err = r.addonsOf(ctx, cluster); err != nil {
		return nil, err
	}
	return s, nil
}

// converge returns when to look again, if at all.
func (r *addonReconciler) converge(ctx context.Context, s *addonScope) (_ time.Duration, err error) {
	if s.addon.Spec.Unmanaged {
		// Whoever takes it back must look at the release anew.
		s.status.Installed, s.status.Version, s.status.Workloads = "", "", nil
		s.set(v1.AddonUnmanaged, "", "")
		return 0, nil
	}
	if s.inside, err = r.workloads.GetUncachedClient(ctx, s.cluster); errors.Is(err, clustercache.ErrClusterNotConnected) {
		if s.status.ObservedGeneration != s.addon.Generation {
			s.set(v1.AddonWaiting, "waiting for the cluster's API", "")
		}
		return 0, nil
	} else if err != nil {
		return 0, err
	}
	if awaited := awaitedAddon(s.addon, s.siblings); awaited != "" {
		s.set(v1.AddonWaiting, "waiting for add-on "+awaited, "")
		return 0, nil
	}
	if s.addon.Spec.Remove {
		return r.remove(ctx, s)
	}
	job, err := r.jobFor(ctx, s.cluster, s.revision, s.addon.Spec, s.siblings)
	if failure, ok := errors.AsType[*installer.Failure](err); ok {
		s.set(v1.AddonFailed, failure.What, failure.Cure)
		return 0, nil
	} else if err != nil {
		return 0, err
	}
	if job.Action = installer.Install; job.Digest() == s.status.Installed {
		again, err := r.watchRollout(ctx, s)
		if job.Repair = apierrors.IsNotFound(err); !job.Repair {
			return again, err
		}
	}
	return r.install(ctx, s, job)
}

func (r *addonReconciler) install(ctx context.Context, s *addonScope, job installer.Job) (time.Duration, error) {
	result, again, err := r.run(ctx, s, job, v1.AddonInstalling)
	if err != nil || again > 0 {
		return again, err
	}
	if result.Changed {
		r.events.Eventf(s.addon, nil, corev1.EventTypeNormal, "Installed", "Install", "%s %s is installed", s.addon.Spec.Name, s.addon.Spec.Version())
	}
	s.status.Installed, s.status.Version, s.status.Workloads = job.Digest(), s.addon.Spec.Version(), result.Workloads
	if s.addon.Spec.CloudCredentials {
		s.status.Credentials, s.status.Authority = s.status.Installed, string(job.Secret.Authority)
	}
	s.set(v1.AddonInstalling, "", "")
	again, err = r.watchRollout(ctx, s)
	return cmp.Or(again, rolloutCheckEvery), client.IgnoreNotFound(err)
}

func (r *addonReconciler) remove(ctx context.Context, s *addonScope) (time.Duration, error) {
	_, again, err := r.run(ctx, s, installer.Job{Action: installer.Uninstall, Addon: s.addon.Spec}, v1.AddonRemoving)
	if err != nil || again > 0 {
		return again, err
	}
	// If it was asked for again meanwhile, this fails and it is installed anew.
	return 0, client.IgnoreNotFound(r.client.Delete(ctx, s.addon, client.Preconditions{ResourceVersion: &s.addon.ResourceVersion}))
}

// run does a job, unless the same has just failed. It returns a wait if the job is not done.
func (r *addonReconciler) run(ctx context.Context, s *addonScope, job installer.Job, state v1.AddonState) (result installer.Result, again time.Duration, err error) {
	key, next := client.ObjectKeyFromObject(s.addon), retry{job: fmt.Sprint(s.addon.UID, s.addon.Generation, job.Digest(), job.Reach.Allowed, job.Reach.HTTPProxy, job.Reach.HTTPSProxy, job.Password), wait: firstRetry}
	if last, failed := r.retries.Load(key); failed && last.(retry).job == next.job {
		if left := time.Until(last.(retry).after); left > 0 {
			return result, left, nil
		}
		next.wait, job.Repair = min(2*last.(retry).wait, lastRetry), job.Repair || last.(retry).repair
	} else if s.status.State != v1.AddonFailed || s.status.ObservedGeneration != s.addon.Generation {
		// The write fails if the cache was behind, so no job runs on an outdated spec.
		s.status.Installed = ""
		s.set(state, workingMessage, "")
		if err := r.writeStatus(ctx, s); err != nil {
			return result, 0, err
		}
	}
	if job.Kubeconfig, err = kubeconfig.FromSecret(ctx, r.live, s.cluster); err != nil {
		return result, 0, fmt.Errorf("reading the cluster's kubeconfig: %w", err)
	}
	s.status.Installed = ""
	r.jobs <- struct{}{}
	result, err = r.installer.Do(ctx, job)
	<-r.jobs
	failure, isFailure := errors.AsType[*installer.Failure](err)
	switch {
	case err == nil:
		r.retries.Delete(key)
		return result, 0, nil
	case !isFailure:
		return result, 0, err
	case failure.Kind == installer.TooEarly:
		s.set(v1.AddonInstalling, failure.What, failure.Cure)
		next.wait = min(next.wait, recheckEvery)
	default:
		s.set(v1.AddonFailed, failure.What, failure.Cure)
	}
	next.after, next.repair = time.Now().Add(next.wait), job.Repair
	r.retries.Store(key, next)
	return result, next.wait, nil
}

// watchRollout sets the state from the release's workloads. Once they have all been
// rolled out, it minds only one that has no pod left, since nodes come and go.
func (r *addonReconciler) watchRollout(ctx context.Context, s *addonScope) (time.Duration, error) {
	ctx, cancel := context.WithTimeout(ctx, workloadTimeout)
	defer cancel()
	for _, ref := range s.status.Workloads {
		switch rollout, err := workload.ReadRollout(ctx, s.inside, ref); {
		case apierrors.IsNotFound(err):
			return 0, err
		case err != nil:
			// That its API does not answer is for the cluster's status to say.
			return recheckEvery, nil
		case rollout.IsDown() || !rollout.IsDone() && s.status.State != v1.AddonReady:
			s.set(v1.AddonInstalling, rollout.Explain(ctx, s.inside), "")
			return min(rolloutCheckEvery+time.Since(s.status.Since.Time)/20, recheckEvery), nil
		}
	}
	if s.set(v1.AddonReady, "", ""); len(s.status.Workloads) == 0 {
		return 0, nil
	}
	return healthCheckEvery, nil
}

func (r *addonReconciler) writeStatus(ctx context.Context, s *addonScope) error {
	if equality.Semantic.DeepEqual(s.addon.Status, s.status) {
		return nil
	}
	s.addon.Status = *s.status.DeepCopy()
	return r.client.Status().Update(ctx, s.addon)
}
