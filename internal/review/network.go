package review

import (
	"cmp"
	"fmt"
	"net/netip"
	"slices"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/ledger"
	"github.com/slipway-k8s/slipway/internal/spec"
)

// takeNetwork keeps in the revision only the network that the cluster is on, and reports whether that is settled.
func (c *resolver) takeNetwork() bool {
	r, asked, networks := c.report.Field("spec.network"), c.Revision.Cluster.Network, c.Revision.Site.Networks
	var own v1.SiteNetwork
	switch {
	case c.Running != nil && len(c.Running.Site.Networks) > 0:
		own = c.Running.Site.Networks[0]
		// A refresh takes a network's new settings, but no cluster follows it to another subnet.
		same := sameNetwork(networks, own)
		if same == nil && c.refresh {
			r.Error(fmt.Sprintf("the cluster is on network %s at %s, which the Site no longer has, and its other settings may not fit that", finding.Quote(own.Name), own.CIDR),
				"have that network put back in the Site, or do without the refresh")
			return false
		}
		if same != nil && same.BGP == nil && own.BGP != nil {
			r.Error(fmt.Sprintf("network %s no longer has BGP, by which the cluster's addresses are announced", finding.Quote(own.Name)), "have that put back in the Site, or do without the refresh")
			return false
		}
		own = *cmp.Or(same, &own)
	case len(networks) == 0:
		if asked.Name != "" || asked.Endpoint != "" || len(asked.NodeAddresses)+len(asked.ServiceAddresses) > 0 {
			r.Warn("the site gives addresses itself, so name, endpoint, nodeAddresses and serviceAddresses have no effect", "leave them out")
		}
		return true
	default:
		var known []string
		for _, network := range networks {
			known = append(known, network.Name)
		}
		i := slices.Index(known, cmp.Or(asked.Name, known[0]))
		if i < 0 {
			c.missing(r).Field("name").Error(fmt.Sprintf("site %s has no network %s", finding.Quote(c.Revision.Cluster.Site), finding.Quote(asked.Name)), finding.Pick(asked.Name, known))
			return false
		}
		own = networks[i]
	}
	c.Revision.Site.Networks = []v1.SiteNetwork{own}
	if c.Running == nil {
		validateApartFrom(r, asked, own)
	}
	return true
}

// validateApartFrom keeps the cluster's own ranges off what its machines must reach.
func validateApartFrom(r finding.Report, asked v1.ClusterNetwork, network v1.SiteNetwork) {
	subnet, _ := netip.ParsePrefix(network.CIDR)
	for _, own := range [][2]string{{"pods", asked.Pods}, {"services", asked.Services}} {
		at := r.Field(own[0])
		inner, _ := netip.ParsePrefix(own[1])
		spec.ValidateApart(at, inner, subnet, "network "+finding.Quote(network.Name))
		for _, server := range network.DNS {
			if address, err := netip.ParseAddr(server); err == nil && !subnet.Contains(address) {
				spec.ValidateApart(at, inner, netip.PrefixFrom(address, address.BitLen()), "a name server")
			}
		}
	}
}

func sameNetwork(networks []v1.SiteNetwork, as v1.SiteNetwork) *v1.SiteNetwork {
	for i, network := range networks {
		if network.Name == as.Name && network.CIDR == as.CIDR {
			return &networks[i]
		}
	}
	return nil
}

// reserve gives a changed cluster the addresses and IDs that it lacks, and reports whether there were enough.
func (c *resolver) reserve() bool {
	if !c.Changed() {
		return true
	}
	request := c.Request(c.at)
	if request.Network == nil && request.IDCount == 0 {
		return true
	}
	if c.ledger == nil {
		var networks []v1.SiteNetwork
		for _, at := range c.sites {
			networks = append(networks, at.Spec.Networks...)
		}
		var wishes []v1.ClusterNetwork
		for _, cluster := range c.set.Clusters {
			wishes = append(wishes, cluster.Spec.Network)
		}
		c.ledger = ledger.New(c.options.Held.Reserved, networks, wishes)
	}
	var ok bool
	// The Site's wider pools may be in the same commit as the cluster.
	c.Revision.Reserved, ok = c.ledger.Reserve(c.missing(c.report).Field("spec"), request)
	return ok && c.checkRouted()
}

// checkRouted looks at the addresses that BGP lets lie outside the subnet.
func (c *resolver) checkRouted() bool {
	before, r, cluster := len(c.Findings), c.report.Field("spec.network"), &c.Revision.Cluster
	if len(c.Revision.Site.Networks) == 0 {
		return true
	}
	held := spec.Addresses(append([]string{c.Revision.Reserved.Endpoint}, c.Revision.Reserved.ServiceAddresses...)...)
	routed := spec.Without(held, spec.Addresses(c.Revision.Site.Networks[0].CIDR))
	if entries := spec.Entries(routed); entries != nil && spec.BGPOf(c.Revision) == nil {
		r.Error("only BGP can announce "+finding.Choices(entries)+", and the cluster has its network from before that had any", `run "slipway upgrade --refresh"`)
	}
	for _, own := range [][2]string{{"pods", cluster.Network.Pods}, {"services", cluster.Network.Services}} {
		if shared := spec.Entries(spec.Shared(routed, spec.Addresses(own[1]))); shared != nil {
			r.Field(own[0]).Error(fmt.Sprintf("%s holds %s, which the cluster announces to the routers", own[1], finding.Choices(shared)), "choose another range")
		}
	}
	if spec.IsEndpointRouted(c.Revision) && (spec.IsTalos(cluster) || spec.IsHosted(cluster)) {
		r.Field("endpoint").Error(c.Revision.Reserved.Endpoint+" is outside the subnet, and only kube-vip, on a control plane of kubeadm machines, announces that", "name an endpoint inside the subnet")
	}
	if spec.IsEndpointRouted(c.Revision) && len(cluster.NodeGroups) == 0 {
		r.Warn("control-plane nodes announce only the API's address, so none announces those of Services", "add a node group")
	}
	return !c.Findings[before:].Refused()
}

// Request is what the cluster asks of the ledger, given its Site as it now is, or nil.
func (c Cluster) Request(at *v1.Site) ledger.Request {
	request := ledger.Request{Cluster: spec.Ref(c.Object), Wish: c.Revision.Cluster.Network, Machines: spec.Peak(c.Running, c.Revision)}
	request.Services = spec.AnnouncesServices(c.Revision)
	request.IDs, request.IDCount = c.Provider.MachineIDs(&c.Revision.Site)
	if c.Running != nil {
		request.Has = c.Running.Reserved
	}
	if networks := c.Revision.Site.Networks; len(networks) > 0 {
		// The record has no pools, so a cluster whose network is gone keeps what it has and gets no more.
		request.Network = &networks[0]
		if networks[0].DHCP {
			request.Machines = 0
		}
		if at != nil {
			request.Network = cmp.Or(sameNetwork(at.Spec.Networks, networks[0]), request.Network)
		}
	}
	return request
}
