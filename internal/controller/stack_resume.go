package controller

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/explain"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/stack"
)

// resume takes a change through its last two phases. If they cannot be ended, it
// stops, since only then is another spec taken.
func (r stackReconciler) resume(ctx context.Context, object *v1.Stack) (explain.Verdict, error) {
	change := object.Status.Change
	verdict, err := r.watch(ctx, object)
	if err != nil && !apierrors.IsConflict(err) && ctx.Err() == nil && (r.isOverdue(change) || object.Generation != change.Generation) {
		// They may be as impossible to pause as to resume.
		_ = r.pauseAgain(ctx)
		return halt(object, "they could not be resumed: "+err.Error()), nil
	}
	return verdict, err
}

// objection says why the clusters should not be resumed under what now runs, or returns "".
func (r stackReconciler) objection(ctx context.Context, object *v1.Stack) (string, error) {
	change, installed := object.Status.Change, object.Status.Installed
	// An earlier stop stands for as long as all that led to it still runs.
	if suspects := stack.Replaced(change.From, change.Proven); change.Problem != "" && len(suspects) > 0 && len(stack.Without(suspects, installed)) == 0 {
		return change.Problem, nil
	}
	if object.Generation == change.Generation {
		return "", nil
	}
	state, err := r.stackState(ctx, r.live, true)
	if err != nil {
		return "", err
	}
	catalogue, err := r.rules.Catalogue()
	if err == nil && len(stack.Changes(change.Proven, state.Wanted(catalogue, object.Spec))) == 0 {
		return "the Stack was changed back", nil
	}
	return "", err
}

// watch resumes one cluster and then all, for as long as nothing unasked happens in them.
func (r stackReconciler) watch(ctx context.Context, object *v1.Stack) (explain.Verdict, error) {
	change := object.Status.Change
	held, watched, err := r.watched(ctx)
	if err != nil {
		return explain.Verdict{}, err
	}
	onTrial := stack.Replaced(object.Status.Installed, change.Proven)
	if held == 0 || len(onTrial) == 0 {
		return r.finish(ctx, object)
	}
	if problem, err := r.objection(ctx, object); err != nil {
		return explain.Verdict{}, err
	} else if problem != "" {
		return r.stop(ctx, object, problem)
	}
	// Cluster API's conditions say nothing of a provider that has died.
	observed, err := r.runner.Observe()
	unsteady := observed.Unsteady(onTrial, r.quietTime())
	if dead := dying(unsteady); err != nil {
		return explain.Verdict{}, err
	} else if dead != nil && !change.Undoing {
		return r.undo(object, errors.New(describeTrouble(*dead))), nil
	}
	if change.Phase == v1.PhaseTrying && len(watched) > 0 {
		first := slices.IndexFunc(watched, func(w watchedCluster) bool { return w.key() == change.First })
		if first < 0 {
			// The smallest has the least to lose.
			change.First = slices.MinFunc(watched, func(a, b watchedCluster) int {
				return cmp.Or(len(a.machines)-len(b.machines), cmp.Compare(a.key(), b.key()))
			}).key()
			return enter(change, v1.PhaseTrying), nil
		}
		watched = watched[first : first+1]
	}

	for _, w := range watched {
		if surprise := w.surprise(change.Began); surprise != "" {
			return r.stop(ctx, object, surprise)
		}
	}
	quiet := len(unsteady) == 0
	for _, w := range watched {
		// That the pause was seen makes its end a sign of the new controllers.
		if ptr.Deref(w.Spec.Paused, false) && w.allSay(metav1.ConditionTrue) {
			if err := r.hold(ctx, w.Cluster, heldAtRest, false); err != nil {
				return explain.Verdict{}, err
			}
		}
		quiet = quiet && r.isQuiet(w)
	}
	switch overdue := r.isOverdue(change); {
	case !quiet && !overdue:
		return progress(change), nil
	case len(unsteady) > 0:
		return r.stop(ctx, object, describeTrouble(unsteady[0]))
	case change.Phase == v1.PhaseResuming:
		return r.finish(ctx, object)
	case !quiet:
		return r.stop(ctx, object, fmt.Sprintf("the new controllers had not taken up and reached %s after %s", change.First, phaseLimit))
	}
	return enter(change, v1.PhaseResuming), nil
}

// stop pauses all the clusters again, until someone decides.
func (r stackReconciler) stop(ctx context.Context, object *v1.Stack, problem string) (explain.Verdict, error) {
	if err := r.pauseAgain(ctx); err != nil {
		return explain.Verdict{}, err
	}
	return halt(object, problem), nil
}

// halt leaves the verdict to the next reconcile, which may have a new spec to take.
func halt(object *v1.Stack, problem string) explain.Verdict {
	object.Status.Change.Problem = shorten(finding.Printable(problem))
	return enter(object.Status.Change, v1.PhaseStopped)
}

// pauseAgain lets no cluster's failure keep another running.
func (r stackReconciler) pauseAgain(ctx context.Context) error {
	var failures []error
	err := r.eachHeld(ctx, func(cluster *clusterv1.Cluster) error {
		failures = append(failures, r.hold(ctx, cluster, cluster.Annotations[v1.AnnotationStackChange], true))
		return nil
	})
	return errors.Join(append(failures, err)...)
}
