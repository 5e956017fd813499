package localinfra

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/cluster-api/util/annotations"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	localv1 "github.com/slipway-k8s/slipway/api/local/v1alpha1"
	"github.com/slipway-k8s/slipway/internal/localinfra/host"
)

const finalizer = "local.slipway.dev/host"

// outcome is what a reconcile found. The zero value has nothing to report.
type outcome struct {
	reason, message string
	// busy asks for another look soon.
	busy bool
	// err asks for a retry with backoff.
	err error
}

var ready = outcome{reason: localv1.ReadyReason}

func failed(reason string, err error) outcome {
	// A conflict says only that the cache is behind.
	if apierrors.IsConflict(err) {
		return outcome{busy: true}
	}
	return outcome{reason: reason, message: err.Error(), err: err}
}

// diagnose explains a failure on the host, by a missing prerequisite if there
// is one. Checking only now keeps a flaw from blocking repairs that do not need it.
func diagnose(ctx context.Context, h provisioner, needs host.Needs, err error) outcome {
	if errors.Is(err, host.ErrNotOwner) {
		return outcome{reason: localv1.NotOwnerReason, message: err.Error()}
	}
	if problems := h.Check(ctx, needs); len(problems) > 0 {
		result := hostNotReady(problems)
		result.err = err
		return result
	}
	return failed(localv1.ProvisioningFailedReason, err)
}

// release lets obj go, given how its deletion from the host ended.
func release(ctx context.Context, c client.Client, obj client.Object, err error) outcome {
	if errors.Is(err, host.ErrNotOwner) {
		ctrl.LoggerFrom(ctx).Info("Leaving the host alone", "cause", err.Error())
	} else if err != nil {
		return failed(localv1.DeletionFailedReason, err)
	}
	if err := edit(ctx, c, obj, func() { controllerutil.RemoveFinalizer(obj, finalizer) }); client.IgnoreNotFound(err) != nil {
		return failed(localv1.DeletionFailedReason, err)
	}
	return outcome{}
}

func hostNotReady(problems []host.Problem) outcome {
	texts := make([]string, len(problems))
	for i, p := range problems {
		texts[i] = fmt.Sprintf("%s (%s)", p.What, p.Cure)
	}
	return outcome{reason: localv1.HostNotReadyReason, message: strings.Join(texts, "; ")}
}

func (o outcome) setReady(conditions *[]metav1.Condition, generation int64) {
	if o.reason == "" {
		return
	}
	meta.SetStatusCondition(conditions, metav1.Condition{
		Type:               clusterv1.ReadyCondition,
		Status:             conditionStatus(o.reason == localv1.ReadyReason),
		Reason:             o.reason,
		Message:            strings.ReplaceAll(o.message, "\n", "; "),
		ObservedGeneration: generation,
	})
}

func (o outcome) result(statusErr error) (ctrl.Result, error) {
	switch err := errors.Join(o.err, statusErr); {
	case err != nil:
		return ctrl.Result{}, err
	case o.busy:
		return ctrl.Result{RequeueAfter: busyInterval}, nil
	default:
		return ctrl.Result{RequeueAfter: settledInterval}, nil
	}
}

// setPaused reports whether obj, or its cluster if it has one, is paused.
func setPaused(conditions *[]metav1.Condition, obj client.Object, cluster *clusterv1.Cluster) bool {
	paused := annotations.HasPaused(obj) || (cluster != nil && ptr.Deref(cluster.Spec.Paused, false))
	reason := clusterv1.NotPausedReason
	if paused {
		reason = clusterv1.PausedReason
	}
	meta.SetStatusCondition(conditions, metav1.Condition{
		Type: clusterv1.PausedCondition, Status: conditionStatus(paused), Reason: reason, ObservedGeneration: obj.GetGeneration(),
	})
	return paused
}

func conditionStatus(value bool) metav1.ConditionStatus {
	if value {
		return metav1.ConditionTrue
	}
	return metav1.ConditionFalse
}

// edit applies change to obj's metadata or spec, and stores it if it changed anything.
func edit(ctx context.Context, c client.Client, obj client.Object, change func()) error {
	before := obj.DeepCopyObject().(client.Object)
	change()
	if equality.Semantic.DeepEqual(before, obj) {
		return nil
	}
	// The lock protects others' finalizers, since a merge patch replaces the whole list.
	return c.Patch(ctx, obj, client.MergeFromWithOptions(before, client.MergeFromWithOptimisticLock{}))
}

// editStatus is edit for the status, of which we are the only writer.
func editStatus(ctx context.Context, c client.Client, obj client.Object, change func()) error {
	before := obj.DeepCopyObject().(client.Object)
	change()
	if equality.Semantic.DeepEqual(before, obj) {
		return nil
	}
	return client.IgnoreNotFound(c.Status().Patch(ctx, obj, client.MergeFrom(before)))
}

func ownerOf(obj client.Object) host.Owner {
	return host.Owner{Name: client.ObjectKeyFromObject(obj).String(), UID: string(obj.GetUID())}
}
