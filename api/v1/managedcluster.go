package v1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// ManagedCluster is a Kubernetes cluster that Slipway makes and keeps.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:shortName=mc,categories=slipway
// +kubebuilder:printcolumn:name="Site",type=string,JSONPath=`.spec.site`
// +kubebuilder:printcolumn:name="Version",type=string,JSONPath=`.status.version`
// +kubebuilder:printcolumn:name="Nodes",type=string,JSONPath=`.status.nodes`
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:printcolumn:name="Status",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
type ManagedCluster struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitzero"`

	// Spec is the cluster that is asked for.
	Spec ManagedClusterSpec `json:"spec"`
	// Status is the cluster that exists.
	// +optional
	// +kubebuilder:default={"observedGeneration":-1}
	Status ManagedClusterStatus `json:"status,omitzero"`
}

// ManagedClusterSpec is the cluster that is asked for.
type ManagedClusterSpec struct {
	// Site is the name of the Site where the machines run.
	Site string `json:"site"`

	// Version is a Kubernetes minor ("1.34"), which takes the newest patch that
	// the site has an image for, or an exact patch ("1.34.3").
	Version string `json:"version"`

	// Image names the NodeImage to use, where several have the version.
	// +optional
	Image string `json:"image,omitempty"`

	// ControlPlane describes the machines that run the API server and etcd.
	// +optional
	ControlPlane ControlPlane `json:"controlPlane,omitzero"`

	// NodeGroups describe the workers.
	// +optional
	// +listType=map
	// +listMapKey=name
	NodeGroups []NodeGroup `json:"nodeGroups,omitempty"`

	// Network holds the address ranges inside the cluster.
	// +optional
	Network ClusterNetwork `json:"network,omitzero"`
}

// ControlPlane describes the machines that run the API server and etcd.
type ControlPlane struct {
	// Replicas is 1, 3, 5 or 7. Default: 1.
	// +optional
	Replicas *int32 `json:"replicas,omitempty"`

	// Size is the size of each machine.
	// +optional
	Size MachineSize `json:"size,omitzero"`
}

// NodeGroup is a set of identical workers.
type NodeGroup struct {
	// Name becomes part of the name of each node.
	Name string `json:"name"`

	// Replicas is the number of workers. Default: 1.
	// +optional
	Replicas *int32 `json:"replicas,omitempty"`

	// Size is the size of each machine.
	// +optional
	Size MachineSize `json:"size,omitzero"`
}

// MachineSize is the size of one machine.
type MachineSize struct {
	// CPU is the number of cores. Default: 2.
	// +optional
	CPU *int32 `json:"cpu,omitempty"`

	// Memory is a size with its unit, such as 4Gi. Default: 4Gi.
	// +optional
	Memory string `json:"memory,omitempty"`

	// Disk is the size of the system disk with its unit, such as 40Gi.
	// Default: what the site gives.
	// +optional
	Disk string `json:"disk,omitempty"`
}

// ClusterNetwork holds the address ranges inside a cluster.
type ClusterNetwork struct {
	// Pods is the IPv4 range for pods. Each node takes a /24. Default: 10.244.0.0/16.
	// +optional
	Pods string `json:"pods,omitempty"`

	// Services is the IPv4 range for Services. Default: 10.96.0.0/16.
	// +optional
	Services string `json:"services,omitempty"`

	// Domain is the DNS suffix of Services. Default: cluster.local.
	// +optional
	Domain string `json:"domain,omitempty"`
}

// ManagedClusterStatus is the cluster that exists.
type ManagedClusterStatus struct {
	Status `json:",inline"`

	// Version is the exact Kubernetes version that spec.version resolved to.
	// +optional
	Version string `json:"version,omitempty"`

	// Image is the NodeImage that the machines boot.
	// +optional
	Image string `json:"image,omitempty"`

	// Endpoint is the URL of the cluster's API server.
	// +optional
	Endpoint string `json:"endpoint,omitempty"`

	// Nodes is the number of ready nodes over the number asked for, such as "2/3".
	// +optional
	Nodes string `json:"nodes,omitempty"`

	// ControlPlane counts the control-plane machines.
	// +optional
	ControlPlane MachineCounts `json:"controlPlane,omitzero"`

	// NodeGroups counts the machines of each group.
	// +optional
	// +listType=map
	// +listMapKey=name
	NodeGroups []NodeGroupStatus `json:"nodeGroups,omitempty"`
}

// NodeGroupStatus counts the machines of one group.
type NodeGroupStatus struct {
	// Name is the group's name.
	Name string `json:"name"`

	MachineCounts `json:",inline"`
}

// MachineCounts compares the machines asked for with those that exist.
type MachineCounts struct {
	// Desired is the number asked for.
	Desired int32 `json:"desired"`
	// Current is the number that exist.
	Current int32 `json:"current"`
	// Ready is the number that are healthy nodes of the right version.
	Ready int32 `json:"ready"`
}

// ManagedClusterList is a list of ManagedClusters.
//
// +kubebuilder:object:root=true
type ManagedClusterList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitzero"`
	Items           []ManagedCluster `json:"items"`
}
