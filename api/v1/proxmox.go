package v1

// ProxmoxSite holds the settings of a Proxmox VE cluster.
type ProxmoxSite struct {
	// URL is the address of the API, such as https://pve.example.org:8006.
	URL string `json:"url"`

	// Nodes lists the Proxmox hosts on which machines may run.
	// +listType=atomic
	Nodes []string `json:"nodes"`

	// Storage holds the machines' disks.
	Storage string `json:"storage"`

	// AllowedStorages lists other storages that a cluster or group may choose. Default: none.
	// +optional
	// +listType=atomic
	AllowedStorages []string `json:"allowedStorages,omitempty"`

	ProxmoxNetwork `json:",inline"`

	// Pool is the resource pool that machines are put in. Default: none.
	// +optional
	Pool string `json:"pool,omitempty"`

	// MaxMemoryPercent is how much of a host's memory its guests may be given
	// together. Over 100, memory is overcommitted. Default: 100.
	// +optional
	MaxMemoryPercent *int32 `json:"maxMemoryPercent,omitempty"`

	// VMIDs is the range from which each cluster takes its own VM IDs. Default: 100000-999999.
	// +optional
	VMIDs string `json:"vmIDs,omitempty"`

	// VMIDsPerCluster is how many a cluster takes, for life. Default: 1000.
	// +optional
	VMIDsPerCluster *int32 `json:"vmIDsPerCluster,omitempty"`
}

// ProxmoxNetwork says how machines are plugged into a network.
type ProxmoxNetwork struct {
	// Bridge is a bridge or SDN VNet that every host has.
	// +optional
	Bridge string `json:"bridge,omitempty"`

	// VLAN is the tag of the machines' traffic. Default: untagged.
	// +optional
	VLAN *int32 `json:"vlan,omitempty"`

	// MTU is that of the machines' interface. Default: Proxmox's.
	// +optional
	MTU *int32 `json:"mtu,omitempty"`
}

// ProxmoxPlacement narrows where machines go.
type ProxmoxPlacement struct {
	// Nodes lists some of the Site's hosts.
	// +optional
	// +listType=atomic
	Nodes []string `json:"nodes,omitempty"`

	// Storage is the Site's storage, or one of its allowedStorages.
	// +optional
	Storage string `json:"storage,omitempty"`
}
