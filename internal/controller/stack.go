package controller

import (
	"cmp"
	"context"
	"fmt"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/util/workqueue"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/controller"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/explain"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/review"
	"github.com/slipway-k8s/slipway/internal/stack"
	"github.com/slipway-k8s/slipway/internal/versions"
)

const (
	// changePoll is how often a change looks at what it waits for, of which most cannot be watched.
	changePoll = 250 * time.Millisecond
	// refetchAfter is the pause between tries of a release that could not be had.
	refetchAfter = 5 * time.Minute
)

// stackReconciler has the manager run what the Stack pins.
type stackReconciler struct {
	base
	// started is when this process did. Time in which no manager ran counts toward no limit.
	started time.Time
}

func (r stackReconciler) setup(mgr ctrl.Manager) error {
	return ctrl.NewControllerManagedBy(mgr).For(&v1.Stack{}).
		WithOptions(controller.Options{RateLimiter: workqueue.NewTypedItemExponentialFailureRateLimiter[ctrl.Request](changePoll, recheckEvery)}).
		Complete(r)
}

// Reconcile implements reconcile.Reconciler. It takes one step, and stores where
// it has come to before the next, since a step may restart this process.
func (r stackReconciler) Reconcile(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	// Repeating a phase that is over would undo the next.
	object, err := find[v1.Stack](ctx, r.live, request.NamespacedName)
	if object == nil {
		return ctrl.Result{}, err
	}
	before := object.DeepCopy()
	step := r.settle
	if change := object.Status.Change; change != nil && change.Phase != v1.PhaseStopped {
		step = r.advance
	}
	verdict, failure := step(ctx, object)
	switch {
	case apierrors.IsConflict(failure), ctx.Err() != nil:
		return ctrl.Result{RequeueAfter: changePoll}, nil
	case failure != nil:
		verdict = explain.Verdict{Reason: v1.ReasonRetrying, Message: finding.Printable(failure.Error())}
	}
	verdict.Message = verdict.Line()
	if err := r.report(ctx, before, object, &object.Status.Status, verdict); err != nil || failure != nil {
		return ctrl.Result{}, cmp.Or(failure, err)
	}
	if verdict.State == explain.Reconciling {
		return ctrl.Result{RequeueAfter: changePoll}, nil
	}
	return ctrl.Result{RequeueAfter: recheckEvery}, nil
}

// settle begins a change if the spec calls for one, and otherwise says how what runs is doing.
func (r stackReconciler) settle(ctx context.Context, object *v1.Stack) (explain.Verdict, error) {
	status, set := &object.Status, setOf(object)
	options, err := r.options(ctx, r.client, set)
	if err != nil {
		return explain.Verdict{}, err
	}
	state := &options.Held.Stack
	state.Stored = object
	status.Installed = state.Installed()
	// The roster may be from before a restore.
	if err := r.runner.Run(status.Installed); err != nil {
		return explain.Verdict{}, err
	}
	if change := status.Change; change != nil && object.Annotations[v1.AnnotationResume] == change.ID {
		return r.finish(ctx, object)
	}
	attempt := object.Annotations[v1.AnnotationAttempt]
	isRetry := attempt != status.Attempt
	if f := status.Failure; f != nil {
		if !isRetry && f.Generation == object.Generation && (f.Reason == v1.ReasonStartFailed || time.Since(f.Time.Time) < refetchAfter) {
			return verdictOnFailed(f), nil
		}
		status.Failure = nil
	}
	if findings := review.Documents(set, options).Findings; findings.Refused() {
		status.Attempt = attempt
		return verdictOf(findings, ""), nil
	}
	catalogue, err := options.Catalogue()
	if err != nil {
		return explain.Verdict{}, err
	}
	wanted := state.Wanted(catalogue, object.Spec)
	if isRetry {
		if err := r.forgetBroken(wanted); err != nil {
			return explain.Verdict{}, err
		}
	}
	if len(stack.Changes(status.Installed, wanted)) > 0 {
		return r.begin(ctx, object, wanted)
	}
	if status.Attempt = attempt; status.Change != nil {
		return verdictOnStopped(status.Change), nil
	}
	return r.rest(object, catalogue.Explain(pinsInForce(*state, object)))
}

// pinsInForce takes from the spec what is only recorded, and the rest from what runs.
func pinsInForce(state stack.State, object *v1.Stack) versions.Pins {
	pins := state.PinsOf(object.Spec)
	for _, installed := range object.Status.Installed {
		pins[installed.Name] = installed.Version
	}
	return pins
}

// forgetBroken has a component whose manager keeps dying fetched and installed anew.
func (r stackReconciler) forgetBroken(wanted []v1.Installed) error {
	observed, err := r.runner.Observe()
	for _, trouble := range observed.Down {
		for i := range wanted {
			if wanted[i].Name == trouble.Component && trouble.Deaths >= startAttempts {
				wanted[i].Release = ""
			}
		}
	}
	return err
}

func (r stackReconciler) rest(object *v1.Stack, pins []v1.Pin) (explain.Verdict, error) {
	object.Status.Components = pins
	observed, err := r.runner.Observe()
	switch {
	case err != nil:
		return explain.Verdict{}, err
	case len(observed.Down) > 0 && observed.Down[0].Deaths >= startAttempts:
		return explain.Verdict{
			State: explain.Stalled, Reason: v1.ReasonComponentDown, Message: describeTrouble(observed.Down[0]),
			Cure: `it is restarted for ever; "slipway stack apply" installs it anew`,
		}, nil
	case len(observed.Down) > 0:
		return explain.Verdict{Reason: v1.ReasonComponentDown, Message: describeTrouble(observed.Down[0])}, nil
	case !observed.Current:
		return explain.Verdict{Reason: v1.ReasonComponentDown, Message: "the plane is starting"}, nil
	}
	return explain.Verdict{State: explain.Settled, Reason: v1.ReasonReady, Message: "running " + stack.Describe(object.Status.Installed)}, r.runner.Keep(object.Status.Installed)
}

func verdictOnFailed(failure *v1.StackFailure) explain.Verdict {
	return explain.Verdict{
		State: explain.Stalled, Reason: failure.Reason, Message: failure.Problem,
		Cure: `what ran before still does; correct the cause, and run "slipway stack apply"`,
	}
}

func verdictOnStopped(change *v1.StackChange) explain.Verdict {
	return explain.Verdict{
		State: explain.Stalled, Reason: v1.ReasonChangeStopped, Message: "the clusters stay paused, because " + change.Problem,
		Cure: fmt.Sprintf(`go back to %s with "slipway stack apply", or go on with "slipway stack resume"`, stack.Describe(stack.Without(change.Proven, change.To))),
	}
}
