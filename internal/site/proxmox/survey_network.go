package proxmox

import (
	"context"
	"fmt"
	"net/netip"
	"slices"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/site"
	"github.com/slipway-k8s/slipway/internal/spec"
)

// surveyNetwork finds the bridge on whose subnet the addresses are, and the hosts that have it.
func (c *connection) surveyNetwork(ctx context.Context, settings *v1.ProxmoxSite, hosts []string, addresses string) (network v1.SiteNetwork, _ error) {
	free, known := spec.Addresses(addresses).Ranges(), []string{}
	onHost := map[string][]bridge{}
	for _, host := range hosts {
		bridges, err := c.bridges(ctx, host)
		if err != nil {
			return network, err
		}
		onHost[host] = bridges
		for _, b := range bridges {
			own, err := netip.ParsePrefix(b.CIDR)
			if err != nil || b.Gateway == "" {
				continue
			}
			known = append(known, fmt.Sprintf("%s on %s", own.Masked(), b.Name))
			if len(free) == 1 && own.Contains(free[0].From()) && own.Contains(free[0].To()) && network.Name == "" {
				settings.Bridge, network = b.Name, v1.SiteNetwork{Name: "default", CIDR: own.Masked().String(), Gateway: b.Gateway}
				network.DNS = c.nameServers(ctx, host, b.Gateway)
			}
		}
	}
	switch known = slices.Compact(slices.Sorted(slices.Values(known))); {
	case len(known) == 0:
		return network, site.Problem{
			What: "the token sees no bridge with an address and a gateway",
			Cure: "write the Site by hand, or let the token see the bridge: " + c.howToGrant(grant{bridgeRole, []string{"/sdn/zones/localnetwork/vmbr0"}}),
		}
	case network.Name == "":
		return network, site.Problem{
			What: "Proxmox cannot say which addresses are free for clusters",
			Cure: "give --addresses FIRST-LAST, a range that nothing uses and no DHCP server hands out, in " + finding.Choices(known),
		}
	}
	for _, host := range hosts {
		if slices.ContainsFunc(onHost[host], func(b bridge) bool { return b.Name == settings.Bridge }) {
			settings.Nodes = append(settings.Nodes, host)
		}
	}
	site.SplitAddresses(&network, free[0])
	return network, nil
}

// nameServers are the host's own, as far as a machine could reach them, or else the gateway.
func (c *connection) nameServers(ctx context.Context, host, gateway string) (servers []string) {
	own, _ := get[struct{ DNS1, DNS2, DNS3 string }](ctx, c, hostPath(host)+"/dns")
	for _, text := range []string{own.DNS1, own.DNS2, own.DNS3} {
		if server, err := netip.ParseAddr(text); err == nil && server.Is4() && server.IsGlobalUnicast() && !slices.Contains(servers, text) {
			servers = append(servers, text)
		}
	}
	if servers == nil {
		return []string{gateway}
	}
	return servers
}
