package vsphere

import (
	"cmp"
	"context"
	"fmt"
	"net/netip"
	"slices"

	"github.com/vmware/govmomi/vim25/types"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/site"
	"github.com/slipway-k8s/slipway/internal/spec"
)

// sighting is a subnet as one guest has it.
type sighting struct {
	portGroup *entity
	subnet    netip.Prefix
	gateway   string
	dns       []string
}

// surveyNetwork asks running guests, since a vCenter itself knows no subnet of a port group.
func (c *connection) surveyNetwork(ctx context.Context, addresses string) (*entity, v1.SiteNetwork, error) {
	guests, err := ask(ctx, c, "guests", func(s *session) (map[reference]properties, error) {
		return s.retrieveAll(ctx, map[string][]string{"VirtualMachine": {"guest.net", "guest.ipStack"}})
	})
	if err != nil {
		return nil, v1.SiteNetwork{}, err
	}
	in, free := c.inventory(ctx), spec.Addresses(addresses).Ranges()
	var known []string
	for _, vm := range in.vms() {
		for _, seen := range in.sightings(vm, guests[vm.ref]) {
			known = append(known, fmt.Sprintf("%s on %s", seen.subnet, seen.portGroup.name))
			if len(free) == 1 && seen.subnet.Contains(free[0].From()) && seen.subnet.Contains(free[0].To()) {
				network := v1.SiteNetwork{Name: "default", CIDR: seen.subnet.String(), Gateway: seen.gateway, DNS: seen.dns}
				site.SplitAddresses(&network, free[0])
				return seen.portGroup, network, nil
			}
		}
	}
	if known == nil {
		return nil, v1.SiteNetwork{}, site.Problem{
			What: "no running VM tells through VMware Tools which subnet and gateway a network has",
			Cure: "start one on the network that machines are to use, or write the Site by hand",
		}
	}
	return nil, v1.SiteNetwork{}, site.Problem{
		What: "the vCenter cannot say which addresses are free for clusters",
		Cure: "give --addresses FIRST-LAST, a range that nothing uses and no DHCP server hands out, in " + finding.Choices(slices.Compact(slices.Sorted(slices.Values(known)))),
	}
}

// sightings lists the IPv4 subnets in which a guest has its default route.
func (in *inventory) sightings(vm *entity, guest properties) (seen []sighting) {
	gateway, dns := routerAndNameServers(get[types.ArrayOfGuestStackInfo](guest, "guest.ipStack").GuestStackInfo)
	for _, nic := range get[types.ArrayOfGuestNicInfo](guest, "guest.net").GuestNicInfo {
		portGroups := slices.DeleteFunc(in.ofType(networkKind.types...), func(e *entity) bool { return e.name != nic.Network || !vm.reaches(e) })
		if !vm.isOn() || nic.IpConfig == nil || len(portGroups) != 1 {
			continue
		}
		for _, own := range nic.IpConfig.IpAddress {
			if subnet, err := netip.ParsePrefix(fmt.Sprintf("%s/%d", own.IpAddress, own.PrefixLength)); err == nil && subnet.Contains(gateway) {
				seen = append(seen, sighting{portGroups[0], subnet.Masked(), gateway.String(), dns})
			}
		}
	}
	return seen
}

// routerAndNameServers takes the router for the name server of a guest that has none which another machine could reach.
func routerAndNameServers(stacks []types.GuestStackInfo) (gateway netip.Addr, dns []string) {
	const maxServers = 3
	for _, stack := range stacks {
		for _, route := range cmp.Or(stack.IpRouteConfig, &types.NetIpRouteConfigInfo{}).IpRoute {
			if router, err := netip.ParseAddr(route.Gateway.IpAddress); err == nil && router.Is4() && route.PrefixLength == 0 {
				gateway = router
			}
		}
		for _, text := range cmp.Or(stack.DnsConfig, &types.NetDnsConfigInfo{}).IpAddress {
			if server, err := netip.ParseAddr(text); err == nil && server.Is4() && server.IsGlobalUnicast() && !slices.Contains(dns, text) && len(dns) < maxServers {
				dns = append(dns, text)
			}
		}
	}
	if dns == nil {
		dns = []string{gateway.String()}
	}
	return gateway, dns
}
