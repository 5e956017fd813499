package controller

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/util/workqueue"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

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
	// started is when this process took up the Stack. Time in which no manager ran counts toward no limit.
	started time.Time
}

func (r stackReconciler) setup(mgr ctrl.Manager) error {
	// A replica may have stood by for long before it came to lead.
	started := sync.OnceValue(time.Now)
	return ctrl.NewControllerManagedBy(mgr).For(&v1.Stack{}).
		WithOptions(controller.Options{RateLimiter: workqueue.NewTypedItemExponentialFailureRateLimiter[ctrl.Request](changePoll, recheckEvery)}).
		Complete(reconcile.Func(func(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
			r.started = started()
			return r.Reconcile(ctx, request)
		}))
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
	case ctx.Err() != nil:
		// This process is being stopped, perhaps by the step itself.
		return ctrl.Result{}, nil //nolint:nilerr // Its successor repeats the step.
	case apierrors.IsConflict(failure):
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
	// The roster may be from before a restore. A release that is missing is fetched again below.
	if err := r.runner.Run(status.Installed); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return explain.Verdict{}, err
	}
	attempt := object.Annotations[v1.AnnotationAttempt]
	isRetry := attempt != status.Attempt
	if change := status.Change; change != nil && object.Annotations[v1.AnnotationResume] == change.ID {
		// If resuming does not work, what is asked next may be its cure.
		if verdict, err := r.finish(ctx, object); err == nil || !isRetry && object.Generation == change.Generation {
			return verdict, err
		}
	}
	if f := status.Failure; f != nil {
		if !isRetry && f.Generation == object.Generation && (f.Reason == v1.ReasonStartFailed || time.Since(f.Time.Time) < refetchAfter) {
			return verdictOnStall(status), nil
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
	if err := r.forgetBroken(wanted, isRetry); err != nil {
		return explain.Verdict{}, err
	}
	if len(stack.Changes(status.Installed, wanted)) > 0 {
		return r.begin(ctx, object, wanted)
	}
	if status.Attempt = attempt; status.Change != nil {
		return verdictOnStall(status), nil
	}
	return r.rest(ctx, object, catalogue.Explain(pinsInForce(*state, object)))
}

// pinsInForce takes from the spec what is only recorded, and the rest from what runs.
func pinsInForce(state stack.State, object *v1.Stack) versions.Pins {
	pins := state.PinsOf(object.Spec)
	for _, installed := range object.Status.Installed {
		pins[installed.Name] = installed.Version
	}
	return pins
}

// forgetBroken has a component fetched and installed anew if its files are gone or, on request, if its manager keeps dying.
func (r stackReconciler) forgetBroken(wanted []v1.Installed, onRequest bool) error {
	observed, err := r.runner.Observe()
	for i := range wanted {
		if !r.runner.Has(wanted[i]) || onRequest && dying(observed.Unsteady(wanted[i:i+1], quietTime)) != nil {
			wanted[i].Release = ""
		}
	}
	return err
}

func (r stackReconciler) rest(ctx context.Context, object *v1.Stack, pins []v1.Pin) (explain.Verdict, error) {
	installed := object.Status.Installed
	object.Status.Components = pins
	observed, err := r.runner.Observe()
	if err != nil {
		return explain.Verdict{}, err
	}
	down := observed.Unsteady(installed, 0)
	switch dead := dying(down); {
	case dead != nil:
		return explain.Verdict{
			State: explain.Stalled, Reason: v1.ReasonComponentDown, Message: describeTrouble(*dead),
			Cure: `it is restarted for ever; "slipway stack apply" installs it anew`,
		}, nil
	case len(down) > 0:
		return explain.Verdict{Reason: v1.ReasonComponentDown, Message: describeTrouble(down[0])}, nil
	case !observed.Current:
		return explain.Verdict{Reason: v1.ReasonComponentDown, Message: "the manager is starting"}, nil
	}
	return explain.Verdict{State: explain.Settled, Reason: v1.ReasonReady, Message: "running " + stack.Describe(installed)},
		errors.Join(r.releases.Commit(ctx, installed), r.runner.Keep(installed))
}

// verdictOnStall is for a Stack whose spec has failed, or whose change has stopped, or both.
func verdictOnStall(status *v1.StackStatus) explain.Verdict {
	change, failure := status.Change, status.Failure
	if change == nil {
		return explain.Verdict{
			State: explain.Stalled, Reason: failure.Reason, Message: failure.Problem,
			Cure: `what ran before still does; correct the cause, and run "slipway stack apply"`,
		}
	}
	verdict := explain.Verdict{
		State: explain.Stalled, Reason: v1.ReasonChangeStopped, Message: "the clusters stay paused, because " + change.Problem,
		Cure: `apply a Stack that works, or go on with "slipway stack resume"`,
	}
	if earlier := stack.Replaced(change.Proven, status.Installed); len(earlier) > 0 {
		verdict.Cure = fmt.Sprintf(`go back to the earlier pin of %s with "slipway stack apply", or go on with "slipway stack resume"`, stack.Describe(earlier))
	}
	if failure != nil {
		verdict.Message += "; and " + failure.Problem
	}
	return verdict
}
