package v1

// VSphereSite holds the settings of a vCenter. A path is as govc shows it, or
// relative to the datacenter's own folder for that kind of thing.
type VSphereSite struct {
	// Server is the vCenter's host name or address, with a port if that is not 443.
	Server string `json:"server"`

	// Datacenter is its name, or its path if it is in a folder.
	Datacenter string `json:"datacenter"`

	VSphereLocation `json:",inline"`
	VSphereNetwork  `json:",inline"`

	// Zones lists places that fail apart, for a group's zone to name. Default: none.
	// +optional
	// +listType=atomic
	Zones []VSphereZone `json:"zones,omitempty"`

	// AllowedResourcePools lists others that a cluster or group may choose. Default: none.
	// +optional
	// +listType=atomic
	AllowedResourcePools []string `json:"allowedResourcePools,omitempty"`

	// AllowedDatastores lists others that a cluster or group may choose. Default: none.
	// +optional
	// +listType=atomic
	AllowedDatastores []string `json:"allowedDatastores,omitempty"`

	// AllowedFolders lists others that a cluster or group may choose. Default: none.
	// +optional
	// +listType=atomic
	AllowedFolders []string `json:"allowedFolders,omitempty"`

	// LinkedClones has machines with no size.disk share their template's disk,
	// from its current snapshot. The others are full clones. Default: false.
	// +optional
	LinkedClones bool `json:"linkedClones,omitempty"`

	// MaxMemoryPercent is how much of its hosts' memory the running VMs of a compute
	// cluster may be given together. Over 100, memory is overcommitted. Default: 100.
	// +optional
	MaxMemoryPercent *int32 `json:"maxMemoryPercent,omitempty"`
}

// VSphereLocation says where in a datacenter machines are made.
type VSphereLocation struct {
	// ResourcePool is a name or path. A compute cluster's own is CLUSTER/Resources. A Site needs one.
	// +optional
	ResourcePool string `json:"resourcePool,omitempty"`

	// Datastore is the name or path of the one for disks. A Site needs one.
	// +optional
	Datastore string `json:"datastore,omitempty"`

	// Folder is the path of a VM folder. A Site's default is the datacenter's top one.
	// +optional
	Folder string `json:"folder,omitempty"`
}

// VSphereZone is a named location. What it leaves out is the Site's.
type VSphereZone struct {
	// Name is what groups call it, and their nodes' topology.kubernetes.io/zone.
	Name string `json:"name"`

	VSphereLocation `json:",inline"`
}

// VSphereNetwork says how machines are plugged into a network.
type VSphereNetwork struct {
	// Network is the name or path of a port group or NSX segment.
	// +optional
	Network string `json:"network,omitempty"`
}

// VSpherePlacement chooses among the locations that a Site allows.
type VSpherePlacement struct {
	// Zone is one of the Site's, for machines whose group names none.
	// +optional
	Zone string `json:"zone,omitempty"`

	VSphereLocation `json:",inline"`
}
