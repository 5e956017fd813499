package v1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// ManagedCluster is a Kubernetes cluster that Slipway makes and keeps.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:shortName=mc,categories=slipway
// +kubebuilder:printcolumn:name="Site",type=string,JSONPath=`.status.site`
// +kubebuilder:printcolumn:name="Version",type=string,JSONPath=`.status.version`
// +kubebuilder:printcolumn:name="Nodes",type=string,JSONPath=`.status.nodes`
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Certs-Expire",type=string,JSONPath=`.status.certificatesExpire`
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
	// ClusterTemplate names a ClusterTemplate in the same namespace, which gives
	// the fields that are left out here.
	// +optional
	ClusterTemplate string `json:"clusterTemplate,omitempty"`

	// Site is the name of the Site where the machines run. It is required, here
	// or in the template.
	// +optional
	Site string `json:"site,omitempty"`

	// Credentials names a Secret in this namespace, to use in place of the Site's.
	// +optional
	Credentials string `json:"credentials,omitempty"`

	// Version is a Kubernetes minor ("1.34"), which takes the newest patch that
	// the site has an image for, or an exact patch ("1.34.3"). It is required,
	// here or in the template.
	// +optional
	Version string `json:"version,omitempty"`

	// Image names the NodeImage to use, where several have the version.
	// +optional
	Image string `json:"image,omitempty"`

	// Images declares images that only this cluster has, where the Site allows it.
	// The cluster and its groups take one by its name, as they would a NodeImage.
	// +optional
	// +listType=map
	// +listMapKey=name
	Images []OwnImage `json:"images,omitempty"`

	// Bootstrap is how a machine becomes a node, for the cluster's life: kubeadm or talos. Default: kubeadm.
	// +optional
	Bootstrap string `json:"bootstrap,omitempty"`

	// Talos holds the settings that only Talos has.
	// +optional
	Talos Talos `json:"talos,omitzero"`

	// ControlPlane describes what runs the API server and etcd.
	// +optional
	ControlPlane ControlPlane `json:"controlPlane,omitzero"`

	// NodeGroups describe the workers.
	// +optional
	// +listType=map
	// +listMapKey=name
	NodeGroups []NodeGroup `json:"nodeGroups,omitempty"`

	// Network holds the cluster's addresses.
	// +optional
	Network ClusterNetwork `json:"network,omitzero"`

	SiteOverrides `json:",inline"`

	// WaivedChecks names capacity checks that only warn: memory, storage, quota, hosts.
	// +optional
	// +listType=atomic
	WaivedChecks []string `json:"waivedChecks,omitempty"`

	// APIServer holds settings of kube-apiserver.
	// +optional
	APIServer APIServer `json:"apiServer,omitzero"`

	// ControllerManager holds settings of kube-controller-manager.
	// +optional
	ControllerManager Component `json:"controllerManager,omitzero"`

	// Scheduler holds settings of kube-scheduler.
	// +optional
	Scheduler Component `json:"scheduler,omitzero"`

	// Kubelet holds settings of every node's kubelet.
	// +optional
	Kubelet Kubelet `json:"kubelet,omitzero"`

	// SSHKeys are public keys, each a line of authorized_keys, for the user "slipway"
	// on every machine. The one entry "none" sets a template's aside. Default: none.
	// +optional
	// +listType=atomic
	SSHKeys []string `json:"sshKeys,omitempty"`

	// Each of these takes the place of the Site's, where its allowedOverrides has it.
	Egress `json:",inline"`

	// Addons says what is installed in the cluster. At a cloud site, the defaults
	// give it a network, a cloud controller, storage and metrics.
	// +optional
	Addons Addons `json:"addons,omitzero"`

	// Files are written to machines before they join.
	// +optional
	// +listType=atomic
	Files []File `json:"files,omitempty"`

	// Patches change the rendered objects, in order, where the Site allows it.
	// +optional
	// +listType=atomic
	Patches []Patch `json:"patches,omitempty"`

	// Healing says when a machine is replaced unasked, and how long waits may last.
	// +optional
	Healing Healing `json:"healing,omitzero"`

	// Approval is Automatic or Manual. Manual holds a change that replaces or
	// removes machines until "slipway approve" names its plan. Default: Automatic.
	// +optional
	Approval string `json:"approval,omitempty"`

	// DeletionProtection refuses the cluster's deletion. Default: false.
	// +optional
	DeletionProtection *bool `json:"deletionProtection,omitempty"`

	// Paused stops all changes to the cluster's machines, healing included. Where a
	// file leaves it out, "slipway apply" ends no pause.
	// +optional
	Paused *bool `json:"paused,omitempty"`

	// Revision is any text. Changing it makes the cluster take the newest patch,
	// image, and values of its Site and template.
	// +optional
	Revision string `json:"revision,omitempty"`
}

// IsPaused reports whether the cluster is paused.
func (s *ManagedClusterSpec) IsPaused() bool { return s.Paused != nil && *s.Paused }

// KeepPause carries over the pause of the spec that this one takes the place of, unless it says otherwise.
func (s *ManagedClusterSpec) KeepPause(stored *ManagedClusterSpec) {
	if s.Paused == nil && stored.IsPaused() {
		s.Paused = new(true)
	}
}

// The values of spec.approval.
const (
	ApprovalAutomatic = "Automatic"
	ApprovalManual    = "Manual"
)

// ControlPlane describes what runs the API server and etcd.
type ControlPlane struct {
	// Type is machines, or kamaji for pods in the Site's hosting cluster, for the cluster's life. Default: machines.
	// +optional
	Type string `json:"type,omitempty"`

	// Replicas is 1, 3, 5 or 7 machines, by default 1; or up to 7 pods, by default 2.
	// +optional
	Replicas *int32 `json:"replicas,omitempty"`

	// Size is the size of each machine.
	// +optional
	Size MachineSize `json:"size,omitzero"`

	SiteOverrides `json:",inline"`
}

// NodeGroup is a set of identical workers.
type NodeGroup struct {
	// Name becomes part of the name of each node.
	Name string `json:"name"`

	// Replicas is the number of workers. Default: 1.
	// +optional
	Replicas *int32 `json:"replicas,omitempty"`

	// Autoscale takes the place of replicas.
	// +optional
	Autoscale *Autoscale `json:"autoscale,omitempty"`

	// Size is the size of each machine.
	// +optional
	Size MachineSize `json:"size,omitzero"`

	// Role gives each node the label node-role.kubernetes.io/ROLE. Default: worker.
	// +optional
	Role string `json:"role,omitempty"`

	// Labels are kept on each node. Changing them replaces no machine.
	// +optional
	Labels map[string]string `json:"labels,omitempty"`

	// Taints are kept on each node. Changing them replaces no machine.
	// +optional
	// +listType=atomic
	Taints []Taint `json:"taints,omitempty"`

	// Zone is the machines' failure domain, and the nodes' topology.kubernetes.io/zone.
	// +optional
	Zone string `json:"zone,omitempty"`

	// Version holds the group at a Kubernetes version of its own, as far behind
	// the control plane as the skew policy allows. Default: the cluster's.
	// +optional
	Version string `json:"version,omitempty"`

	// Image names a NodeImage for this group alone.
	// +optional
	Image string `json:"image,omitempty"`

	SiteOverrides `json:",inline"`
}

// Taint keeps pods that do not tolerate it off a node.
type Taint struct {
	// Key is a label key.
	Key string `json:"key"`
	// Value is a label value.
	// +optional
	Value string `json:"value,omitempty"`
	// Effect is NoSchedule, PreferNoSchedule or NoExecute.
	Effect string `json:"effect"`
}

// MachineSize is the size of one machine.
type MachineSize struct {
	// Flavor is one of the cloud's fixed sizes, in place of cpu and memory.
	// +optional
	Flavor string `json:"flavor,omitempty"`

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

// ClusterNetwork holds a cluster's addresses.
type ClusterNetwork struct {
	// Name is one of the Site's networks. Default: the first.
	// +optional
	Name string `json:"name,omitempty"`

	// Endpoint is the API's virtual IP, from the network's endpointAddresses. Default: the lowest free one.
	// +optional
	Endpoint string `json:"endpoint,omitempty"`

	// EndpointName is a DNS name that you have pointed at the endpoint. The API's certificate has it,
	// and on one of the Site's networks, nodes and kubeconfigs use it for life. Default: none.
	// +optional
	EndpointName string `json:"endpointName,omitempty"`

	// ServiceAddresses lists the addresses or ranges for LoadBalancer Services, from the
	// network's serviceAddresses. Default: the lowest free ones, as many as the network gives each cluster.
	// +optional
	// +listType=atomic
	ServiceAddresses []string `json:"serviceAddresses,omitempty"`

	// NodeAddresses lists the machines' addresses or ranges, from the network's
	// nodeAddresses. Default: the lowest free ones, as many as are needed.
	// +optional
	// +listType=atomic
	NodeAddresses []string `json:"nodeAddresses,omitempty"`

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

// ManagedClusterList is a list of ManagedClusters.
//
// +kubebuilder:object:root=true
type ManagedClusterList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitzero"`
	Items           []ManagedCluster `json:"items"`
}
