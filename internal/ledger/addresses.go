package ledger

import (
	"encoding/binary"
	"fmt"
	"slices"

	"go4.org/netipx"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/spec"
)

func (l *Ledger) reserveEndpoint(r finding.Report, request Request, next *v1.Reservation) bool {
	network, wish := request.Network, request.Wish.Endpoint
	switch {
	case next.Endpoint != "":
		return true
	case wish != "":
		next.Endpoint = wish
		return l.isFree(r, request, spec.Addresses(wish), "endpointAddresses", network.EndpointAddresses)
	}
	free := l.lowestFree(network.EndpointAddresses, 1)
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
		if room := size(wish); room < request.Machines {
			r.Error(fmt.Sprintf("these are %d addresses, and the cluster can reach %d machines while some are replaced", room, request.Machines), "list more, or use fewer machines")
			return false
		}
		next.NodeAddresses = spec.Entries(wish)
		return l.isFree(r, request, spec.Without(wish, has), "nodeAddresses", network.NodeAddresses)
	}
	lacks := request.Machines - size(has)
	if lacks <= 0 {
		return true
	}
	if len(network.NodeAddresses) == 0 {
		r.Error(fmt.Sprintf("the cluster needs more addresses, and the Site no longer has a network %s at %s", finding.Quote(network.Name), network.CIDR),
			"have it put back with that name and cidr, or use fewer machines")
		return false
	}
	free := l.lowestFree(network.NodeAddresses, lacks)
	if len(free) < lacks {
		r.Error(fmt.Sprintf("the cluster can reach %d machines while some are replaced, and network %s has addresses left for %d",
			request.Machines, finding.Quote(network.Name), size(has)+len(free)), "add to its nodeAddresses in the Site, or use fewer machines")
		return false
	}
	next.NodeAddresses = spec.Entries(spec.Addresses(slices.Concat(next.NodeAddresses, free)...))
	return true
}

// isFree checks addresses that a cluster asks for by name.
func (l *Ledger) isFree(r finding.Report, request Request, addresses *netipx.IPSet, poolName string, pool []string) bool {
	if outside := spec.Entries(spec.Without(addresses, spec.Addresses(pool...))); outside != nil {
		r.Error(fmt.Sprintf("the %s of network %s do not hold %s", poolName, finding.Quote(request.Network.Name), finding.Choices(outside)),
			"stay within "+finding.Choices(pool)+", or have the Site's pool widened")
		return false
	}
	if addresses.Overlaps(l.takenSet()) {
		holder, shared := l.holderOf(addresses, request.Cluster)
		r.Error(fmt.Sprintf("%s already has %s", holder, finding.Choices(shared)), "choose others, or leave this out and Slipway chooses")
		return false
	}
	return true
}

// lowestFree returns up to count addresses of a pool.
func (l *Ledger) lowestFree(pool []string, count int) (addresses []string) {
	free := spec.Without(spec.Addresses(pool...), l.takenSet())
	for _, span := range slices.Concat(spec.Without(free, l.wanted).Ranges(), spec.Shared(free, l.wanted).Ranges()) {
		for address := span.From(); span.Contains(address) && len(addresses) < count; address = address.Next() {
			addresses = append(addresses, address.String())
		}
	}
	return addresses
}

func size(set *netipx.IPSet) (count int) {
	for _, span := range set.Ranges() {
		count += int(binary.BigEndian.Uint32(span.To().AsSlice())-binary.BigEndian.Uint32(span.From().AsSlice())) + 1
	}
	return count
}
