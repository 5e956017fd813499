package v1

// SiteNetwork is a subnet in which Slipway hands out addresses. Each entry of
// its three pools is an address, a range such as 192.0.2.10-192.0.2.19, or a CIDR.
type SiteNetwork struct {
	// Name is what clusters call it in spec.network.name.
	Name string `json:"name"`

	// CIDR is the IPv4 subnet.
	CIDR string `json:"cidr"`

	// Gateway is the machines' default route.
	Gateway string `json:"gateway"`

	// DNS lists the machines' name servers.
	// +listType=atomic
	DNS []string `json:"dns"`

	// EndpointAddresses is the pool of virtual IPs for API servers, one a cluster.
	// +optional
	// +listType=atomic
	EndpointAddresses []string `json:"endpointAddresses,omitempty"`

	// NodeAddresses is the pool for machines.
	// +optional
	// +listType=atomic
	NodeAddresses []string `json:"nodeAddresses,omitempty"`

	// ServiceAddresses is kept for LoadBalancer Services: no machine or endpoint gets one.
	// +optional
	// +listType=atomic
	ServiceAddresses []string `json:"serviceAddresses,omitempty"`

	// Proxmox overrides the Site's bridge, VLAN and MTU for this network.
	// +optional
	Proxmox *ProxmoxNetwork `json:"proxmox,omitempty"`
}
