package metal3

import (
	"k8s.io/apimachinery/pkg/runtime/schema"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/slipway-k8s/slipway/internal/site/ippool"
)

// The parts of the provider's API that Slipway sets.

var infrastructure = schema.GroupVersion{Group: "infrastructure.cluster.x-k8s.io", Version: "v1beta2"}

type clusterSpec struct {
	ControlPlaneEndpoint clusterv1.APIEndpoint `json:"controlPlaneEndpoint"`
	CloudProviderEnabled bool                  `json:"cloudProviderEnabled"`
}

type machineSpec struct {
	Image        diskImage    `json:"image"`
	HostSelector hostSelector `json:"hostSelector,omitzero"`
	DataTemplate struct {
		Name string `json:"name"`
	} `json:"dataTemplate"`
	Cleaning string `json:"automatedCleaningMode"`
}

type diskImage struct {
	URL          string `json:"url"`
	Checksum     string `json:"checksum"`
	ChecksumType string `json:"checksumType"`
	DiskFormat   string `json:"diskFormat,omitempty"`
}

type hostSelector struct {
	MatchLabels map[string]string `json:"matchLabels"`
}

func (s hostSelector) IsZero() bool { return len(s.MatchLabels) == 0 }

type dataTemplateSpec struct {
	MetaData struct {
		ObjectNames []objectName `json:"objectNames"`
	} `json:"metaData"`
	NetworkData *networkData `json:"networkData,omitempty"`
}

type objectName struct {
	Key    string `json:"key"`
	Object string `json:"object"`
}

type networkData struct {
	Links struct {
		Ethernets []link `json:"ethernets"`
		VLANs     []link `json:"vlans,omitempty"`
	} `json:"links"`
	Networks struct {
		Static []addressing `json:"ipv4,omitempty"`
		DHCP   []addressing `json:"ipv4DHCP,omitempty"`
	} `json:"networks"`
	Services struct {
		DNS []string `json:"dns"`
	} `json:"services,omitzero"`
}

// link is a card or a VLAN.
type link struct {
	ID  string `json:"id"`
	MTU int32  `json:"mtu"`
	MAC struct {
		FromHostInterface string `json:"fromHostInterface"`
	} `json:"macAddress"`
	Type     string `json:"type,omitempty"`
	VLAN     int32  `json:"vlanID,omitempty"`
	VLANLink string `json:"vlanLink,omitempty"`
}

type addressing struct {
	ID     string     `json:"id"`
	Link   string     `json:"link"`
	Pool   ippool.Ref `json:"fromPoolRef,omitzero"`
	Routes []route    `json:"routes,omitempty"`
}

type route struct {
	Network string `json:"network"`
	Prefix  int32  `json:"prefix"`
	Gateway struct {
		Pool ippool.Ref `json:"fromPoolRef"`
	} `json:"gateway"`
}
