// Package ledger shares out the addresses and machine IDs of Sites among
// clusters. It is pure: what is taken is what clusters' revisions record.
//
// There is one ledger for all Sites, since two may describe the same network.
package ledger

import (
	"cmp"
	"maps"
	"slices"

	"go4.org/netipx"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/spec"
)

// Ledger knows what is taken.
type Ledger struct {
	held map[v1.ObjectRef]v1.Reservation
	// taken holds clusters' addresses, and those that a Site has another use for.
	taken netipx.IPSetBuilder
	// used holds only the clusters'.
	used netipx.IPSetBuilder
	// wanted holds those that clusters ask for by name, which others take last.
	wanted *netipx.IPSet
}

// New returns the ledger of what clusters hold. Wishes are those of clusters that may not hold theirs yet.
func New(held map[v1.ObjectRef]v1.Reservation, networks []v1.SiteNetwork, wishes []v1.ClusterNetwork) *Ledger {
	l := &Ledger{held: map[v1.ObjectRef]v1.Reservation{}}
	for cluster, reservation := range held {
		l.enter(cluster, reservation)
	}
	for _, network := range networks {
		l.taken.AddSet(otherUses(network))
	}
	var wanted []string
	for _, wish := range wishes {
		wanted = append(wanted, slices.Concat([]string{wish.Endpoint}, wish.NodeAddresses, wish.ServiceAddresses)...)
	}
	l.wanted = spec.Addresses(wanted...)
	return l
}

func (l *Ledger) enter(cluster v1.ObjectRef, reservation v1.Reservation) {
	l.held[cluster] = reservation
	l.taken.AddSet(addressesOf(reservation))
	l.used.AddSet(addressesOf(reservation))
}

// Request is what a cluster needs.
type Request struct {
	Cluster v1.ObjectRef
	// Has is what it holds already, all of which it keeps.
	Has v1.Reservation
	// Network has the pools as they now are. It is nil where a site gives addresses itself.
	Network *v1.SiteNetwork
	Wish    v1.ClusterNetwork
	// Machines is the most that it has at once.
	Machines int
	// Services says that it announces its Services' addresses itself.
	Services bool
	// IDs is the pool of which it takes IDCount, if that is not 0.
	IDs     spec.IDRange
	IDCount int
}

// Reserve gives a cluster all that it lacks, or else nothing. The report is about its spec.
func (l *Ledger) Reserve(r finding.Report, request Request) (v1.Reservation, bool) {
	next, ok := *request.Has.DeepCopy(), true
	if request.Network != nil {
		next.Network = request.Network.Name
		hasEndpoint := l.reserveEndpoint(r.Field("network.endpoint"), request, &next)
		ok = l.reserveNodes(r.Field("network.nodeAddresses"), request, &next) && hasEndpoint
		ok = l.reserveServices(r.Field("network.serviceAddresses"), request, &next) && ok
	}
	if request.IDCount > 0 {
		ok = l.reserveIDs(r, request, &next) && ok
	}
	if !ok {
		return request.Has, false
	}
	l.enter(request.Cluster, next)
	return next, true
}

// ValidateNetworks refuses to give an address that a cluster holds another use.
func ValidateNetworks(r finding.Report, networks []v1.SiteNetwork, held map[v1.ObjectRef]v1.Reservation) {
	var all []string
	for _, reservation := range held {
		all = append(append(all, reservation.Endpoint), reservation.NodeAddresses...)
	}
	taken := spec.Addresses(all...)
	for i, network := range networks {
		// A cluster may well be the one that serves names.
		network.DNS = nil
		if shared := spec.Entries(spec.Shared(otherUses(network), taken)); shared != nil {
			r.Index(i).Error("clusters hold "+finding.Choices(shared)+" for their machines or endpoints", "keep those out of the gateway and serviceAddresses")
		}
	}
}

// Clash lists what two clusters both hold, which only those of different managers can.
func Clash(a, b *v1.ClusterRevisionSpec) []string {
	shared := spec.Entries(spec.Shared(addressesOf(a.Reserved), addressesOf(b.Reserved)))
	first, hasFirst := spec.ParseIDRange(a.Reserved.MachineIDs)
	second, hasSecond := spec.ParseIDRange(b.Reserved.MachineIDs)
	if both := (spec.IDRange{First: max(first.First, second.First), Last: min(first.Last, second.Last)}); hasFirst && hasSecond && both.Size() > 0 {
		shared = append(shared, "machine IDs "+both.String())
	}
	return shared
}

// holderOf describes who has some of the addresses. It names no cluster of another tenant.
func (l *Ledger) holderOf(addresses *netipx.IPSet, asker v1.ObjectRef) (holder string, shared []string) {
	for _, cluster := range slices.SortedFunc(maps.Keys(l.held), func(a, b v1.ObjectRef) int {
		return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
	}) {
		switch shared = spec.Entries(spec.Shared(addresses, addressesOf(l.held[cluster]))); {
		case shared == nil:
		case cluster.Namespace == asker.Namespace:
			return "cluster " + cluster.Name, shared
		default:
			return "a cluster in another namespace", shared
		}
	}
	return "a Site's gateway, name server or Service pool", spec.Entries(spec.Shared(addresses, setOf(&l.taken)))
}

func setOf(builder *netipx.IPSetBuilder) *netipx.IPSet {
	// Only valid ranges were added.
	set, _ := builder.IPSet()
	return set
}

func addressesOf(reservation v1.Reservation) *netipx.IPSet {
	return spec.Addresses(slices.Concat([]string{reservation.Endpoint}, reservation.NodeAddresses, reservation.ServiceAddresses)...)
}

func otherUses(network v1.SiteNetwork) *netipx.IPSet {
	return spec.Addresses(slices.Concat([]string{network.Gateway}, network.DNS, network.ServiceAddresses)...)
}
