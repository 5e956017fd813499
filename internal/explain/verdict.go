package explain

import (
	"fmt"
	"time"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/spec"
)

// State is which of the three conditions holds.
type State int

// The states.
const (
	Reconciling State = iota
	Stalled
	Settled
)

// Verdict is an object's state and the reason for it.
type Verdict struct {
	State State
	// Message is the cause. Cure is empty while there is only waiting to be done.
	Reason, Message, Cure string
	Evidence              []string
	// Suspect names a machine whose boot log would add to the evidence.
	Suspect string
	// Deadline is when the verdict changes even if nothing else does.
	Deadline time.Time
}

// Line puts the cause and its cure on one line.
func (v Verdict) Line() string {
	if v.Cure == "" {
		return v.Message
	}
	return v.Message + "; " + v.Cure
}

// waiting returns a verdict on a wait that began at a time. Past the cluster's
// deadline it is Stalled, and has the cure.
func (o Observed) waiting(since time.Time, v Verdict, cure string) Verdict {
	limit := spec.HealingOf(o.Revision).ProgressDeadline
	if deadline := since.Add(limit); since.IsZero() || o.Now.Before(deadline) {
		v.Deadline = deadline
		return v
	}
	v.State, v.Cure = Stalled, cure
	v.Evidence = append(v.Evidence, fmt.Sprintf("the wait began at %s, and healing.progressDeadline is %s", stamp(since), limit))
	if v.Reason == v1.ReasonProvisioning || v.Reason == v1.ReasonWaitingForNodes {
		v.Reason, v.Message = v1.ReasonDeadlineExceeded, fmt.Sprintf("no progress for %s: %s", limit, v.Message)
	}
	return v
}

// stamp gives a time and not an age, since an age would change the status at every look.
func stamp(t time.Time) string { return t.UTC().Format(time.RFC3339) }

// Failure explains a cluster on which the manager has kept failing since a time.
func Failure(o Observed, since time.Time, message string) Verdict {
	if o.Revision == nil {
		o.Revision = &v1.ClusterRevisionSpec{}
	}
	return o.waiting(since, Verdict{Reason: v1.ReasonRetrying, Message: message}, managerLogCure)
}
