package proxmox

import (
	"k8s.io/apimachinery/pkg/runtime/schema"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
)

// The parts of the provider's API that Slipway sets.

var infrastructure = schema.GroupVersion{Group: "infrastructure.cluster.x-k8s.io", Version: "v1alpha2"}

type clusterSpec struct {
	ControlPlaneEndpoint clusterv1.APIEndpoint `json:"controlPlaneEndpoint"`
	AllowedNodes         []string              `json:"allowedNodes"`
	SchedulerHints       schedulerHints        `json:"schedulerHints"`
	IPv4Config           ipConfig              `json:"ipv4Config"`
	DNSServers           []string              `json:"dnsServers"`
	CredentialsRef       secretRef             `json:"credentialsRef"`
}

type schedulerHints struct {
	MemoryAdjustment int32 `json:"memoryAdjustment"`
}

type ipConfig struct {
	Addresses []string `json:"addresses"`
	Prefix    int      `json:"prefix"`
	Gateway   string   `json:"gateway"`
}

type secretRef struct {
	Name string `json:"name"`
}

type machineSpec struct {
	SourceNode       string           `json:"sourceNode,omitempty"`
	TemplateID       int              `json:"templateID,omitempty"`
	TemplateSelector templateSelector `json:"templateSelector,omitzero"`
	Description      string           `json:"description"`
	Full             bool             `json:"full"`
	Storage          string           `json:"storage"`
	Pool             string           `json:"pool,omitempty"`
	AllowedNodes     []string         `json:"allowedNodes,omitempty"`
	VMIDRange        vmIDRange        `json:"vmIDRange"`
	Tags             []string         `json:"tags"`
	NumSockets       int32            `json:"numSockets"`
	NumCores         int32            `json:"numCores"`
	MemoryMiB        int64            `json:"memoryMiB"`
	Disks            disks            `json:"disks,omitzero"`
	Network          machineNetwork   `json:"network"`
	Checks           readinessChecks  `json:"checks,omitzero"`
	Metadata         metadataSettings `json:"metadataSettings,omitzero"`
}

type templateSelector struct {
	MatchTags   []string `json:"matchTags"`
	MatchPolicy string   `json:"matchPolicy"`
}

type vmIDRange struct {
	Start int `json:"start"`
	End   int `json:"end"`
}

type disks struct {
	BootVolume bootVolume `json:"bootVolume"`
}

type bootVolume struct {
	Disk   string `json:"disk"`
	SizeGB int64  `json:"sizeGb"`
}

type machineNetwork struct {
	NetworkDevices []networkDevice `json:"networkDevices"`
}

type networkDevice struct {
	Name   string `json:"name"`
	Model  string `json:"model"`
	Bridge string `json:"bridge"`
	VLAN   *int32 `json:"vlan,omitempty"`
	MTU    *int32 `json:"mtu,omitempty"`
}

type readinessChecks struct {
	SkipCloudInitStatus bool `json:"skipCloudInitStatus"`
	SkipGuestAgent      bool `json:"skipQemuGuestAgent,omitempty"`
}

type metadataSettings struct {
	ProviderIDInjection bool `json:"providerIDInjection"`
}
