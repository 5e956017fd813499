package v1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// Annotations by which a command asks something of the Stack.
const (
	// AnnotationAttempt, given a new value, has the manager try again what failed.
	AnnotationAttempt = "slipway.dev/attempt"
	// AnnotationResume holds the ID of a stopped change whose clusters are to be resumed all the same.
	AnnotationResume = "slipway.dev/resume"
)

// Reasons in a Stack's conditions, and in those of the clusters that wait for it.
const (
	ReasonFetching      = "Fetching"
	ReasonFetchFailed   = "FetchFailed"
	ReasonStackChanging = "StackChanging"
	ReasonStartFailed   = "StartFailed"
	ReasonChangeStopped = "ChangeStopped"
	ReasonComponentDown = "ComponentDown"
)

// RunMode says what does a component's work.
type RunMode string

// The modes.
const (
	// RunBuiltIn is the Cluster API that is compiled into Slipway.
	RunBuiltIn RunMode = "BuiltIn"
	// RunUpstream is the release's own manager.
	RunUpstream RunMode = "Upstream"
	// RunSimulated has only the release's CRDs, and the simulator behind them.
	RunSimulated RunMode = "Simulated"
	// RunOperator is left to cluster-api-operator.
	RunOperator RunMode = "Operator"
	// RunAdopted was in the manager's cluster already, and is left to whoever installed it.
	RunAdopted RunMode = "Adopted"
)

// Installed is Cluster API or a provider, at one version.
type Installed struct {
	// Name is the component's.
	Name string `json:"name"`
	// Version is its release.
	Version string `json:"version"`
	// Mode is BuiltIn, Upstream, Simulated, Operator or Adopted.
	Mode RunMode `json:"mode"`
	// Images are its managers', by digest.
	// +optional
	// +listType=atomic
	Images []string `json:"images,omitempty"`
	// Overrides is a hash of the pin's image, manifest and variables.
	// +optional
	Overrides string `json:"overrides,omitempty"`
	// Release names the manager's copy of what was fetched.
	// +optional
	Release string `json:"release,omitempty"`
}

// ChangePhase is how far a change has come.
type ChangePhase string

// The phases, in order. Stopped may follow either of the two before it.
const (
	PhasePausing    ChangePhase = "Pausing"
	PhaseStopping   ChangePhase = "Stopping"
	PhaseInstalling ChangePhase = "Installing"
	PhaseStarting   ChangePhase = "Starting"
	PhaseTrying     ChangePhase = "Trying"
	PhaseResuming   ChangePhase = "Resuming"
	PhaseStopped    ChangePhase = "Stopped"
)

// StackChange is all that a restarted manager needs to carry on with a change.
type StackChange struct {
	// ID names the change.
	ID string `json:"id"`
	// Generation is that of the spec which asked for it.
	Generation int64 `json:"generation"`
	// Phase is Pausing, Stopping, Installing, Starting, Trying (one cluster), Resuming (the rest) or Stopped.
	Phase ChangePhase `json:"phase"`
	// Began is when the change did.
	Began metav1.Time `json:"began"`
	// Since is when the phase did.
	Since metav1.Time `json:"since"`
	// From is what ran before.
	// +listType=atomic
	From []Installed `json:"from"`
	// To is what is to run.
	// +listType=atomic
	To []Installed `json:"to"`
	// Proven is the last set under which the clusters were at rest. Going back to it is no downgrade.
	// +listType=atomic
	Proven []Installed `json:"proven"`
	// Undoing is set once To has failed, and From is to run again.
	// +optional
	Undoing bool `json:"undoing,omitempty"`
	// First is the NAMESPACE/NAME of the cluster that is resumed first.
	// +optional
	First string `json:"first,omitempty"`
	// Problem is why the change, or the one that it follows, has stopped.
	// +optional
	Problem string `json:"problem,omitempty"`
}

// StackFailure is why a spec did not take effect.
type StackFailure struct {
	// Generation is that of the spec which asked for it.
	Generation int64 `json:"generation"`
	// Reason is FetchFailed, BackupFailed or Refused, which are tried again every five minutes, or StartFailed.
	Reason string `json:"reason"`
	// Time is when it happened.
	Time metav1.Time `json:"time"`
	// Problem is what went wrong.
	Problem string `json:"problem"`
}

// StackPlan says what a Stack among a plan's documents would change, or offers
// one where the documents need providers that the manager lacks.
type StackPlan struct {
	// Changes lists the components that would be installed, replaced or removed.
	// +optional
	// +listType=atomic
	Changes []ComponentChange `json:"changes,omitempty"`
	// Pauses is the number of clusters that may be paused meanwhile.
	// +optional
	Pauses int32 `json:"pauses,omitempty"`
	// Offers lists the sets to choose from, the least disruptive first.
	// +optional
	// +listType=atomic
	Offers []StackOffer `json:"offers,omitempty"`
}

// ComponentChange is one component's part in a change.
type ComponentChange struct {
	// Name is the component's.
	Name string `json:"name"`
	// From is the version that runs, if any.
	// +optional
	From string `json:"from,omitempty"`
	// FromMode is how that runs, where it is replaced.
	// +optional
	FromMode RunMode `json:"fromMode,omitempty"`
	// To is the version that would run, if any.
	// +optional
	To string `json:"to,omitempty"`
	// Mode is how that would run.
	// +optional
	Mode RunMode `json:"mode,omitempty"`
}

// StackOffer is one way to add what is missing.
type StackOffer struct {
	// Name is "keep", which leaves Cluster API as it is, or "declared", in which
	// every component declares support for the others.
	Name string `json:"name"`
	// Pins are those to add to the Stack, or to change in it.
	// +listType=atomic
	Pins []Pin `json:"pins"`
	// Variables holds, by component, those that the Sites ask of these pins.
	// +optional
	Variables map[string]map[string]string `json:"variables,omitempty"`
	// Undeclared lists the pairs that only the contract allows.
	// +optional
	// +listType=atomic
	Undeclared []string `json:"undeclared,omitempty"`
}
