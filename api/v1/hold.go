package v1

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

const (
	// AnnotationPaused marks a pause of Cluster API's Cluster as Slipway's. One that another tool made, such as clusterctl, is left alone.
	AnnotationPaused = "slipway.dev/paused"
	// AnnotationStackChange marks a Cluster that takes part in a change of the Stack. Nothing else is asked of it meanwhile.
	AnnotationStackChange = "slipway.dev/stack-change"
	// AnnotationWasDeleting marks a restored Machine whose deletion had begun.
	AnnotationWasDeleting = "slipway.dev/was-deleting"
	// AnnotationForgotten marks a ManagedCluster whose deletion leaves all that it has at its site.
	AnnotationForgotten = "slipway.dev/forgotten"
	// LabelRuns is on what a manager in Kubernetes makes in order to run, and so would make again.
	LabelRuns = "slipway.dev/runs"
	// RestoreFieldManager writes a backup's objects. Admission takes those as they are.
	RestoreFieldManager = "slipway-restore"
)

// HoldState is why a manager leaves a cluster alone. It is also the reason in the cluster's conditions.
type HoldState string

// The states. A restore passes through the first four in order.
const (
	// HoldRestoring lasts while the cluster's objects are written.
	HoldRestoring HoldState = "Restoring"
	// HoldRestored lasts until someone has seen the comparison, and says to go on.
	HoldRestored HoldState = "Restored"
	// HoldClaiming lasts until the cluster names this manager as its own.
	HoldClaiming HoldState = "Claiming"
	// HoldWaking lasts until Cluster API has found the machines again.
	HoldWaking HoldState = "Waking"
	// HoldLeaving is a move to another manager.
	HoldLeaving HoldState = "Leaving"
	// HoldLost means that another manager has claimed the cluster.
	HoldLost HoldState = "Lost"
	// HoldForgetting lasts while the objects are removed, and the machines left as they are.
	HoldForgetting HoldState = "Forgetting"
)

// Hold keeps a manager from changing a cluster whose records may be out of date, or not its own.
type Hold struct {
	// State says why.
	State HoldState `json:"state"`
	// Since is when that began.
	Since metav1.Time `json:"since"`
	// Recorded is the moment that the restored objects are of.
	// +optional
	Recorded Moment `json:"recorded,omitzero"`
	// Manager is the ID of the one that has claimed a lost cluster.
	// +optional
	Manager string `json:"manager,omitempty"`
	// Comparison is absent until one has been made.
	// +optional
	Comparison *Comparison `json:"comparison,omitempty"`
}

// Moment is a point in one manager's history. It needs no clock.
type Moment struct {
	// Manager is that manager's ID.
	Manager string `json:"manager"`
	// Version is the resource version that its API server had reached.
	Version string `json:"version"`
}

// NewHold returns a hold that begins now.
func NewHold(state HoldState) *Hold { return &Hold{State: state, Since: metav1.Now()} }

// Is reports whether there is a hold, in one of the states.
func (h *Hold) Is(states ...HoldState) bool { return h != nil && slices.Contains(states, h.State) }

// Comparison holds a cluster's records to the nodes and machines that exist.
type Comparison struct {
	// Matching counts the machines on which all agree.
	Matching int32 `json:"matching"`
	// Differences lists the rest.
	// +optional
	// +listType=atomic
	Differences []Difference `json:"differences,omitempty"`
	// NotChecked says what this manager has no way to look at.
	// +optional
	NotChecked string `json:"notChecked,omitempty"`
}

// Difference is one way in which the records are wrong, or could not be checked.
type Difference struct {
	// Machine is absent where the difference is about the whole cluster.
	// +optional
	Machine string `json:"machine,omitempty"`
	// Problem is what was found.
	Problem string `json:"problem"`
	// Effect is what resuming would lead to.
	Effect string `json:"effect"`
}
