package openstack

import "k8s.io/apimachinery/pkg/runtime/schema"

// The provider's objects, as far as they are rendered. Their tests hold them to its CRDs.

var infrastructure = schema.GroupVersion{Group: "infrastructure.cluster.x-k8s.io", Version: "v1beta1"}

type clusterSpec struct {
	IdentityRef            identityRef     `json:"identityRef"`
	Tags                   []string        `json:"tags"`
	ManagedSubnets         []managedSubnet `json:"managedSubnets,omitempty"`
	Network                reference       `json:"network,omitzero"`
	Subnets                []reference     `json:"subnets,omitempty"`
	ExternalNetwork        reference       `json:"externalNetwork,omitzero"`
	DisableExternalNetwork bool            `json:"disableExternalNetwork,omitempty"`
	LoadBalancer           apiLoadBalancer `json:"apiServerLoadBalancer,omitzero"`
	DisableFloatingIP      bool            `json:"disableAPIServerFloatingIP,omitempty"`
	SecurityGroups         managedGroups   `json:"managedSecurityGroups"`
	ControlPlaneZones      []string        `json:"controlPlaneAvailabilityZones,omitempty"`
	OmitControlPlaneZone   bool            `json:"controlPlaneOmitAvailabilityZone,omitempty"`
}

type identityRef struct {
	Name      string `json:"name"`
	CloudName string `json:"cloudName"`
}

type managedSubnet struct {
	CIDR        string   `json:"cidr"`
	NameServers []string `json:"dnsNameservers,omitempty"`
}

type apiLoadBalancer struct {
	Enabled  bool   `json:"enabled"`
	Provider string `json:"provider,omitempty"`
}

type managedGroups struct {
	AllowAllInClusterTraffic bool        `json:"allowAllInClusterTraffic"`
	Rules                    []groupRule `json:"allNodesSecurityGroupRules,omitempty"`
}

type groupRule struct {
	Name      string `json:"name"`
	Direction string `json:"direction"`
	EtherType string `json:"etherType"`
	Protocol  string `json:"protocol"`
	First     int    `json:"portRangeMin"`
	Last      int    `json:"portRangeMax"`
	Remote    string `json:"remoteIPPrefix"`
}

// reference is how the provider takes a network, a subnet, an image, or a server or security group.
type reference struct {
	ID     string `json:"id,omitempty"`
	Filter struct {
		Name string `json:"name"`
	} `json:"filter,omitzero"`
}

func referTo(nameOrID string) (r reference) {
	if isID(nameOrID) {
		r.ID = nameOrID
	} else {
		r.Filter.Name = nameOrID
	}
	return r
}

type machineSpec struct {
	Flavor         string        `json:"flavor"`
	Image          reference     `json:"image"`
	KeyPair        string        `json:"sshKeyName,omitempty"`
	ServerGroup    reference     `json:"serverGroup,omitzero"`
	SecurityGroups []reference   `json:"securityGroups,omitempty"`
	RootVolume     *rootVolume   `json:"rootVolume,omitempty"`
	BlockDevices   []blockDevice `json:"additionalBlockDevices,omitempty"`
}

type volumeOptions struct {
	Type string `json:"type,omitempty"`
	Zone struct {
		From string `json:"from"`
		Name string `json:"name,omitempty"`
	} `json:"availabilityZone,omitzero"`
}

type rootVolume struct {
	SizeGiB int64 `json:"sizeGiB"`
	volumeOptions
}

type blockDevice struct {
	Name    string `json:"name"`
	SizeGiB int64  `json:"sizeGiB"`
	Storage struct {
		Type   string        `json:"type"`
		Volume volumeOptions `json:"volume,omitzero"`
	} `json:"storage"`
}
