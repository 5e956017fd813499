package v1

import "k8s.io/apimachinery/pkg/runtime"

// Component holds the settings of one of Kubernetes' programs.
type Component struct {
	// ExtraArgs are command-line flags, named without their dashes.
	// +optional
	ExtraArgs map[string]string `json:"extraArgs,omitempty"`
}

// File is a file on machines. Whoever can read the cluster can read it, so it
// is no place for a secret.
type File struct {
	// Path is absolute.
	Path string `json:"path"`
	// Content is written as it is.
	// +optional
	Content string `json:"content,omitempty"`
	// Permissions are in octal. Default: "0644".
	// +optional
	Permissions string `json:"permissions,omitempty"`
	// Groups names the node groups, or "control-plane", that get the file. Default: all.
	// +optional
	// +listType=atomic
	Groups []string `json:"groups,omitempty"`
}

// Patch is one JSON Patch operation on the rendered objects of a kind.
type Patch struct {
	// Kind is a kind that "slipway render" prints, such as KubeadmControlPlane.
	Kind string `json:"kind"`
	// Group narrows the patch to one node group's object, or to that of "control-plane".
	// +optional
	Group string `json:"group,omitempty"`
	// Op is add, replace or remove. Default: add, which also makes missing parents.
	// +optional
	Op string `json:"op,omitempty"`
	// Path is a JSON Pointer below /spec.
	Path string `json:"path"`
	// Value is what add and replace put there.
	// +optional
	// +kubebuilder:validation:Schemaless
	// +kubebuilder:pruning:PreserveUnknownFields
	Value *runtime.RawExtension `json:"value,omitempty"`
}

// The operations of a Patch.
const (
	PatchAdd     = "add"
	PatchReplace = "replace"
	PatchRemove  = "remove"
)

// Healing says when a machine is replaced unasked, and how long waits may
// last. Times have a unit, as in "90s" or "5m".
type Healing struct {
	// Enabled replaces machines that fail their health checks. Default: true.
	// +optional
	Enabled *bool `json:"enabled,omitempty"`

	// UnhealthyAfter is how long a node may be not ready. Default: 5m.
	// +optional
	UnhealthyAfter string `json:"unhealthyAfter,omitempty"`

	// StartupTimeout is how long a machine may take to become a node. Default: 20m.
	// +optional
	StartupTimeout string `json:"startupTimeout,omitempty"`

	// DrainTimeout is how long a drain may last before the machine is deleted with
	// its pods, whatever their disruption budgets say. Default: no limit.
	// +optional
	DrainTimeout string `json:"drainTimeout,omitempty"`

	// VolumeDetachTimeout is how long a drained machine waits for its volumes to
	// be detached. Default: 10m.
	// +optional
	VolumeDetachTimeout string `json:"volumeDetachTimeout,omitempty"`

	// ProgressDeadline is how long any one wait may last before the cluster is
	// reported as Stalled. Default: 15m.
	// +optional
	ProgressDeadline string `json:"progressDeadline,omitempty"`

	// RenewCertificates replaces a control-plane machine 30 days before its
	// certificates expire. Default: true.
	// +optional
	RenewCertificates *bool `json:"renewCertificates,omitempty"`
}
