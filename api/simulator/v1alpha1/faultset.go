package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// MaxFaults is how many faults a cluster can have at once.
const MaxFaults = 100

// FaultKind is a way in which a simulated cluster goes wrong.
// +kubebuilder:validation:Enum=never-boots;dead-node;wrong-kubelet;blocked-drain;unreachable;deprecated-api
type FaultKind string

// The kinds of fault.
const (
	NeverBoots    FaultKind = "never-boots"
	DeadNode      FaultKind = "dead-node"
	WrongKubelet  FaultKind = "wrong-kubelet"
	BlockedDrain  FaultKind = "blocked-drain"
	Unreachable   FaultKind = "unreachable"
	DeprecatedAPI FaultKind = "deprecated-api"
)

// FaultSet holds the faults of the simulated cluster that has its name. It may
// be older than the cluster, and is deleted with it.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
type FaultSet struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitzero"`

	// +optional
	Spec FaultSetSpec `json:"spec"`
	// +optional
	Status FaultSetStatus `json:"status,omitzero"`
}

// FaultSetSpec lists a cluster's faults.
type FaultSetSpec struct {
	// Faults are in the order of their arrival. One that names a machine is
	// dropped when there is no such machine.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=100
	Faults []Fault `json:"faults,omitempty"`
}

// Fault is one thing that is wrong.
// +kubebuilder:validation:XValidation:rule="has(self.machine) == (self.kind in ['dead-node', 'blocked-drain'])",message="give a machine for dead-node and blocked-drain, and for no other kind"
// +kubebuilder:validation:XValidation:rule="has(self.kubelet) == (self.kind == 'wrong-kubelet')",message="give a kubelet for wrong-kubelet, and for no other kind"
// +kubebuilder:validation:XValidation:rule="!has(self.group) || self.kind in ['never-boots', 'wrong-kubelet']",message="give a group only for never-boots and wrong-kubelet"
type Fault struct {
	Kind FaultKind `json:"kind"`

	// Group confines the fault to a node group, or to control-plane.
	// +optional
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=63
	Group string `json:"group,omitempty"`

	// Machine is the machine that has the fault.
	// +optional
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	Machine string `json:"machine,omitempty"`

	// Kubelet is the version that new machines report, such as 1.33.0.
	// +optional
	// +kubebuilder:validation:Pattern=`^1\.(0|[1-9][0-9]{0,2})\.(0|[1-9][0-9]{0,2})$`
	Kubelet string `json:"kubelet,omitempty"`
}

// FaultSetStatus says how far the simulator has got.
type FaultSetStatus struct {
	// ObservedGeneration is the generation whose faults are in effect.
	// +optional
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`
}

// FaultSetList is a list of FaultSets.
//
// +kubebuilder:object:root=true
type FaultSetList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitzero"`
	Items           []FaultSet `json:"items"`
}
