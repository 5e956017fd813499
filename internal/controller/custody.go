package controller

import (
	"context"
	"errors"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/cluster-api/controllers/clustercache"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/custody"
	"github.com/slipway-k8s/slipway/internal/names"
)

const (
	// claimCheckEvery is how long a manager that runs may take to notice a successor.
	claimCheckEvery = 30 * time.Second
	// claimTimeout leaves a webhook time to answer.
	claimTimeout = 3 * time.Second
)

// custodyReconciler keeps this manager's claim in each cluster, and takes a restored one
// up to the point at which Cluster API may wake. It waits on clusters and sites, so it has workers of its own.
type custodyReconciler struct{ base }

func (r custodyReconciler) setup(mgr ctrl.Manager) error {
	return ctrl.NewControllerManagedBy(mgr).Named("custody").
		For(&v1.ClusterRevision{}, builder.WithPredicates(predicate.GenerationChangedPredicate{})).
		WatchesRawSource(r.workloads.GetClusterSource("slipway-custody", func(_ context.Context, cluster client.Object) []ctrl.Request {
			return []ctrl.Request{{NamespacedName: client.ObjectKeyFromObject(cluster)}}
		})).
		WithOptions(controller.Options{MaxConcurrentReconciles: 2 * workers}).
		Complete(reconcile.AsReconciler(r.client, r))
}

// Reconcile implements reconcile.ObjectReconciler.
func (r custodyReconciler) Reconcile(ctx context.Context, revision *v1.ClusterRevision) (ctrl.Result, error) {
	var err error
	switch {
	case revision.Hold.Is(v1.HoldRestored, v1.HoldClaiming):
		err = r.takeOver(ctx, revision)
	case revision.Hold == nil && revision.DeletionTimestamp.IsZero():
		err = r.keepClaim(ctx, revision)
	default:
		return ctrl.Result{}, nil
	}
	if apierrors.IsConflict(err) {
		return ctrl.Result{RequeueAfter: time.Second}, nil
	}
	return ctrl.Result{RequeueAfter: claimCheckEvery}, client.IgnoreNotFound(err)
}

func (r custodyReconciler) keepClaim(ctx context.Context, revision *v1.ClusterRevision) error {
	if err := r.ensureJournalKey(ctx, revision); err != nil {
		return err
	}
	id, err := r.custodian.id(ctx)
	if err != nil {
		return err
	}
	inside, err := r.workloads.GetUncachedClient(ctx, client.ObjectKeyFromObject(revision))
	if errors.Is(err, clustercache.ErrClusterNotConnected) {
		return nil
	} else if err != nil {
		return err
	}
	asking, cancel := context.WithTimeout(ctx, claimTimeout)
	defer cancel()
	// That its API does not answer is for the cluster's status to say.
	if holder, _ := custody.Claim(asking, inside, id); holder != "" && holder != id {
		return r.custodian.standDown(ctx, revision, holder)
	}
	return nil
}

func journalKeyOf(revision *v1.ClusterRevision) client.ObjectKey {
	return client.ObjectKey{Namespace: revision.Namespace, Name: names.JournalKey(revision.Spec.ID)}
}

// ensureJournalKey makes the key at once, so that every backup of the cluster has it.
func (r custodyReconciler) ensureJournalKey(ctx context.Context, revision *v1.ClusterRevision) error {
	name := journalKeyOf(revision)
	key, err := find[corev1.Secret](ctx, r.live, name)
	if key == nil && err == nil {
		key = &corev1.Secret{Data: map[string][]byte{custody.KeyField: custody.NewKey()}, ObjectMeta: metav1.ObjectMeta{
			Namespace: name.Namespace, Name: name.Name, Labels: map[string]string{clusterv1.ClusterNameLabel: revision.Name, v1.LabelClusterID: revision.Spec.ID},
		}}
		if err = controllerutil.SetOwnerReference(revision, key, r.client.Scheme()); err == nil {
			err = r.client.Create(ctx, key)
		}
	}
	if err != nil && !apierrors.HasStatusCause(err, corev1.NamespaceTerminatingCause) {
		return fmt.Errorf("making the journal's key: %w", err)
	}
	return nil
}
