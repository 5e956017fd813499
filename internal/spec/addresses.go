package spec

import (
	"encoding/binary"
	"fmt"
	"net/netip"
	"strings"

	"go4.org/netipx"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
)

const maxAddressEntries = 64

// parseAddresses reads an IPv4 address, a range or a CIDR.
func parseAddresses(text string) (netipx.IPRange, bool) {
	var span netipx.IPRange
	if from, to, isRange := strings.Cut(text, "-"); isRange {
		span, _ = netipx.ParseIPRange(strings.TrimSpace(from) + "-" + strings.TrimSpace(to))
	} else if prefix, err := netip.ParsePrefix(text); err == nil && prefix == prefix.Masked() {
		span = netipx.RangeOfPrefix(prefix)
	} else if address, err := netip.ParseAddr(text); err == nil {
		span = netipx.IPRangeFrom(address, address)
	}
	return span, span.IsValid() && span.From().Is4()
}

// Addresses returns what a list of addresses, ranges and CIDRs holds. Entries
// that validation refuses are left out.
func Addresses(entries ...string) *netipx.IPSet {
	var builder netipx.IPSetBuilder
	for _, entry := range entries {
		if span, ok := parseAddresses(entry); ok {
			builder.AddRange(span)
		}
	}
	// Only an invalid range is an error.
	set, _ := builder.IPSet()
	return set
}

// Shared returns the addresses that are in both sets.
func Shared(a, b *netipx.IPSet) *netipx.IPSet {
	var builder netipx.IPSetBuilder
	builder.AddSet(a)
	builder.Intersect(b)
	set, _ := builder.IPSet()
	return set
}

// Without returns the addresses of a set that are not in another.
func Without(set, removed *netipx.IPSet) *netipx.IPSet {
	var builder netipx.IPSetBuilder
	builder.AddSet(set)
	builder.RemoveSet(removed)
	rest, _ := builder.IPSet()
	return rest
}

// Entries writes a set in its one shortest form. It is nil for an empty set.
func Entries(set *netipx.IPSet) (entries []string) {
	for _, span := range set.Ranges() {
		if span.From() == span.To() {
			entries = append(entries, span.From().String())
		} else {
			entries = append(entries, span.String())
		}
	}
	return entries
}

// CountAddresses returns the size of a set.
func CountAddresses(set *netipx.IPSet) (count int) {
	for _, span := range set.Ranges() {
		count += int(binary.BigEndian.Uint32(span.To().AsSlice())-binary.BigEndian.Uint32(span.From().AsSlice())) + 1
	}
	return count
}

// Prefixes returns the same addresses as CIDRs.
func Prefixes(entries ...string) (prefixes []string) {
	for _, prefix := range Addresses(entries...).Prefixes() {
		prefixes = append(prefixes, prefix.String())
	}
	return prefixes
}

// validateAddress returns the zero Addr for what is not one IPv4 address.
func validateAddress(r finding.Report, text string) netip.Addr {
	switch address, err := netip.ParseAddr(text); {
	case text == "":
		r.Error("an address is required", "give an IPv4 address, such as 192.0.2.1")
	case err != nil || !address.Is4() || address.IsUnspecified() || address.IsMulticast():
		r.Error(finding.Quote(text)+" is not a host's IPv4 address", "write one such as 192.0.2.1")
	default:
		return address
	}
	return netip.Addr{}
}

// validateAddresses reports whether every entry of a list can be read.
func validateAddresses(r finding.Report, entries []string) bool {
	valid := validateCount(r, len(entries), maxAddressEntries, "entries")
	for i, entry := range entries[:min(len(entries), maxAddressEntries)] {
		if _, ok := parseAddresses(entry); !ok {
			r.Index(i).Error(fmt.Sprintf("%s is not an IPv4 address, range or CIDR", finding.Quote(entry)),
				"write 192.0.2.10, 192.0.2.16/28, or 192.0.2.10-192.0.2.19 with both ends in full and the lower first")
			valid = false
		}
	}
	return valid
}

func validateWantedAddresses(r finding.Report, network v1.ClusterNetwork) {
	if network.Name != "" {
		validateLabelName(r.Field("name"), network.Name)
	}
	if network.Endpoint != "" {
		validateAddress(r.Field("endpoint"), network.Endpoint)
	}
	validateAddresses(r.Field("nodeAddresses"), network.NodeAddresses)
	validateAddresses(r.Field("serviceAddresses"), network.ServiceAddresses)
	validateHostName(r.Field("endpointName"), network.EndpointName)
}
