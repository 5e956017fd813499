// Package ippool hands a cluster's share of the ledger to the in-cluster IPAM
// provider, for sites whose provider claims each machine's address from a pool.
package ippool

import (
	"net/netip"

	"k8s.io/apimachinery/pkg/runtime/schema"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/site"
)

// Component is the provider's name in the catalogue.
const Component = "ipam-in-cluster"

var kind = schema.GroupVersionKind{Group: "ipam.cluster.x-k8s.io", Version: "v1alpha2", Kind: "InClusterIPPool"}

type poolSpec struct {
	Addresses []string `json:"addresses"`
	Prefix    int      `json:"prefix"`
	Gateway   string   `json:"gateway"`
}

// Ref is how machines name a pool.
type Ref struct {
	APIGroup string `json:"apiGroup"`
	Kind     string `json:"kind"`
	Name     string `json:"name"`
}

// Of returns a cluster's.
func Of(revision *v1.ClusterRevisionSpec) Ref {
	return Ref{APIGroup: kind.Group, Kind: kind.Kind, Name: "node-addresses-" + revision.ID}
}

// Add renders the pool of a cluster that holds addresses. It outlasts a move to DHCP, since older machines still have them.
func Add(rendered *site.Infrastructure, revision *v1.ClusterRevisionSpec) {
	if network, addresses := revision.Site.Networks[0], revision.Reserved.NodeAddresses; len(addresses) > 0 {
		subnet, _ := netip.ParsePrefix(network.CIDR)
		rendered.More = append(rendered.More, site.NamedObject{Name: Of(revision).Name, Object: site.Object{
			Kind: kind, Spec: poolSpec{Addresses: addresses, Prefix: subnet.Bits(), Gateway: network.Gateway},
		}})
	}
}

// Validate wants one source of addresses on each network. The report is about the Site's spec.
func Validate(r finding.Report, at *v1.SiteSpec) {
	for i, network := range at.Networks {
		if network.DHCP == (len(network.NodeAddresses) > 0) {
			r.Field("networks").Index(i).Field("nodeAddresses").Error("machines take their addresses either from this list or from DHCP", "give exactly one of nodeAddresses and dhcp: true")
		}
	}
}
