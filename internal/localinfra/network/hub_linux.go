package network

import (
	"context"
	"errors"
	"fmt"
	"net/netip"

	"github.com/go-logr/logr"
	"github.com/vishvananda/netlink"
)

const (
	hostLinkPrefix = "slip-" // with an ID, the 15 characters that a link's name may have
	bridgeName     = "br0"
	uplinkName     = "uplink"
)

var hubSysctls = []struct{ key, value string }{
	{"ipv4/ip_forward", "1"},
	// Pod traffic leaves by the bridge that it came from, which is no mistake.
	{"ipv4/conf/all/send_redirects", "0"},
	{"ipv4/conf/default/send_redirects", "0"},
	// Answer every hopeless packet, so that clients fail rather than time out.
	{"ipv4/icmp_ratelimit", "0"},
	{"ipv4/icmp_ratemask", "0"},
	{"ipv6/conf/default/disable_ipv6", "1"},
	{"bridge/bridge-nf-call-iptables", "0"},
}

// Hub is one cluster's network.
type Hub struct {
	ID     string
	Subnet Subnet
}

// Namespace is the path of the hub's network namespace. It is not under
// /run/netns, because `ip netns add` mounts that directory over itself, after
// which a namespace mounted there earlier cannot be removed.
func (h Hub) Namespace() string { return "/run/slipway-" + h.ID + ".net" }

// HostLink names the host's end of the uplink.
func (h Hub) HostLink() string { return hostLinkPrefix + h.ID }

// Ensure makes whatever is missing of the hub and its link to the host.
func (h Hub) Ensure(ctx context.Context) error {
	log := logr.FromContextOrDiscard(ctx).V(1)
	if !isNamespace(h.Namespace()) {
		log.Info("Creating the hub's namespace")
		if err := createNamespace(h.Namespace()); err != nil {
			return err
		}
	}

	var uplink netlink.Link
	err := Within(h.Namespace(), func() (err error) {
		if err := h.ensureBridge(log); err != nil {
			return err
		}
		uplink, err = findLink(uplinkName)
		return err
	})
	if err != nil {
		return err
	}
	if uplink == nil {
		log.Info("Linking the host to the hub")
		// A link of this name leads to an earlier hub.
		if err := removeLink(h.HostLink()); err != nil {
			return err
		}
		if err := addVeth(vethEnd{h.HostLink(), h.Subnet.Host()}, vethEnd{uplinkName, h.Subnet.Hub()}, h.Namespace()); err != nil {
			return err
		}
		log.Info("Addressing the uplink")
	}

	host, hub := single(h.Subnet.Host()), single(h.Subnet.Hub())
	if err := Within(h.Namespace(), func() error { return configure(uplinkName, hub, route{to: host}) }); err != nil {
		return err
	}
	if err := setSysctl("ipv6/conf/"+h.HostLink()+"/disable_ipv6", "1"); err != nil {
		return err
	}
	return configure(h.HostLink(), host, route{to: hub}, route{h.Subnet.Prefix, hub.Addr()})
}

func (h Hub) ensureBridge(log logr.Logger) error {
	for _, s := range hubSysctls {
		if err := setSysctl(s.key, s.value); err != nil {
			return err
		}
	}
	if err := configure("lo", netip.Prefix{}); err != nil {
		return err
	}
	bridge, err := findLink(bridgeName)
	if err != nil {
		return err
	}
	if bridge == nil {
		log.Info("Creating the hub's bridge")
		attrs := netlink.NewLinkAttrs()
		// Without a MAC of its own, a bridge borrows a port's and loses it with that port.
		attrs.Name, attrs.HardwareAddr = bridgeName, hardwareAddress(h.Subnet.Hub())
		if err := netlink.LinkAdd(&netlink.Bridge{LinkAttrs: attrs}); err != nil {
			return fmt.Errorf("add the hub's bridge: %w", err)
		}
	}
	return configure(bridgeName, netip.PrefixFrom(h.Subnet.Hub(), subnetBits))
}

// Ready reports whether Ensure has finished since the host booted.
func (h Hub) Ready() bool {
	link, _ := findLink(h.HostLink())
	return isUp(link) && isNamespace(h.Namespace())
}

// Remove takes the hub off the host. It needs only the ID.
func (h Hub) Remove(ctx context.Context) error {
	logr.FromContextOrDiscard(ctx).V(1).Info("Removing the hub")
	// The kernel would take the link with the namespace, but in its own time.
	return errors.Join(removeLink(h.HostLink()), removeNamespace(h.Namespace()))
}
