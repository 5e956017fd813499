package v1

// OpenStackSite holds the settings of one region of an OpenStack cloud.
type OpenStackSite struct {
	// AuthURL is Keystone's, such as https://cloud.example.org:5000/v3.
	AuthURL string `json:"authURL"`

	// Region is the one in the service catalogue. Default: that of the credentials.
	// +optional
	Region string `json:"region,omitempty"`

	// Interface chooses the endpoints that the manager calls: public or internal. Default: public.
	// +optional
	Interface string `json:"interface,omitempty"`

	// Flavors lists those that clusters may have. A size in cpu and memory takes
	// the smallest that fits. Default: any flavor, by its name only.
	// +optional
	// +listType=atomic
	Flavors []Flavor `json:"flavors,omitempty"`

	OpenStackSettings `json:",inline"`

	// AllowedOverrides names the settings that a cluster may change. Default:
	// bootVolume, containerVolume, controlPlaneZones, etcdVolume, keyPair and serverGroup; with magnum, all.
	// +optional
	// +listType=atomic
	AllowedOverrides []string `json:"allowedOverrides,omitempty"`
}

// Flavor is one of a cloud's fixed sizes.
type Flavor struct {
	// Name is the cloud's.
	Name string `json:"name"`
	// CPU is its number of cores.
	CPU int32 `json:"cpu"`
	// Memory is a size with its unit, such as 4Gi.
	Memory string `json:"memory"`
}

// OpenStackSettings are a Site's, or those that a cluster has in their place.
type OpenStackSettings struct {
	// ExternalNetwork, by name or ID, has the floating IPs and a new network's way out. Default: none.
	// +optional
	ExternalNetwork string `json:"externalNetwork,omitempty"`

	// Network, by name or ID, exists already. Default: each cluster gets its own, with a router.
	// +optional
	Network string `json:"network,omitempty"`

	// Subnet, by name or ID, is that network's. Default: its only one.
	// +optional
	Subnet string `json:"subnet,omitempty"`

	// NodeCIDR is the subnet of a cluster's own network. Default: 10.6.0.0/22.
	// +optional
	NodeCIDR string `json:"nodeCIDR,omitempty"`

	// DNS lists the name servers of a cluster's own network. Default: the cloud's.
	// +optional
	// +listType=atomic
	DNS []string `json:"dns,omitempty"`

	// LoadBalancer puts Octavia in front of the API. Without it there is one control-plane machine. Default: true.
	// +optional
	LoadBalancer *bool `json:"loadBalancer,omitempty"`

	// LoadBalancerProvider is Octavia's, such as amphora or ovn. Default: the cloud's.
	// +optional
	LoadBalancerProvider string `json:"loadBalancerProvider,omitempty"`

	// FloatingIP gives the API an address on the external network. Default: true if there is one.
	// +optional
	FloatingIP *bool `json:"floatingIP,omitempty"`

	// APIProxy has the manager reach an API that has no floating IP through "slipway api-proxy". Default: false.
	// +optional
	APIProxy *bool `json:"apiProxy,omitempty"`

	// ControlPlaneZones lists the availability zones that the control plane is spread over. Default: Nova chooses.
	// +optional
	// +listType=atomic
	ControlPlaneZones []string `json:"controlPlaneZones,omitempty"`

	// ShareNetwork is the ID of Manila's share network, for types whose driver handles share servers. Default: none.
	// +optional
	ShareNetwork string `json:"shareNetwork,omitempty"`

	// ShareClients lists the ranges that may mount Manila's shares, as its servers see the nodes. Default: any that reaches them.
	// +optional
	// +listType=atomic
	ShareClients []string `json:"shareClients,omitempty"`

	OpenStackMachines `json:",inline"`
}

// OpenStackMachines are the settings that may differ from group to group.
type OpenStackMachines struct {
	// BootVolume has machines boot from a Cinder volume. Default: the flavor's disk.
	// +optional
	BootVolume *Volume `json:"bootVolume,omitempty"`

	// EtcdVolume holds /var/lib/etcd on control-plane machines. Default: none.
	// +optional
	EtcdVolume *Volume `json:"etcdVolume,omitempty"`

	// ContainerVolume holds /var/lib/containerd. Default: none.
	// +optional
	ContainerVolume *Volume `json:"containerVolume,omitempty"`

	// ServerGroup, by name or ID, exists already. Default: none.
	// +optional
	ServerGroup string `json:"serverGroup,omitempty"`

	// SecurityGroups, by name or ID, are added to the cluster's own.
	// +optional
	// +listType=atomic
	SecurityGroups []string `json:"securityGroups,omitempty"`

	// KeyPair is one of the user's, for SSH. Default: none.
	// +optional
	KeyPair string `json:"keyPair,omitempty"`
}

// Volume is a disk that is made and deleted with its machine.
type Volume struct {
	// Size has a unit, such as 40Gi.
	Size string `json:"size"`
	// Type is Cinder's. Default: the cloud's.
	// +optional
	Type string `json:"type,omitempty"`
	// InMachineZone makes it in the Cinder zone that has the name of its machine's. Default: Cinder chooses.
	// +optional
	InMachineZone bool `json:"inMachineZone,omitempty"`
	// Zone names the Cinder zone instead.
	// +optional
	Zone string `json:"zone,omitempty"`
}
