package controller

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/component"
	"github.com/slipway-k8s/slipway/internal/explain"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/stack"
)

const (
	// startAttempts is how often a new manager may die before it is given up.
	startAttempts = 3
	// phaseLimit bounds each phase of a change.
	phaseLimit = 5 * time.Minute
)

// move is a change in the direction in which it now goes.
type move struct {
	*v1.StackChange
	from, to []v1.Installed
}

func moveOf(change *v1.StackChange) move {
	if change.Undoing {
		return move{change, change.To, change.From}
	}
	return move{change, change.From, change.To}
}

func (m move) incoming() []v1.Installed { return stack.Without(m.to, m.from) }

// startError is a failure that waiting does not cure.
type startError struct{ error }

// advance works on the phase of a change that is under way. Each can be repeated.
func (r stackReconciler) advance(ctx context.Context, object *v1.Stack) (explain.Verdict, error) {
	m := moveOf(object.Status.Change)
	phase, found := map[v1.ChangePhase]struct {
		work func(context.Context, move) (bool, error)
		next v1.ChangePhase
	}{
		v1.PhasePausing:    {r.prepareClusters, v1.PhaseStopping},
		v1.PhaseStopping:   {r.stopOld, v1.PhaseInstalling},
		v1.PhaseInstalling: {r.installNew, v1.PhaseStarting},
		v1.PhaseStarting:   {r.startNew, v1.PhaseTrying},
	}[m.Phase]
	if !found {
		return r.resume(ctx, object)
	}
	done, err := phase.work(ctx, m)
	if _, hopeless := errors.AsType[startError](err); !done && (hopeless || r.isOverdue(m.StackChange)) && ctx.Err() == nil {
		if !m.Undoing {
			return r.undo(object, err), nil
		}
		// There is nothing further back, and the Stack must come to take a new spec.
		done, err = true, nil
	}
	if !done {
		return progress(m.StackChange), err
	}
	if m.Phase == v1.PhaseStarting {
		object.Status.Installed = m.to
	}
	return enter(m.StackChange, phase.next), nil
}

func (r stackReconciler) isOverdue(change *v1.StackChange) bool {
	return min(time.Since(change.Since.Time), time.Since(r.started)) > phaseLimit
}

func (r stackReconciler) undo(object *v1.Stack, cause error) explain.Verdict {
	change := object.Status.Change
	if cause == nil {
		cause = fmt.Errorf("after %s, it was still %s", phaseLimit, activity(change))
	}
	fail(object, change.Generation, v1.ReasonStartFailed, "the change was undone: "+cause.Error())
	if change.Undoing = true; change.Phase == v1.PhasePausing {
		return enter(change, v1.PhaseTrying)
	}
	return enter(change, v1.PhaseStopping)
}

// prepareClusters does what needs the old managers.
func (r stackReconciler) prepareClusters(ctx context.Context, m move) (bool, error) {
	if err := r.pause(ctx, m); err != nil {
		// A webhook that is down for good must not block its own cure. The pause is made up for once it is gone.
		if observed, _ := r.runner.Observe(); len(observed.Unsteady(stack.Without(m.from, m.to), quietTime)) == 0 {
			return false, err
		}
	}
	for _, next := range m.incoming() {
		release, err := r.load(next)
		if err == nil {
			err = r.releases.Migrate(ctx, release)
		}
		if err != nil {
			return false, err
		}
	}
	return true, nil
}

func (r stackReconciler) stopOld(ctx context.Context, m move) (bool, error) {
	leaving := stack.Without(m.from, m.to)
	if observed, err := r.run(stack.Without(m.from, leaving)); err != nil || !observed.Current {
		return false, err
	}
	for _, old := range leaving {
		if old.Release == "" {
			continue
		}
		if err := r.releases.RemoveWebhooks(ctx, old.Name); err != nil {
			return false, err
		}
	}
	err := r.pause(ctx, m)
	return err == nil, err
}

func (r stackReconciler) installNew(ctx context.Context, m move) (bool, error) {
	done := true
	for _, next := range m.incoming() {
		release, err := r.load(next)
		if err != nil {
			return false, startError{err}
		} else if release == nil {
			continue
		}
		served, err := r.releases.Apply(ctx, release)
		if isRejected(err) {
			return false, startError{err}
		} else if err != nil {
			return false, err
		}
		done = done && served
	}
	return done, nil
}

// startNew removes what the old releases leave only once the new ones serve.
func (r stackReconciler) startNew(ctx context.Context, m move) (bool, error) {
	observed, err := r.run(m.to)
	if isRejected(err) {
		return false, startError{err}
	} else if err != nil || !observed.Current {
		return false, err
	}
	switch down := observed.Unsteady(m.incoming(), 0); {
	case dying(down) != nil:
		return false, startError{errors.New(describeTrouble(*dying(down)))}
	case len(down) > 0 && r.isOverdue(m.StackChange):
		return false, errors.New(describeTrouble(down[0]))
	case len(down) > 0:
		return false, nil
	}
	for _, change := range stack.Changes(m.from, m.to) {
		next, _ := stack.Find(m.to, change.Name)
		if err := r.releases.Prune(ctx, change.Name, next.Release); err != nil {
			return false, err
		}
	}
	return true, nil
}

func isRejected(err error) bool { return apierrors.IsInvalid(err) || apierrors.IsBadRequest(err) }

func (r stackReconciler) run(set []v1.Installed) (component.Observation, error) {
	if err := r.runner.Run(set); err != nil {
		return component.Observation{}, err
	}
	return r.runner.Observe()
}

// dying returns the first of some managers that has had all its attempts, if any has.
func dying(unsteady []component.Process) *component.Process {
	if i := slices.IndexFunc(unsteady, func(p component.Process) bool { return p.Deaths >= startAttempts }); i >= 0 {
		return &unsteady[i]
	}
	return nil
}

func describeTrouble(t component.Process) string {
	if t.Cause == "" {
		return fmt.Sprintf("%s is not ready (its log is %s)", t.Manager, t.Log)
	} else if t.Deaths == 0 {
		return fmt.Sprintf("%s has not started: %s", t.Manager, finding.Printable(t.Cause))
	}
	return fmt.Sprintf("%s keeps ending (its log is %s): %s", t.Manager, t.Log, finding.Printable(t.Cause))
}

func enter(change *v1.StackChange, phase v1.ChangePhase) explain.Verdict {
	change.Phase, change.Since = phase, metav1.Now()
	return progress(change)
}

func progress(change *v1.StackChange) explain.Verdict {
	message := activity(change)
	if change.Undoing {
		message = "going back: " + message
	}
	return explain.Verdict{Reason: v1.ReasonStackChanging, Message: message}
}

func activity(change *v1.StackChange) string {
	m := moveOf(change)
	leaving, incoming := stack.Without(m.from, m.to), m.incoming()
	switch {
	case m.Phase == v1.PhasePausing && len(stack.Replaced(m.from, m.to)) > 0:
		return "pausing the clusters"
	case m.Phase == v1.PhaseStopping && len(leaving) > 0:
		return "stopping " + stack.Describe(leaving)
	case (m.Phase == v1.PhaseInstalling || m.Phase == v1.PhaseStarting) && len(incoming) > 0:
		return "starting " + stack.Describe(incoming)
	case m.Phase == v1.PhaseTrying && m.First != "":
		return "resuming " + m.First + " first, and watching its machines"
	case m.Phase == v1.PhaseResuming && m.First != "":
		return "resuming the other clusters, and watching their machines"
	}
	return "changing the Stack"
}
