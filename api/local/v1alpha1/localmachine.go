package v1alpha1

import (
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
)

// LocalMachine is a system container that boots systemd and cloud-init.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:categories=cluster-api
// +kubebuilder:metadata:labels="cluster.x-k8s.io/v1beta2=v1alpha1"
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Reason",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type LocalMachine struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitzero"`

	Spec LocalMachineSpec `json:"spec"`
	// +optional
	Status LocalMachineStatus `json:"status,omitzero"`
}

// LocalMachineSpec is a machine's image and limits.
type LocalMachineSpec struct {
	// Image is the ref of a node image in the cluster's directory.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=128
	Image string `json:"image"`

	// CPU limits the machine to this many cores' worth of time.
	// +kubebuilder:validation:Minimum=1
	CPU int32 `json:"cpu"`

	// Memory limits the machine's memory.
	Memory resource.Quantity `json:"memory"`

	// ProviderID is slipway:///NAME, which the kubelet also puts on its Node.
	// The provider sets it.
	// +optional
	ProviderID string `json:"providerID,omitempty"`
}

// LocalMachineStatus is what the provider found on the host.
type LocalMachineStatus struct {
	// +optional
	Initialization Initialization `json:"initialization,omitzero"`

	// Addresses holds the machine's host name and IP address.
	// +optional
	Addresses []clusterv1.MachineAddress `json:"addresses,omitempty"`

	// BootedAt is when the machine's first process first started.
	// +optional
	BootedAt *metav1.MicroTime `json:"bootedAt,omitempty"`

	// BootstrappedAt is when kubeadm succeeded inside the machine.
	// +optional
	BootstrappedAt *metav1.MicroTime `json:"bootstrappedAt,omitempty"`

	// Conditions holds Ready.
	// +optional
	// +listType=map
	// +listMapKey=type
	Conditions []metav1.Condition `json:"conditions,omitempty"`
}

// LocalMachineList is a list of LocalMachines.
//
// +kubebuilder:object:root=true
type LocalMachineList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitzero"`
	Items           []LocalMachine `json:"items"`
}

// LocalMachineTemplate is what Cluster API stamps LocalMachines from.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:categories=cluster-api
// +kubebuilder:metadata:labels="cluster.x-k8s.io/v1beta2=v1alpha1"
type LocalMachineTemplate struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitzero"`

	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="a template is immutable; create another"
	Spec LocalMachineTemplateSpec `json:"spec"`
}

// LocalMachineTemplateSpec wraps the template, as the contract requires.
type LocalMachineTemplateSpec struct {
	Template LocalMachineTemplateResource `json:"template"`
}

// LocalMachineTemplateResource is the machine to make.
type LocalMachineTemplateResource struct {
	Spec LocalMachineSpec `json:"spec"`
}

// LocalMachineTemplateList is a list of LocalMachineTemplates.
//
// +kubebuilder:object:root=true
type LocalMachineTemplateList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitzero"`
	Items           []LocalMachineTemplate `json:"items"`
}
