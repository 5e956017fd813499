// Package network gives each local cluster a private network on the host.
//
//	host .2 ── uplink ── hub .1 ── bridge ─┬─ machine .10 ── first /24 of pods
//	                                       └─ machine .11 ── second /24 of pods
//
// The hub is a network namespace that routes between the host, the machines
// and their pods. The host hangs off a routed link rather than the bridge, so
// a machine can hand it a packet only through the hub's routing table. Without
// egress that table has no way out, whatever the host is willing to forward.
package network

import (
	"encoding/binary"
	"fmt"
	"iter"
	"net"
	"net/netip"
	"slices"
)

const (
	subnetBits       = 24
	firstMachineHost = 10

	// MaxSlots is how many machines a subnet has addresses for.
	MaxSlots = 240
)

// Subnet is a cluster's /24.
type Subnet struct{ netip.Prefix }

// SubnetOf returns the subnet that holds address.
func SubnetOf(address netip.Addr) Subnet {
	return Subnet{netip.PrefixFrom(address, subnetBits).Masked()}
}

// Hub is the machines' gateway and name server, and the API endpoint.
func (s Subnet) Hub() netip.Addr { return add(s.Addr(), 1) }

// Host is the address at which machines and pods reach the host.
func (s Subnet) Host() netip.Addr { return add(s.Addr(), 2) }

// Machine is the address of the machine in a slot.
func (s Subnet) Machine(slot int) netip.Addr { return add(s.Addr(), firstMachineHost+slot) }

// Slots is how many machines a cluster with this pod range can hold.
func Slots(pods netip.Prefix) int { return min(MaxSlots, 1<<(subnetBits-pods.Bits())) }

// PodRange is the part of pods that belongs to the machine in a slot.
func PodRange(pods netip.Prefix, slot int) netip.Prefix {
	return netip.PrefixFrom(add(pods.Masked().Addr(), slot<<8), subnetBits)
}

// ValidateRange refuses a range that cannot be cut into subnets.
func ValidateRange(r netip.Prefix) error {
	if !r.IsValid() || !r.Addr().Is4() || r.Bits() < 8 || r.Bits() > subnetBits {
		return fmt.Errorf("%s is not an IPv4 range from /8 to /%d", r, subnetBits)
	}
	return nil
}

// FirstFree returns the lowest subnet of pool that overlaps nothing in taken.
func FirstFree(pool netip.Prefix, taken []netip.Prefix) (Subnet, bool) {
	for subnet := range subnets(pool) {
		if !slices.ContainsFunc(taken, subnet.Overlaps) {
			return subnet, true
		}
	}
	return Subnet{}, false
}

func subnets(pool netip.Prefix) iter.Seq[Subnet] {
	return func(yield func(Subnet) bool) {
		for i := range 1 << (subnetBits - pool.Bits()) {
			if !yield(SubnetOf(add(pool.Masked().Addr(), i<<8))) {
				return
			}
		}
	}
}

func add(address netip.Addr, n int) netip.Addr {
	bytes := address.As4()
	binary.BigEndian.PutUint32(bytes[:], binary.BigEndian.Uint32(bytes[:])+uint32(n))
	return netip.AddrFrom4(bytes)
}

// hardwareAddress follows from the IP address, so that neighbours' ARP caches
// stay right when a new machine takes an old one's address.
func hardwareAddress(address netip.Addr) net.HardwareAddr {
	const locallyAdministered = 0x02
	return append(net.HardwareAddr{locallyAdministered, 's'}, address.AsSlice()...)
}
