package proxmox

import (
	"cmp"
	"context"
	"fmt"
	"net/netip"
	"slices"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/site"
	"github.com/slipway-k8s/slipway/internal/spec"
)

// CheckSite implements site.Connection.
func (c *connection) CheckSite(ctx context.Context, r finding.Report, at *v1.SiteSpec) {
	settings, in := at.Proxmox, c.inventory(ctx)
	c.askHosts(ctx, settings.Nodes)
	c.checkGrants(ctx, r, c.siteGrants(ctx, at)...)

	for _, name := range settings.Nodes {
		if host := in.host(name); host == nil {
			r.Error("Proxmox has no host "+finding.Quote(name), pick(name, in.hostNames()))
		} else if host.Status != "online" {
			r.Warn(fmt.Sprintf("host %s is not checked: it is %s", name, cmp.Or(host.Status, "unknown")), "bring it back; clusters that allow it can make no machines until then")
		}
	}
	hosts := in.online(settings.Nodes)
	c.checkStorages(ctx, r, settings, hosts)
	for _, network := range at.Networks {
		c.checkBridge(ctx, r, plugOf(settings, network), hosts)
		c.checkHostAddresses(ctx, r, network, hosts)
	}
	for _, vm := range in.where(func(vm *resource) bool { return vm.VMID == volumeOwner }) {
		r.Warn(describeVM(vm)+" has the ID to which the storage driver's volumes belong, and destroying it can destroy them", "before any volume exists, give that VM another ID")
	}
	pools := in.ofType("pool").list(func(pool *resource) string { return pool.Pool })
	if pool := settings.Pool; pool != "" && !slices.Contains(pools, pool) && c.has(ctx, poolRole, "/pool/"+pool) {
		r.Error("Proxmox has no pool "+finding.Quote(pool), pick(pool, pools)+", or on a Proxmox host run: pveum pool add "+pool)
	}
}

// pick is the cure for a name that Proxmox does not show.
func pick(name string, known []string) string {
	if known = slices.Compact(slices.Sorted(slices.Values(known))); len(known) == 0 {
		return "check the name; the token sees no other"
	}
	return finding.Pick(name, known)
}

func (c *connection) checkStorages(ctx context.Context, r finding.Report, settings *v1.ProxmoxSite, hosts []string) {
	var answered, withoutISO, known []string
	for _, host := range hosts {
		storages, err := c.storages(ctx, host)
		if err != nil {
			r.Warn(site.NotChecked("the storage of "+host, err))
			continue
		}
		answered, known = append(answered, host), append(known, holding(storages, "images")...)
		if holding(storages, "iso") == nil && c.has(ctx, isoRole, storagePaths(defaultISOStorage)[0]) {
			withoutISO = append(withoutISO, host)
		}
	}
	if withoutISO != nil {
		r.Error("machines get their boot data as an ISO image, and the token sees no storage for those on "+finding.Choices(withoutISO),
			`add the content type "ISO image" to a storage there, and let the token see that storage`)
	}
	c.checkStorage(ctx, r, settings.Storage, answered)
	for _, name := range settings.AllowedStorages {
		// These may be on some hosts only, for the groups that keep to them.
		if answered != nil && !slices.Contains(known, name) && c.has(ctx, diskRole, storagePaths(name)[0]) {
			r.Error("no host has a storage "+finding.Quote(name)+" for disks", pick(name, known))
		}
	}
}

// checkStorage reports whether each of the hosts is known to take disks on a storage.
func (c *connection) checkStorage(ctx context.Context, r finding.Report, name string, hosts []string) bool {
	var missing, inactive, known []string
	unknown := false
	for _, host := range hosts {
		storages, err := c.storages(ctx, host)
		switch forDisks := holding(storages, "images"); {
		case err != nil:
			unknown = true
		case !slices.Contains(forDisks, name):
			missing, known = append(missing, host), append(known, forDisks...)
		case findStorage(storages, name).Active == 0:
			inactive = append(inactive, host)
		}
	}
	if missing != nil && c.has(ctx, diskRole, storagePaths(name)[0]) {
		r.Error(fmt.Sprintf("there is no storage %s for disks on %s", finding.Quote(name), finding.Choices(missing)), pick(name, known))
	}
	if inactive != nil {
		r.Error(fmt.Sprintf("storage %s is not active on %s", name, finding.Choices(inactive)), "mend it in Proxmox")
	}
	return missing == nil && inactive == nil && !unknown
}

func (c *connection) checkBridge(ctx context.Context, r finding.Report, plug v1.ProxmoxNetwork, hosts []string) {
	var missing, known []string
	for _, host := range hosts {
		bridges, err := c.bridges(ctx, host)
		i := slices.IndexFunc(bridges, func(b bridge) bool { return b.Name == plug.Bridge })
		switch {
		case err != nil:
			r.Warn(site.NotChecked(fmt.Sprintf("bridge %s on %s", plug.Bridge, host), err))
		case i >= 0:
			// A bridge with none of its own takes that of its ports, which is not shown.
			if limit := int(bridges[i].MTU); plug.MTU != nil && limit > 0 && int(*plug.MTU) > limit {
				r.Error(fmt.Sprintf("the MTU is %d, and that of %s on %s is %d", *plug.MTU, plug.Bridge, host, limit), "lower it, or raise the bridge's")
			}
		case c.has(ctx, bridgeRole, c.bridgePaths(ctx, host, plug)[0]):
			missing = append(missing, host)
			for _, other := range bridges {
				known = append(known, other.Name)
			}
		}
	}
	if missing != nil {
		r.Error(fmt.Sprintf("the token sees no bridge %s on %s", finding.Quote(plug.Bridge), finding.Choices(missing)),
			pick(plug.Bridge, known)+"; a bridge or VNet shows only with SDN.Use or SDN.Audit on it")
	}
}

// checkHostAddresses finds the commonest slip in a pool: that it holds Proxmox itself.
func (c *connection) checkHostAddresses(ctx context.Context, r finding.Report, network v1.SiteNetwork, hosts []string) {
	pools := spec.Addresses(slices.Concat(network.EndpointAddresses, network.NodeAddresses, network.ServiceAddresses)...)
	for _, host := range hosts {
		bridges, _ := c.bridges(ctx, host)
		for _, b := range bridges {
			if own, err := netip.ParsePrefix(b.CIDR); err == nil && pools.Contains(own.Addr()) {
				r.Error(fmt.Sprintf("network %s hands out %s, which is the address of host %s", finding.Quote(network.Name), own.Addr(), host), "take it out of the pool")
			}
		}
	}
}
