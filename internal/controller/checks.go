package controller

import (
	"context"
	"time"

	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/explain"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/queue"
)

// passedRecheckEvery is how soon a site that has lost something says so.
const passedRecheckEvery = 5 * time.Minute

// setupChecks keeps the conditions of Sites, which make nothing: they are Ready when they pass their checks.
func setupChecks(mgr ctrl.Manager, b base) error {
	sites := func(ctx context.Context, object *v1.Site) (ctrl.Result, error) {
		return b.recheck(ctx, object.DeepCopy(), object, &object.Status, "the site can run machines")
	}
	// A check's own report must not set off the next.
	return ctrl.NewControllerManagedBy(mgr).For(&v1.Site{}, builder.WithPredicates(predicate.GenerationChangedPredicate{})).
		WithOptions(queue.Paced(controller.Options{})).
		WatchesRawSource(b.onCredentials(itself)).
		Complete(reconcile.AsReconciler(b.client, objectReconciler[*v1.Site](sites)))
}

type objectReconciler[T client.Object] func(context.Context, T) (ctrl.Result, error)

func (f objectReconciler[T]) Reconcile(ctx context.Context, object T) (ctrl.Result, error) {
	return f(ctx, object)
}

func (b base) recheck(ctx context.Context, before, object client.Object, status *v1.Status, passed string) (ctrl.Result, error) {
	set := setOf(object)
	options, err := b.options(ctx, b.live, set)
	if err != nil {
		return ctrl.Result{}, err
	}
	findings := check(ctx, set, options).Findings
	verdict := verdictOf(findings, passed)
	if unchecked := findings.Unchecked(); unchecked != nil && !findings.Refused() && !b.simulated {
		verdict = explain.Verdict{Reason: v1.ReasonNotChecked, Message: finding.Sentence(unchecked[0])}
	}
	if err := b.report(ctx, before, object, status, verdict); err != nil {
		return ctrl.Result{}, err
	}
	if verdict.State != explain.Settled {
		return ctrl.Result{RequeueAfter: recheckEvery}, nil
	}
	return ctrl.Result{RequeueAfter: passedRecheckEvery}, nil
}

func itself(_ context.Context, object client.Object) []ctrl.Request {
	return []ctrl.Request{{NamespacedName: client.ObjectKeyFromObject(object)}}
}

func (b base) imagesOfSite(ctx context.Context, site client.Object) []ctrl.Request {
	var images v1.NodeImageList
	if err := b.client.List(ctx, &images); err != nil {
		ctrl.LoggerFrom(ctx).Error(err, "Cannot list NodeImages")
	}
	var requests []ctrl.Request
	for _, image := range images.Items {
		if image.Spec.Site == site.GetName() {
			requests = append(requests, ctrl.Request{NamespacedName: client.ObjectKeyFromObject(&image)})
		}
	}
	return requests
}
