package v1

// LibvirtSite holds the settings of one libvirt host.
type LibvirtSite struct {
	// URI is the daemon's, as qemu+tcp://HOST/system. The provider knows no
	// authentication, and serves one URI for the whole manager.
	URI string `json:"uri"`

	LibvirtPlacement `json:",inline"`
	LibvirtNetwork   `json:",inline"`

	// AllowedStoragePools lists others that a cluster or group may choose. Default: none.
	// +optional
	// +listType=atomic
	AllowedStoragePools []string `json:"allowedStoragePools,omitempty"`

	// MaxMemoryPercent is how much of the host's memory its running VMs may be
	// given together. Over 100, memory is overcommitted. Default: 100.
	// +optional
	MaxMemoryPercent *int32 `json:"maxMemoryPercent,omitempty"`
}

// LibvirtPlacement says where machines' disks are made.
type LibvirtPlacement struct {
	// StoragePool is the name of a pool of files. A Site's default is "default".
	// +optional
	StoragePool string `json:"storagePool,omitempty"`
}

// LibvirtNetwork says how machines are plugged into a network.
type LibvirtNetwork struct {
	// Network is the name of a virtual network with libvirt's own DHCP. A Site's default is "default".
	// +optional
	Network string `json:"network,omitempty"`
}
