package spec

import (
	"fmt"
	"net/netip"

	"k8s.io/apimachinery/pkg/util/validation"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
)

// nodeMask is the size of each node's share of the pod range.
const nodeMask = 24

var unroutable = []netip.Prefix{
	netip.MustParsePrefix("0.0.0.0/8"),
	netip.MustParsePrefix("127.0.0.0/8"),
	netip.MustParsePrefix("169.254.0.0/16"),
	netip.MustParsePrefix("224.0.0.0/4"),
}

// ValidateRange checks an IPv4 range whose prefix length must be from widest
// to narrowest. It returns the zero Prefix for a bad one.
func ValidateRange(r finding.Report, text string, widest, narrowest int) netip.Prefix {
	prefix, err := netip.ParsePrefix(text)
	switch {
	case err != nil:
		r.Error(finding.Quote(text)+" is not an address range", "write it in CIDR form, such as 10.32.0.0/16")
	case !prefix.Addr().Is4():
		r.Error(text+" is an IPv6 range", "use an IPv4 range")
	case prefix != prefix.Masked():
		r.Error(text+" does not start at the first address of its range", "write "+prefix.Masked().String())
	case prefix.Bits() < widest || prefix.Bits() > narrowest:
		r.Error(fmt.Sprintf("a /%d does not fit here", prefix.Bits()), fmt.Sprintf("use a range from /%d to /%d", widest, narrowest))
	default:
		for _, reserved := range unroutable {
			if prefix.Overlaps(reserved) {
				r.Error(fmt.Sprintf("%s overlaps %s, which cannot be routed", text, reserved), "use a private range, such as one inside 10.0.0.0/8")
				return netip.Prefix{}
			}
		}
		return prefix
	}
	return netip.Prefix{}
}

// ValidateApart refuses a range that overlaps another, called otherName.
func ValidateApart(r finding.Report, given, other netip.Prefix, otherName string) {
	if given.Overlaps(other) {
		r.Error(fmt.Sprintf("%s overlaps %s, %s", given, otherName, other), "choose ranges that share no address")
	}
}

func validateNetwork(r finding.Report, cluster *v1.ManagedClusterSpec) {
	// The widest ranges are those that the controller manager and API server take.
	pods := ValidateRange(r.Field("pods"), cluster.Network.Pods, 8, 22)
	services := ValidateRange(r.Field("services"), cluster.Network.Services, 12, 27)
	// Blame the range that was written, where the other is the default.
	if cluster.Network.Services == defaultServices {
		ValidateApart(r.Field("pods"), pods, services, "the Service range")
	} else {
		ValidateApart(r.Field("services"), services, pods, "the pod range")
	}

	if pods.IsValid() {
		if room, peak := 1<<(nodeMask-pods.Bits()), PeakMachines(cluster); peak > room {
			r.Field("pods").Error(
				fmt.Sprintf("%s has room for %d nodes, and the cluster can reach %d while machines are replaced", pods, room, peak),
				"use a wider range, or fewer machines")
		}
	}
	if domain := cluster.Network.Domain; len(validation.IsDNS1123Subdomain(domain)) > 0 {
		r.Field("domain").Error(finding.Quote(domain)+" is not a DNS name", "use lower-case letters, digits, dashes and dots, as in cluster.local")
	}
}

// PeakMachines counts a defaulted cluster's machines, with the one extra that
// the control plane and each group have while a machine is replaced. Counts
// that are refused anyway are left out.
func PeakMachines(cluster *v1.ManagedClusterSpec) int {
	peak := 0
	if !IsHosted(cluster) {
		peak = 1 + int(min(*cluster.ControlPlane.Replicas, maxControlPlane))
	}
	for _, group := range cluster.NodeGroups {
		if replicas := *group.Replicas; replicas > 0 && replicas <= maxReplicas {
			peak += int(replicas) + 1
		}
	}
	return peak
}
