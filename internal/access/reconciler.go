package access

import (
	"context"
	"crypto/ecdsa"
	"errors"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/access/credential"
)

const (
	finalizer = "slipway.dev/revoke"
	// requestLifetime bounds how long a request is kept that stands for no revocable credential.
	requestLifetime = 2 * time.Minute
	retryEvery      = 3 * time.Second
	// attemptTimeout and workers keep one silent cluster from holding up the others.
	attemptTimeout = 10 * time.Second
	workers        = 8
	maxMessage     = 1024
)

// issuer makes and ends one kind of credential. Both steps can be repeated.
type issuer[A v1.Access] interface {
	// issue fills in the status, with an expiry no later than the one given.
	issue(ctx context.Context, access A, key *ecdsa.PublicKey, expires time.Time) error
	revoke(ctx context.Context, access A) error
}

// refusal is a failure that trying again would not cure.
type refusal string

func (r refusal) Error() string { return string(r) }

// reconciler answers a request once, and ends its credential when that is due.
type reconciler[A v1.Access] struct {
	live   client.Client
	issuer issuer[A]
}

func (r reconciler[A]) setup(mgr ctrl.Manager, kind A) error {
	return ctrl.NewControllerManagedBy(mgr).For(kind).
		Watches(&v1.TenantAccess{}, handler.EnqueueRequestsFromMapFunc(askedForWith(mgr.GetClient(), kind))).
		WithOptions(controller.Options{MaxConcurrentReconciles: workers}).
		Complete(reconcile.AsReconciler(r.live, r))
}

// Reconcile implements reconcile.ObjectReconciler.
func (r reconciler[A]) Reconcile(ctx context.Context, access A) (ctrl.Result, error) {
	if access.GetDeletionTimestamp() != nil {
		return r.finalize(ctx, access)
	}
	parent, orphaned, err := parentOf(ctx, r.live, access)
	if err != nil {
		return ctrl.Result{}, err
	}
	if orphaned || time.Until(keptUntil(access)) <= 0 {
		return ctrl.Result{}, client.IgnoreNotFound(r.live.Delete(ctx, access))
	}
	if answer := access.Answer(); answer.ExpiresAt == nil && !meta.IsStatusConditionTrue(answer.Conditions, v1.ConditionStalled) {
		return r.answer(ctx, access, parent)
	}
	return ctrl.Result{RequeueAfter: max(time.Until(keptUntil(access)), time.Second)}, nil
}

func keptUntil(access v1.Access) time.Time {
	if expires := access.Answer().ExpiresAt; expires != nil && access.Revocable() {
		return expires.Time
	}
	return access.GetCreationTimestamp().Add(requestLifetime)
}

func (r reconciler[A]) answer(ctx context.Context, access A, parent *v1.TenantAccess) (ctrl.Result, error) {
	if access.Revocable() && controllerutil.AddFinalizer(access, finalizer) {
		if err := r.live.Update(ctx, access); err != nil {
			return ctrl.Result{}, unlessStale(err)
		}
	}
	expires := time.Now().Add(time.Duration(access.Request().ExpirationSeconds) * time.Second).Truncate(time.Second)
	if parent != nil {
		expires = earlier(expires, parent.Status.ExpiresAt.Time)
	}
	err := r.issue(ctx, access, expires)
	if _, refused := errors.AsType[refusal](err); refused {
		return ctrl.Result{RequeueAfter: requestLifetime}, r.report(ctx, access, v1.ConditionStalled, v1.ReasonRefused, err.Error())
	} else if err != nil {
		return ctrl.Result{RequeueAfter: retryEvery}, r.report(ctx, access, v1.ConditionReconciling, v1.ReasonRetrying, err.Error())
	}
	ctrl.LoggerFrom(ctx).Info("Issued a credential", "user", access.Answer().User, "requester", access.Request().Requester, "expires", access.Answer().ExpiresAt)
	return ctrl.Result{RequeueAfter: retryEvery}, r.report(ctx, access, v1.ConditionReady, v1.ReasonReady, "issued")
}

func (r reconciler[A]) issue(ctx context.Context, access A, expires time.Time) error {
	key, err := credential.ParsePublic(access.Request().PublicKey)
	if err != nil {
		return refusal(err.Error())
	}
	ctx, cancel := context.WithTimeout(ctx, attemptTimeout)
	defer cancel()
	return r.issuer.issue(ctx, access, key, expires)
}

// finalize lets the object go only when its credential can do nothing more.
func (r reconciler[A]) finalize(ctx context.Context, access A) (ctrl.Result, error) {
	if !controllerutil.ContainsFinalizer(access, finalizer) {
		return ctrl.Result{}, nil
	}
	attempt, cancel := context.WithTimeout(ctx, attemptTimeout)
	defer cancel()
	expires := access.Answer().ExpiresAt
	if err := r.issuer.revoke(attempt, access); err != nil && expires != nil && time.Now().Before(expires.Time) {
		return ctrl.Result{RequeueAfter: retryEvery}, r.report(ctx, access, v1.ConditionReconciling, v1.ReasonDeleting, "not revoked yet: "+err.Error())
	}
	controllerutil.RemoveFinalizer(access, finalizer)
	return ctrl.Result{}, unlessStale(r.live.Update(ctx, access))
}

// report makes one condition true, and writes the status if that is news.
func (r reconciler[A]) report(ctx context.Context, access A, holds, reason, message string) error {
	status := &access.Answer().Status
	before := status.DeepCopy()
	if runes := []rune(message); len(runes) > maxMessage {
		message = string(runes[:maxMessage])
	}
	status.ObservedGeneration = access.GetGeneration()
	condition := metav1.Condition{Type: holds, Status: metav1.ConditionTrue, ObservedGeneration: status.ObservedGeneration, Reason: reason, Message: message}
	meta.SetStatusCondition(&status.Conditions, condition)
	if holds != v1.ConditionReady {
		condition.Type, condition.Status = v1.ConditionReady, metav1.ConditionFalse
		meta.SetStatusCondition(&status.Conditions, condition)
	}
	if holds != v1.ConditionReconciling {
		meta.RemoveStatusCondition(&status.Conditions, v1.ConditionReconciling)
	}
	if equality.Semantic.DeepEqual(before, status) {
		return nil
	}
	return unlessStale(r.live.Status().Update(ctx, access))
}

// unlessStale drops the error of writing an object that has since changed, which is reconciled in turn.
func unlessStale(err error) error {
	if apierrors.IsConflict(err) {
		return nil
	}
	return client.IgnoreNotFound(err)
}

func earlier(a, b time.Time) time.Time {
	if b.Before(a) {
		return b
	}
	return a
}
