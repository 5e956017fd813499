package site

import (
	"encoding/binary"
	"net/netip"
	"slices"

	"go4.org/netipx"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/spec"
)

// SplitAddresses fills a network's pools from an IPv4 range. Endpoints get its first
// tenth, up to 20 addresses, and Services the last fifth of the rest, up to 160.
func SplitAddresses(network *v1.SiteNetwork, free netipx.IPRange) {
	next := int64(binary.BigEndian.Uint32(free.From().AsSlice()))
	count := int64(binary.BigEndian.Uint32(free.To().AsSlice())) - next + 1
	address := func(number int64) netip.Addr {
		return netip.AddrFrom4([4]byte(binary.BigEndian.AppendUint32(nil, uint32(number))))
	}
	take := func(n int64) []string {
		if next += n; n == 0 {
			return nil
		}
		return spec.Entries(spec.Addresses(netipx.IPRangeFrom(address(next-n), address(next-1)).String()))
	}
	endpoints := min(max(count/10, 1), 20)
	services := min((count-endpoints)/5, 160)
	network.EndpointAddresses, network.NodeAddresses, network.ServiceAddresses = take(endpoints), take(count-endpoints-services), take(services)
}

// ValidateReachable keeps a cluster's own ranges off a host that its pods call. A name overlaps nothing.
func ValidateReachable(r finding.Report, cluster *v1.ManagedClusterSpec, host, what string) {
	address, _ := netip.ParsePrefix(host + "/32")
	pods, _ := netip.ParsePrefix(cluster.Network.Pods)
	services, _ := netip.ParsePrefix(cluster.Network.Services)
	spec.ValidateApart(r.Field("network.pods"), pods, address, what)
	spec.ValidateApart(r.Field("network.services"), services, address, what)
}

// Addresses returns all that a cluster holds of its Site's pools.
func (c Cluster) Addresses() *netipx.IPSet {
	held := c.Revision.Reserved
	return spec.Addresses(slices.Concat([]string{held.Endpoint}, held.NodeAddresses, held.ServiceAddresses)...)
}
