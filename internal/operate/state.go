package operate

import (
	"regexp"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/duration"

	v1 "github.com/slipway-k8s/slipway/api/v1"
)

// ReadyCondition is nil until the manager has looked at the current spec and request.
func ReadyCondition(cluster *v1.ManagedCluster) *metav1.Condition {
	ready := meta.FindStatusCondition(cluster.Status.Conditions, v1.ConditionReady)
	// A request, being an annotation, does not raise the generation.
	if ready == nil || cluster.Status.ObservedGeneration != cluster.Generation || ready.Status == metav1.ConditionTrue && PendingRequest(cluster).Serial > 0 {
		return nil
	}
	return ready
}

// StateOf returns the condition that holds, and its message.
func StateOf(cluster *v1.ManagedCluster) (state, message string) {
	ready := ReadyCondition(cluster)
	switch {
	case ready == nil:
		return v1.ConditionReconciling, "waiting for the manager"
	case ready.Status == metav1.ConditionTrue:
		return v1.ConditionReady, ready.Message
	case meta.IsStatusConditionTrue(cluster.Status.Conditions, v1.ConditionStalled):
		return v1.ConditionStalled, ready.Message
	}
	return v1.ConditionReconciling, ready.Message
}

// Explanation says why a cluster is in its state. It is the output of "why -o".
type Explanation struct {
	// State is Ready, Reconciling or Stalled.
	State  string `json:"state"`
	Reason string `json:"reason,omitempty"`
	v1.Diagnosis
	HeldPlan  *v1.HeldPlan `json:"heldPlan,omitempty"`
	Updates   []string     `json:"updates,omitempty"`
	Simulated bool         `json:"simulated,omitempty"`
}

// ExplanationOf reads it from the status.
func ExplanationOf(cluster *v1.ManagedCluster) Explanation {
	e := Explanation{Simulated: cluster.Status.Simulated}
	e.State, e.Cause = StateOf(cluster)
	ready := ReadyCondition(cluster)
	if ready == nil {
		e.Cure = `if this lasts, see "slipway status"`
		return e
	}
	e.Reason, e.HeldPlan, e.Updates = ready.Reason, cluster.Status.HeldPlan, cluster.Status.Updates
	if cluster.Status.Why != nil {
		e.Diagnosis = *cluster.Status.Why
	}
	return e
}

var timestamp = regexp.MustCompile(`\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ`)

// WithAges adds how long ago each time was, which a status cannot hold.
func WithAges(text string) string {
	return timestamp.ReplaceAllStringFunc(text, func(found string) string {
		when, err := time.Parse(time.RFC3339, found)
		if err != nil || when.After(time.Now()) {
			return found
		}
		return found + " (" + duration.HumanDuration(time.Since(when)) + " ago)"
	})
}
