package vsphere

import (
	"k8s.io/apimachinery/pkg/runtime/schema"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
)

// The parts of the providers' APIs that Slipway sets.

var (
	infrastructure  = schema.GroupVersion{Group: "infrastructure.cluster.x-k8s.io", Version: "v1beta2"}
	addressPoolKind = schema.GroupVersionKind{Group: "ipam.cluster.x-k8s.io", Version: "v1alpha2", Kind: "InClusterIPPool"}
)

type clusterSpec struct {
	Server               string                `json:"server"`
	Thumbprint           string                `json:"thumbprint"`
	ControlPlaneEndpoint clusterv1.APIEndpoint `json:"controlPlaneEndpoint"`
	IdentityRef          objectRef             `json:"identityRef"`
}

type objectRef struct {
	APIGroup string `json:"apiGroup,omitempty"`
	Kind     string `json:"kind"`
	Name     string `json:"name"`
}

type addressPoolSpec struct {
	Addresses []string `json:"addresses"`
	Prefix    int      `json:"prefix"`
	Gateway   string   `json:"gateway"`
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
	NetworkName        string      `json:"networkName"`
	DHCP4              bool        `json:"dhcp4"`
	AddressesFromPools []objectRef `json:"addressesFromPools,omitempty"`
	Nameservers        []string    `json:"nameservers,omitempty"`
}
