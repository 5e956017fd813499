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

	// DHCP leaves machines' addresses to the network's DHCP server, in place of
	// nodeAddresses, at a site that can. Default: false.
	// +optional
	DHCP bool `json:"dhcp,omitempty"`

	// ServiceAddresses is the pool for LoadBalancer Services.
	// +optional
	// +listType=atomic
	ServiceAddresses []string `json:"serviceAddresses,omitempty"`

	// ServiceAddressesPerCluster is how many of those a cluster takes, unless it lists its own. Default: 8.
	// +optional
	ServiceAddressesPerCluster *int32 `json:"serviceAddressesPerCluster,omitempty"`

	// BGP announces Services' addresses to routers, and not by ARP. Those and the
	// endpoints may then lie outside the subnet.
	// +optional
	BGP *BGP `json:"bgp,omitempty"`

	// Proxmox overrides the Site's bridge, VLAN and MTU. With another bridge, it takes none of them.
	// +optional
	Proxmox *ProxmoxNetwork `json:"proxmox,omitempty"`

	// VSphere overrides the Site's network.
	// +optional
	VSphere *VSphereNetwork `json:"vsphere,omitempty"`

	// Libvirt overrides the Site's network.
	// +optional
	Libvirt *LibvirtNetwork `json:"libvirt,omitempty"`

	// KubeVirt says how VMs reach this network. A KubeVirt site needs it.
	// +optional
	KubeVirt *KubeVirtNetwork `json:"kubevirt,omitempty"`

	// Metal3 takes the place of the Site's interface, VLAN and MTU.
	// +optional
	Metal3 *Metal3Network `json:"metal3,omitempty"`
}

// BGP says whom nodes peer with.
type BGP struct {
	// ASN is the number of the clusters that have none of their own.
	ASN int64 `json:"asn"`
	// Peers are the routers.
	// +listType=atomic
	Peers []BGPPeer `json:"peers"`
}

// BGPPeer is a router.
type BGPPeer struct {
	// Address is an IPv4 address in the subnet.
	Address string `json:"address"`
	// ASN is its number.
	ASN int64 `json:"asn"`
}

// Reservation is what a cluster holds of its Site's pools. The reservations in
// all revisions together are the ledger.
type Reservation struct {
	// Network is the name of the Site's network.
	// +optional
	Network string `json:"network,omitempty"`
	// Endpoint is the API's virtual IP.
	// +optional
	Endpoint string `json:"endpoint,omitempty"`
	// NodeAddresses are those that machines may have. The list only grows.
	// +optional
	// +listType=atomic
	NodeAddresses []string `json:"nodeAddresses,omitempty"`
	// ServiceAddresses are those that LoadBalancer Services may have.
	// +optional
	// +listType=atomic
	ServiceAddresses []string `json:"serviceAddresses,omitempty"`
	// MachineIDs is the range of numbers that the site may give machines, as FIRST-LAST.
	// +optional
	MachineIDs string `json:"machineIDs,omitempty"`
}
