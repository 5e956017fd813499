package v1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// ReasonAutoscaler is given for a cluster that is whole but for its autoscaler.
const ReasonAutoscaler = "AutoscalerNotRunning"

// Autoscale leaves a group's count to the cluster's autoscaler, within bounds.
type Autoscale struct {
	// Min is the least number of workers. It may be 0. Default: 1.
	// +optional
	Min *int32 `json:"min,omitempty"`

	// Max is the greatest. It is required, here or in the template.
	// +optional
	Max *int32 `json:"max,omitempty"`
}

// AutoscalerPin is a release of cluster-autoscaler. It serves the Kubernetes minor of its own version.
type AutoscalerPin struct {
	// Version is the release's tag.
	Version string `json:"version"`
	// Repository is where upstream publishes its image.
	Repository string `json:"repository"`
}

// AutoscalerState says how far an autoscaler has come.
type AutoscalerState string

// The states.
const (
	AutoscalerStarting AutoscalerState = "Starting"
	AutoscalerRunning  AutoscalerState = "Running"
	AutoscalerFailing  AutoscalerState = "Failing"
	// AutoscalerStopped is the state while the cluster is paused.
	AutoscalerStopped AutoscalerState = "Stopped"
	// AutoscalerSimulated says that the plane is simulated, and runs none.
	AutoscalerSimulated AutoscalerState = "Simulated"
)

// AutoscalerStatus is the state of a cluster's autoscaler.
type AutoscalerStatus struct {
	// Version is that of cluster-autoscaler.
	Version string `json:"version"`
	// State is Starting, Running, Failing, Stopped or Simulated.
	State AutoscalerState `json:"state"`
	// Since is when it came into that state.
	Since metav1.Time `json:"since"`
	// Message says why it does not run.
	// +optional
	Message string `json:"message,omitempty"`
	// Cure says what to do if it stays so.
	// +optional
	Cure string `json:"cure,omitempty"`
}
