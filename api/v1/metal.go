package v1

// Metal3Site holds the settings of hosts that the Bare Metal Operator keeps in the manager's cluster.
type Metal3Site struct {
	Metal3Placement `json:",inline"`
	Metal3Network   `json:",inline"`
	HostUse         `json:",inline"`
}

// Metal3Placement chooses among the BareMetalHosts in a cluster's namespace.
type Metal3Placement struct {
	// HostSelector holds labels that a host must have. A cluster's and a group's add to the Site's.
	// +optional
	HostSelector map[string]string `json:"hostSelector,omitempty"`
}

// Metal3Network says how hosts are plugged into a network.
type Metal3Network struct {
	// Interface names a network card as inspection found it. Only a network with DHCP can do without.
	// +optional
	Interface string `json:"interface,omitempty"`

	// VLAN is the tag. Default: none.
	// +optional
	VLAN int32 `json:"vlan,omitempty"`

	// MTU is the largest packet. Default: 1500.
	// +optional
	MTU int32 `json:"mtu,omitempty"`
}

// HostUse says how clusters draw on a fixed number of hosts.
type HostUse struct {
	// Surge lets a rollout take a spare host, where there is one, before it gives
	// one back. Without, each machine goes before its successor comes. Default: true.
	// +optional
	Surge *bool `json:"surge,omitempty"`
}

// SideroSite holds the settings of servers that Sidero Metal keeps in the manager's cluster.
type SideroSite struct {
	SideroPlacement `json:",inline"`
	HostUse         `json:",inline"`

	// AllowedServerClasses lists others that a cluster or group may choose. Default: none.
	// +optional
	// +listType=atomic
	AllowedServerClasses []string `json:"allowedServerClasses,omitempty"`

	// Interface names the card that holds the API's virtual IP. Default: a server's only one.
	// +optional
	Interface string `json:"interface,omitempty"`

	// InstallDisk is the device that Talos is installed on. A patch of the Server or its class wins. Default: /dev/sda.
	// +optional
	InstallDisk string `json:"installDisk,omitempty"`
}

// SideroPlacement chooses among Sidero's servers.
type SideroPlacement struct {
	// ServerClass is the name of one. A Site's default is "any".
	// +optional
	ServerClass string `json:"serverClass,omitempty"`
}
