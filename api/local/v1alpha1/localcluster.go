package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
)

// LocalCluster is one cluster's network and API load balancer on the host.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:categories=cluster-api
// +kubebuilder:metadata:labels="cluster.x-k8s.io/v1beta2=v1alpha1"
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Endpoint",type=string,JSONPath=`.spec.controlPlaneEndpoint.host`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type LocalCluster struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitzero"`

	Spec LocalClusterSpec `json:"spec"`
	// +optional
	Status LocalClusterStatus `json:"status,omitzero"`
}

// LocalClusterSpec says where on the host a cluster lives.
type LocalClusterSpec struct {
	// ID names everything that the cluster has on the host.
	// +kubebuilder:validation:Pattern=`^[a-z0-9]{10}$`
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="id is immutable"
	ID string `json:"id"`

	// Directory holds node images and machines' disks.
	// +kubebuilder:validation:Pattern=`^/`
	// +kubebuilder:validation:MaxLength=200
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="directory is immutable"
	Directory string `json:"directory"`

	// CIDR is the range from which the provider takes a free /24 for the machines.
	// +kubebuilder:validation:MaxLength=18
	CIDR string `json:"cidr"`

	// Egress lets machines and pods reach the networks that the host reaches.
	// +optional
	Egress bool `json:"egress,omitempty"`

	// ControlPlaneEndpoint is the load balancer's address. The provider sets it.
	// +optional
	ControlPlaneEndpoint clusterv1.APIEndpoint `json:"controlPlaneEndpoint,omitzero"`
}

// LocalClusterStatus is what the provider found on the host.
type LocalClusterStatus struct {
	// +optional
	Initialization Initialization `json:"initialization,omitzero"`

	// Conditions holds Ready.
	// +optional
	// +listType=map
	// +listMapKey=type
	Conditions []metav1.Condition `json:"conditions,omitempty"`
}

// LocalClusterList is a list of LocalClusters.
//
// +kubebuilder:object:root=true
type LocalClusterList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitzero"`
	Items           []LocalCluster `json:"items"`
}
