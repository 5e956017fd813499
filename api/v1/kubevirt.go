package v1

// KubeVirtSite holds the settings of a host cluster that runs KubeVirt.
type KubeVirtSite struct {
	// Server is the URL of the host cluster's API, whose kubeconfig is in the
	// Site's credentials. Default: the cluster that the manager runs in.
	// +optional
	Server string `json:"server,omitempty"`

	// Namespace holds the VMs. It is required with a server. Default: each cluster's own.
	// +optional
	Namespace string `json:"namespace,omitempty"`

	KubeVirtPlacement `json:",inline"`

	// AllowedStorageClasses lists others that a cluster or group may choose. Default: none.
	// +optional
	// +listType=atomic
	AllowedStorageClasses []string `json:"allowedStorageClasses,omitempty"`

	// ServiceType is that of the Service before each API server, at a Site without
	// networks: LoadBalancer or ClusterIP. Default: LoadBalancer.
	// +optional
	ServiceType string `json:"serviceType,omitempty"`
}

// KubeVirtPlacement says where in the host cluster machines and their disks are.
type KubeVirtPlacement struct {
	// StorageClass holds the disks. A Site's default is the host cluster's.
	// +optional
	StorageClass string `json:"storageClass,omitempty"`

	// NodeSelector holds labels that a host node must have. A cluster's and a group's add to the Site's.
	// +optional
	NodeSelector map[string]string `json:"nodeSelector,omitempty"`
}

// KubeVirtNetwork says how machines are plugged into a network.
type KubeVirtNetwork struct {
	// Attachment is a NetworkAttachmentDefinition, as NAME in the VMs' namespace or NAMESPACE/NAME.
	Attachment string `json:"attachment"`
}
