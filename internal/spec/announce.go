package spec

import (
	"cmp"
	"net/netip"

	"k8s.io/utils/ptr"

	v1 "github.com/slipway-k8s/slipway/api/v1"
)

// ControlPlaneRole is the label and the taint of control-plane nodes.
const ControlPlaneRole = "node-role.kubernetes.io/control-plane"

// Region returns the nodes' topology.kubernetes.io/region.
func Region(revision *v1.ClusterRevisionSpec) string {
	return cmp.Or(revision.Site.Region, revision.Cluster.Site)
}

// BGPOf returns whom a cluster peers with and under which number, or nil if its network uses ARP.
func BGPOf(revision *v1.ClusterRevisionSpec) *v1.BGP {
	if len(revision.Site.Networks) == 0 || revision.Site.Networks[0].BGP == nil {
		return nil
	}
	bgp := revision.Site.Networks[0].BGP
	return &v1.BGP{ASN: ptr.Deref(revision.Cluster.Addons.Network.ASN, bgp.ASN), Peers: bgp.Peers}
}

// IsEndpointRouted reports whether the API's address lies outside the subnet, where ARP cannot reach.
func IsEndpointRouted(revision *v1.ClusterRevisionSpec) bool {
	endpoint, err := netip.ParseAddr(revision.Reserved.Endpoint)
	if err != nil || BGPOf(revision) == nil {
		return false
	}
	subnet, _ := netip.ParsePrefix(revision.Site.Networks[0].CIDR)
	return !subnet.Contains(endpoint)
}

// AnnouncesServices reports whether a cluster can give its LoadBalancer Services addresses
// from its Site. Cilium answers ARP for them only in the place of kube-proxy.
func AnnouncesServices(revision *v1.ClusterRevisionSpec) bool {
	network := &revision.Cluster.Addons.Network
	return len(revision.Site.Networks) > 0 && (network.ReplacesKubeProxy() || network.IsCilium() && BGPOf(revision) != nil)
}
