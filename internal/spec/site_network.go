package spec

import (
	"fmt"
	"math"
	"net/netip"
	"slices"

	"go4.org/netipx"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
)

const (
	maxNetworks = 64
	// maxNameServers is as many as a resolver reads.
	maxNameServers      = 3
	maxServiceAddresses = 1024
	maxPeers            = 8
)

// ValidateSiteNetworks checks a Site's networks.
func ValidateSiteNetworks(r finding.Report, networks []v1.SiteNetwork) {
	if !validateCount(r, len(networks), maxNetworks, "networks") {
		return
	}
	for i, network := range networks {
		at := r.Index(i)
		validateLabelName(at.Field("name"), network.Name)
		if slices.ContainsFunc(networks[:i], func(other v1.SiteNetwork) bool { return other.Name == network.Name }) {
			at.Field("name").Error("another network is also called "+finding.Quote(network.Name), "give each network its own name")
		}
		subnet := ValidateRange(at.Field("cidr"), network.CIDR, 8, 29)
		for _, other := range networks[:i] {
			earlier, _ := netip.ParsePrefix(other.CIDR)
			ValidateApart(at.Field("cidr"), subnet, earlier, "network "+finding.Quote(other.Name))
		}
		if gateway := validateAddress(at.Field("gateway"), network.Gateway); gateway.IsValid() && subnet.IsValid() && !hostsOf(subnet).Contains(gateway) {
			at.Field("gateway").Error(fmt.Sprintf("%s is not a host of %s", gateway, subnet), "give the router's address in that subnet")
		}
		ValidateNameServers(at.Field("dns"), network.DNS)
		validatePools(at, network, subnet)
		if count := network.ServiceAddressesPerCluster; count != nil && (*count < 1 || *count > maxServiceAddresses) {
			at.Field("serviceAddressesPerCluster").Error(fmt.Sprintf("a cluster cannot take %d", *count), fmt.Sprintf("give 1 to %d", maxServiceAddresses))
		}
		if network.BGP != nil {
			validateBGP(at.Field("bgp"), network.BGP, subnet)
		}
	}
}

// ValidateNameServers checks a list of addresses.
func ValidateNameServers(r finding.Report, servers []string) {
	if len(servers) == 0 {
		r.Error("a name server is required", "list one to three IPv4 addresses")
	}
	if !validateCount(r, len(servers), maxNameServers, "name servers") {
		return
	}
	for i, server := range servers {
		if validateAddress(r.Index(i), server).IsValid() && slices.Contains(servers[:i], server) {
			r.Index(i).Error(server+" is listed twice", "remove one")
		}
	}
}

// validatePools keeps each pool inside the subnet, and off every address that has another use.
func validatePools(r finding.Report, network v1.SiteNetwork, subnet netip.Prefix) {
	type use struct {
		name    string
		entries []string
	}
	uses := []use{{"the gateway", []string{network.Gateway}}, {"a name server", network.DNS}}
	if network.BGP != nil {
		for _, peer := range network.BGP.Peers {
			uses = append(uses, use{"a BGP peer", []string{peer.Address}})
		}
	}
	for _, pool := range []use{
		{"endpointAddresses", network.EndpointAddresses}, {"nodeAddresses", network.NodeAddresses}, {"serviceAddresses", network.ServiceAddresses},
	} {
		at := r.Field(pool.name)
		if !validateAddresses(at, pool.entries) || !subnet.IsValid() {
			continue
		}
		addresses, hosts := Addresses(pool.entries...), hostsOf(subnet)
		outside := Without(addresses, Addresses(hosts.String()))
		if network.BGP != nil && pool.name != "nodeAddresses" {
			// A router can be told of any address.
			outside = Shared(outside, Addresses(subnet.String()))
		}
		if outside := Entries(outside); outside != nil {
			at.Error(fmt.Sprintf("no host of %s can have %s", subnet, finding.Choices(outside)), "stay within "+hosts.String())
		}
		for _, other := range uses {
			if shared := Entries(Shared(addresses, Addresses(other.entries...))); shared != nil {
				at.Error(fmt.Sprintf("it shares %s with %s", finding.Choices(shared), other.name), "give each address one use")
			}
		}
		uses = append(uses, pool)
	}
}

func validateBGP(r finding.Report, bgp *v1.BGP, subnet netip.Prefix) {
	validateASN(r.Field("asn"), bgp.ASN)
	if len(bgp.Peers) == 0 {
		r.Field("peers").Error("a peer is required", "list the routers, each with its address and asn")
	}
	if !validateCount(r.Field("peers"), len(bgp.Peers), maxPeers, "peers") {
		return
	}
	for i, peer := range bgp.Peers {
		at := r.Field("peers").Index(i)
		validateASN(at.Field("asn"), peer.ASN)
		switch address := validateAddress(at.Field("address"), peer.Address); {
		case !address.IsValid() || !subnet.IsValid():
		case !hostsOf(subnet).Contains(address):
			at.Field("address").Error(fmt.Sprintf("%s is not a host of %s", address, subnet), "give the router's address in that subnet")
		case slices.ContainsFunc(bgp.Peers[:i], func(other v1.BGPPeer) bool { return other.Address == peer.Address }):
			at.Field("address").Error(peer.Address+" is listed twice", "remove one")
		}
	}
}

func validateASN(r finding.Report, asn int64) {
	if asn < 1 || asn >= math.MaxUint32 {
		r.Error(fmt.Sprintf("%d is not the number of an autonomous system", asn), "give one such as 64512; the private ones run from there to 65534")
	}
}

// hostsOf leaves out a subnet's own address and its broadcast address.
func hostsOf(subnet netip.Prefix) netipx.IPRange {
	return netipx.IPRangeFrom(subnet.Addr().Next(), netipx.PrefixLastIP(subnet).Prev())
}
