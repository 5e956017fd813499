package ledger

import (
	"fmt"
	"slices"

	"go4.org/netipx"
	"k8s.io/utils/ptr"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/spec"
)

const servicesPerCluster = 8

func (l *Ledger) reserveEndpoint(r finding.Report, request Request, next *v1.Reservation) bool {
	network, wish := request.Network, request.Wish.Endpoint
	switch {
	case next.Endpoint != "":
		return true
	case wish != "":
		next.Endpoint = wish
		return l.isFree(r, request, spec.Addresses(wish), "endpointAddresses", network.EndpointAddresses, &l.taken)
	}
	free := l.lowestFree(network.EndpointAddresses, 1, &l.taken)
	if len(free) == 0 {
		r.Error(fmt.Sprintf("network %s has no free address for the API", finding.Quote(network.Name)), "add to its endpointAddresses in the Site, or delete a cluster")
		return false
	}
	next.Endpoint = free[0]
	return true
}

func (l *Ledger) reserveNodes(r finding.Report, request Request, next *v1.Reservation) bool {
	network, has := request.Network, spec.Addresses(next.NodeAddresses...)
	if len(request.Wish.NodeAddresses) > 0 {
		wish := spec.Addresses(request.Wish.NodeAddresses...)
		if dropped := spec.Entries(spec.Without(has, wish)); dropped != nil {
			r.Error("a running cluster cannot give up "+finding.Choices(dropped)+", which its machines may have", "list those too")
			return false
		}
		if room := spec.CountAddresses(wish); room < request.Machines {
			r.Error(fmt.Sprintf("these are %d addresses, and the cluster can reach %d machines while some are replaced", room, request.Machines), "list more, or use fewer machines")
			return false
		}
		next.NodeAddresses = spec.Entries(wish)
		return l.isFree(r, request, spec.Without(wish, has), "nodeAddresses", network.NodeAddresses, &l.taken)
	}
	lacks := request.Machines - spec.CountAddresses(has)
	if lacks <= 0 {
		return true
	}
	if len(network.NodeAddresses) == 0 {
		r.Error(fmt.Sprintf("the cluster needs more addresses, and the Site no longer has a network %s at %s", finding.Quote(network.Name), network.CIDR),
			"have it put back with that name and cidr, or use fewer machines")
		return false
	}
	free := l.lowestFree(network.NodeAddresses, lacks, &l.taken)
	if len(free) < lacks {
		r.Error(fmt.Sprintf("the cluster can reach %d machines while some are replaced, and network %s has addresses left for %d",
			request.Machines, finding.Quote(network.Name), spec.CountAddresses(has)+len(free)), "add to its nodeAddresses in the Site, or use fewer machines")
		return false
	}
	next.NodeAddresses = spec.Entries(spec.Addresses(slices.Concat(next.NodeAddresses, free)...))
	return true
}

// reserveServices lets a cluster start without any, since it works but for those Services.
func (l *Ledger) reserveServices(r finding.Report, request Request, next *v1.Reservation) bool {
	network, has := request.Network, spec.Addresses(next.ServiceAddresses...)
	switch wish := spec.Addresses(request.Wish.ServiceAddresses...); {
	case !request.Services:
	case len(request.Wish.ServiceAddresses) > 0:
		if dropped := spec.Entries(spec.Without(has, wish)); dropped != nil {
			r.Error("a running cluster cannot give up "+finding.Choices(dropped)+", which its Services may have", "list those too")
			return false
		}
		next.ServiceAddresses = spec.Entries(wish)
		return l.isFree(r, request, spec.Without(wish, has), "serviceAddresses", network.ServiceAddresses, &l.used)
	case len(next.ServiceAddresses) == 0:
		free := l.lowestFree(network.ServiceAddresses, int(ptr.Deref(network.ServiceAddressesPerCluster, servicesPerCluster)), &l.used)
		if next.ServiceAddresses = spec.Entries(spec.Addresses(free...)); len(free) == 0 {
			r.Warn(fmt.Sprintf("network %s has no free address for Services, so those of type LoadBalancer get none", finding.Quote(network.Name)), "add to its serviceAddresses in the Site")
		}
	}
	return true
}

// isFree checks addresses that a cluster asks for by name.
func (l *Ledger) isFree(r finding.Report, request Request, addresses *netipx.IPSet, poolName string, pool []string, taken *netipx.IPSetBuilder) bool {
	if outside := spec.Entries(spec.Without(addresses, spec.Addresses(pool...))); outside != nil {
		r.Error(fmt.Sprintf("the %s of network %s do not hold %s", poolName, finding.Quote(request.Network.Name), finding.Choices(outside)),
			"stay within "+finding.Choices(pool)+", or have the Site's pool widened")
		return false
	}
	if addresses.Overlaps(setOf(taken)) {
		holder, shared := l.holderOf(addresses, request.Cluster)
		r.Error(fmt.Sprintf("%s already has %s", holder, finding.Choices(shared)), "choose others, or leave this out and Slipway chooses")
		return false
	}
	return true
}

// lowestFree returns up to count addresses of a pool.
func (l *Ledger) lowestFree(pool []string, count int, taken *netipx.IPSetBuilder) (addresses []string) {
	free := spec.Without(spec.Addresses(pool...), setOf(taken))
	for _, span := range slices.Concat(spec.Without(free, l.wanted).Ranges(), spec.Shared(free, l.wanted).Ranges()) {
		for address := span.From(); span.Contains(address) && len(addresses) < count; address = address.Next() {
			addresses = append(addresses, address.String())
		}
	}
	return addresses
}
