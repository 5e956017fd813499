package site

import (
	"net/netip"

	"go4.org/netipx"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/spec"
)

// SplitAddresses gives endpoints one address in ten, up to twenty.
func SplitAddresses(free netipx.IPRange) (endpoints, nodes []string) {
	last, ahead := free.From(), free.From()
	for i := 2; i <= 200 && free.Contains(ahead.Next()); i++ {
		if ahead = ahead.Next(); i > 10 && i%10 == 0 {
			last = last.Next()
		}
	}
	first := spec.Addresses(netipx.IPRangeFrom(free.From(), last).String())
	return spec.Entries(first), spec.Entries(spec.Without(spec.Addresses(free.String()), first))
}

// ValidateReachable keeps a cluster's own ranges off a host that its pods call. A name overlaps nothing.
func ValidateReachable(r finding.Report, cluster *v1.ManagedClusterSpec, host, what string) {
	address, _ := netip.ParsePrefix(host + "/32")
	pods, _ := netip.ParsePrefix(cluster.Network.Pods)
	services, _ := netip.ParsePrefix(cluster.Network.Services)
	spec.ValidateApart(r.Field("network.pods"), pods, address, what)
	spec.ValidateApart(r.Field("network.services"), services, address, what)
}
