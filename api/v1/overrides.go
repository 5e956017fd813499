package v1

// SiteOverrides holds, in a block named after a kind of site, the settings of
// the Site that a cluster or one of its groups changes. The group's come first.
type SiteOverrides struct {
	// Proxmox narrows the hosts and chooses the storage.
	// +optional
	Proxmox *ProxmoxPlacement `json:"proxmox,omitempty"`

	// OpenStack changes what the Site allows. A group takes only the settings of machines.
	// +optional
	OpenStack *OpenStackSettings `json:"openstack,omitempty"`

	// VSphere chooses among what the Site allows.
	// +optional
	VSphere *VSpherePlacement `json:"vsphere,omitempty"`

	// Libvirt chooses among the pools that the Site allows.
	// +optional
	Libvirt *LibvirtPlacement `json:"libvirt,omitempty"`

	// KubeVirt narrows the host nodes and chooses the storage class.
	// +optional
	KubeVirt *KubeVirtPlacement `json:"kubevirt,omitempty"`

	// Metal3 narrows the hosts.
	// +optional
	Metal3 *Metal3Placement `json:"metal3,omitempty"`

	// Sidero chooses among the server classes that the Site allows.
	// +optional
	Sidero *SideroPlacement `json:"sidero,omitempty"`
}
