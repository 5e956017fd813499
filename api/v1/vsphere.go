package v1

// VSphereSite holds the settings of a vCenter.
type VSphereSite struct {
	// Server is the vCenter's host name or address.
	Server string `json:"server"`
}

// VSphereNetwork says how machines are plugged into a network.
type VSphereNetwork struct {
	// Network is a port group.
	// +optional
	Network string `json:"network,omitempty"`
}

// VSpherePlacement says where machines go.
type VSpherePlacement struct {
	// Datastore holds the machines' disks.
	// +optional
	Datastore string `json:"datastore,omitempty"`
}
