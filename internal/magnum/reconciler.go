package magnum

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/events"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/site"
	"github.com/slipway-k8s/slipway/internal/site/openstack"
	"github.com/slipway-k8s/slipway/internal/spec"
)

const (
	finalizer = "slipway.dev/magnum"
	// handOverTime lets a cluster's pods take up a new credential before the old one stops working.
	handOverTime = 30 * time.Second
)

// reconciler ends operations, and gives back what a cluster no longer needs of the cloud.
type reconciler struct {
	store
	events events.EventRecorder
}

// Reconcile implements reconcile.ObjectReconciler.
func (r reconciler) Reconcile(ctx context.Context, object *v1.ManagedCluster) (result ctrl.Result, err error) {
	before, k := object.DeepCopy(), readCluster(object)
	switch {
	case metav1.HasAnnotation(object.ObjectMeta, v1.AnnotationForgotten):
		return result, nil
	case object.DeletionTimestamp != nil && slices.Equal(object.Finalizers, []string{finalizer}):
		if k != nil {
			err = r.repay(ctx, k, k.Loans)
		}
		if err == nil {
			object.Finalizers = nil
		}
	case k == nil || object.DeletionTimestamp != nil:
		return result, nil
	default:
		result.RequeueAfter, err = r.follow(ctx, k)
		writeRecord(&object.ObjectMeta, k)
	}
	if !equality.Semantic.DeepEqual(before, object) {
		// After a conflict the newer object is on its way.
		if updateErr := r.client.Update(ctx, object); !apierrors.IsConflict(updateErr) {
			err = errors.Join(err, client.IgnoreNotFound(updateErr))
		}
	}
	if err != nil {
		return ctrl.Result{}, err
	}
	return result, nil
}

func (r reconciler) follow(ctx context.Context, k *cluster) (time.Duration, error) {
	again := k.advance(time.Now())
	if !k.isReady() || !k.Status.is(complete) || len(k.Loans) == 0 {
		return again, nil
	}
	stored := k.secret()
	if err := r.live.Get(ctx, client.ObjectKeyFromObject(stored), stored); err != nil {
		return 0, client.IgnoreNotFound(err)
	}
	current := openstack.CredentialID(stored.Data)
	spare := slices.DeleteFunc(slices.Clone(k.Loans), func(l loan) bool { return l.ID == current || k.usesServerGroup(l.ID) })
	if left := handOverTime - time.Since(k.Loans[len(k.Loans)-1].Made.Time); left > 0 && slices.ContainsFunc(spare, loan.isCredential) {
		return left, nil
	}
	return 0, r.repay(ctx, k, spare)
}

func (k *cluster) usesServerGroup(id string) bool {
	return slices.ContainsFunc(spec.Groups(&k.object.Spec), func(group string) bool {
		settings := spec.Overrides(&k.object.Spec, group).OpenStack
		return settings != nil && settings.ServerGroup == id
	})
}

// repay removes server groups while the cluster's credential still works, and then credentials.
// It tries again while the cloud does not answer, but a refusal must not hold a deletion up for ever.
func (r reconciler) repay(ctx context.Context, k *cluster, loans []loan) error {
	loans = slices.SortedStableFunc(slices.Values(loans), func(a, b loan) int { return cmp.Compare(a.User, b.User) })
	for _, l := range loans {
		err := r.remove(ctx, k, l)
		if errors.Is(err, openstack.ErrRefused) || errors.Is(err, site.ErrNoSecret) || apierrors.IsNotFound(err) {
			what := "server group " + l.ID
			if l.isCredential() {
				what = "application credential " + l.ID + " of user " + l.User
			}
			ctrl.LoggerFrom(ctx).Error(err, "Something stays in the cloud", "what", what)
			r.events.Eventf(k.object, nil, corev1.EventTypeWarning, "LeftBehind", "Remove"+l.ID, "%s stays: %.800v", what, err)
		} else if err != nil {
			return err
		}
		k.Loans = slices.DeleteFunc(k.Loans, func(other loan) bool { return other.ID == l.ID })
	}
	return nil
}

func (r reconciler) remove(ctx context.Context, k *cluster, l loan) error {
	if !l.isCredential() {
		own, err := r.secret(ctx, k.object.Namespace, k.secret().Name)
		if err != nil {
			return err
		}
		return openstack.ViewWith(own).DeleteServerGroup(ctx, l.ID)
	}
	// A credential may not delete itself.
	var at v1.Site
	if err := r.client.Get(ctx, client.ObjectKey{Name: k.object.Spec.Site}, &at); err != nil {
		return err
	}
	login, err := r.siteLogin(ctx, &at)
	if err != nil {
		return err
	}
	return openstack.DeleteCredential(ctx, login, l.User, l.ID)
}
