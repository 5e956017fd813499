package v1

// ManagedClusterStatus is the cluster that exists.
type ManagedClusterStatus struct {
	Status `json:",inline"`

	// Site is the Site where the machines run.
	// +optional
	Site string `json:"site,omitempty"`

	// Version is the exact Kubernetes version that spec.version resolved to.
	// +optional
	Version string `json:"version,omitempty"`

	// Image is the NodeImage that the machines boot.
	// +optional
	Image string `json:"image,omitempty"`

	// Endpoint is the URL of the cluster's API server.
	// +optional
	Endpoint string `json:"endpoint,omitempty"`

	// SignIn is what "slipway kubeconfig --oidc" needs, if the cluster has an issuer.
	// +optional
	SignIn *SignIn `json:"signIn,omitempty"`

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

	// Autoscaler is there while any group autoscales.
	// +optional
	Autoscaler *AutoscalerStatus `json:"autoscaler,omitempty"`

	// Addons lists the add-ons in the order of their installation.
	// +optional
	// +listType=map
	// +listMapKey=name
	Addons []AddonStatus `json:"addons,omitempty"`

	// CertificatesExpire is the day, in UTC, on which the first control-plane
	// machine's certificates expire.
	// +optional
	CertificatesExpire string `json:"certificatesExpire,omitempty"`

	// Updates lists what the cluster would take on "slipway upgrade --refresh".
	// +optional
	// +listType=atomic
	Updates []string `json:"updates,omitempty"`

	// AwaitedImages names the NodeImages whose import the spec waits for.
	// +optional
	// +listType=atomic
	AwaitedImages []string `json:"awaitedImages,omitempty"`

	// Why explains a cluster that is not Ready.
	// +optional
	Why *Diagnosis `json:"why,omitempty"`

	// HeldPlan is the change that waits for "slipway approve".
	// +optional
	HeldPlan *HeldPlan `json:"heldPlan,omitempty"`

	// Request is the serial of the last request that was taken up.
	// +optional
	Request int32 `json:"request,omitempty"`

	// Remains lists what the cluster's deletion leaves behind at the site.
	// +optional
	// +listType=atomic
	Remains []string `json:"remains,omitempty"`

	// Simulated is true when no machine of the cluster is real.
	// +optional
	Simulated bool `json:"simulated,omitempty"`
}

// Diagnosis says why a cluster is not Ready.
type Diagnosis struct {
	// Cause is the first thing in the cluster's way.
	Cause string `json:"cause"`
	// Evidence holds what was seen, free of secrets.
	// +optional
	// +listType=atomic
	Evidence []string `json:"evidence,omitempty"`
	// Cure says what to do. It is empty while there is only waiting to be done.
	// +optional
	Cure string `json:"cure,omitempty"`
}

// HeldPlan is a change that waits for approval.
type HeldPlan struct {
	PlanSummary `json:",inline"`
	// Changes lists what the change does to machines, in order.
	// +listType=atomic
	Changes []MachineChange `json:"changes"`
}

// NodeGroupStatus counts the machines of one group.
type NodeGroupStatus struct {
	// Name is the group's name.
	Name string `json:"name"`

	// Version is the exact Kubernetes version that the group resolved to.
	// +optional
	Version string `json:"version,omitempty"`

	// Autoscale holds the group's bounds. Its desired count is then the autoscaler's.
	// +optional
	Autoscale *Autoscale `json:"autoscale,omitempty"`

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
