package vsphere

import (
	"k8s.io/apimachinery/pkg/runtime/schema"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/slipway-k8s/slipway/internal/site/ippool"
)

// The parts of the provider's API that Slipway sets.

var infrastructure = schema.GroupVersion{Group: "infrastructure.cluster.x-k8s.io", Version: "v1beta2"}

type clusterSpec struct {
	Server               string                `json:"server"`
	Thumbprint           string                `json:"thumbprint"`
	ControlPlaneEndpoint clusterv1.APIEndpoint `json:"controlPlaneEndpoint"`
	IdentityRef          objectRef             `json:"identityRef"`
}

type objectRef struct {
	Kind string `json:"kind"`
	Name string `json:"name"`
}

type machineSpec struct {
	Template          string            `json:"template"`
	CloneMode         string            `json:"cloneMode"`
	Datacenter        string            `json:"datacenter"`
	ResourcePool      string            `json:"resourcePool"`
	Datastore         string            `json:"datastore"`
	Folder            string            `json:"folder"`
	NumCPUs           int32             `json:"numCPUs"`
	NumCoresPerSocket int32             `json:"numCoresPerSocket"`
	MemoryMiB         int64             `json:"memoryMiB"`
	DiskGiB           int64             `json:"diskGiB,omitempty"`
	HardwareVersion   string            `json:"hardwareVersion"`
	OS                string            `json:"os"`
	PowerOffMode      string            `json:"powerOffMode"`
	CustomVMXKeys     map[string]string `json:"customVMXKeys"`
	Network           machineNetwork    `json:"network"`
}

type machineNetwork struct {
	Devices []networkDevice `json:"devices"`
}

type networkDevice struct {
	NetworkName        string       `json:"networkName"`
	DHCP4              bool         `json:"dhcp4"`
	AddressesFromPools []ippool.Ref `json:"addressesFromPools,omitempty"`
	Nameservers        []string     `json:"nameservers,omitempty"`
}
