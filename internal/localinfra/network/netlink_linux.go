package network

import (
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/netip"
	"os"
	"strings"

	"github.com/vishvananda/netlink"
	"golang.org/x/sys/unix"
)

// The helpers here act on the calling thread's namespace, and change nothing
// that is already as wanted.

var everywhere = netip.MustParsePrefix("0.0.0.0/0")

// ForeignRoutes lists the ranges, in any routing table, that the host uses for
// anything but local clusters.
func ForeignRoutes() ([]netip.Prefix, error) {
	routes, err := netlink.RouteListFiltered(netlink.FAMILY_V4, &netlink.Route{Table: unix.RT_TABLE_UNSPEC}, netlink.RT_FILTER_TABLE)
	if err != nil {
		return nil, fmt.Errorf("list the host's routes: %w", err)
	}
	var ranges []netip.Prefix
	for _, route := range routes {
		prefix, err := netip.ParsePrefix(route.Dst.String())
		// Anything wider than a /8 is a default route, or a VPN's half of one.
		if err != nil || prefix.Bits() < 8 {
			continue
		}
		if link, err := netlink.LinkByIndex(route.LinkIndex); err == nil && strings.HasPrefix(link.Attrs().Name, hostLinkPrefix) {
			continue
		}
		ranges = append(ranges, prefix)
	}
	return ranges, nil
}

// findLink returns nil when there is no such link.
func findLink(name string) (netlink.Link, error) {
	link, err := netlink.LinkByName(name)
	if errors.As(err, &netlink.LinkNotFoundError{}) {
		return nil, nil
	} else if err != nil {
		return nil, fmt.Errorf("look for link %s: %w", name, err)
	}
	return link, nil
}

func removeLink(name string) error {
	link, err := findLink(name)
	if link == nil {
		return err
	}
	if err := netlink.LinkDel(link); err != nil && !errors.Is(err, unix.ENODEV) {
		return fmt.Errorf("remove link %s: %w", name, err)
	}
	return nil
}

// vethEnd is one end of a veth pair. Its MAC follows from the address; a far
// end without one gets a random MAC.
type vethEnd struct {
	name    string
	address netip.Addr
}

// addVeth makes a pair with its far end in another namespace, in one step.
func addVeth(near, far vethEnd, farNamespace string) error {
	ns, err := os.Open(farNamespace)
	if err != nil {
		return err
	}
	defer func() { _ = ns.Close() }()

	veth := netlink.NewVeth(netlink.NewLinkAttrs())
	veth.Name, veth.HardwareAddr = near.name, hardwareAddress(near.address)
	veth.PeerName, veth.PeerNamespace = far.name, netlink.NsFd(ns.Fd())
	if far.address.IsValid() {
		veth.PeerHardwareAddr = hardwareAddress(far.address)
	}
	if err := netlink.LinkAdd(veth); err != nil {
		return fmt.Errorf("add link %s: %w", near.name, err)
	}
	return nil
}

// route leads to a range through a gateway or, with none, straight onto a link.
type route struct {
	to  netip.Prefix
	via netip.Addr
}

func (r route) on(link netlink.Link) *netlink.Route {
	result := &netlink.Route{LinkIndex: link.Attrs().Index, Dst: ipNet(r.to), Gw: r.via.AsSlice()}
	if !r.via.IsValid() {
		result.Scope = netlink.SCOPE_LINK
	}
	return result
}

// configure brings a link up with an address, unless that is zero, and routes.
func configure(name string, address netip.Prefix, routes ...route) error {
	link, err := netlink.LinkByName(name)
	if err != nil {
		return fmt.Errorf("look for link %s: %w", name, err)
	}
	if address.IsValid() {
		if err := netlink.AddrAdd(link, &netlink.Addr{IPNet: ipNet(address)}); err != nil && !errors.Is(err, unix.EEXIST) {
			return fmt.Errorf("give %s address %s: %w", name, address, err)
		}
	}
	if !isUp(link) {
		if err := netlink.LinkSetUp(link); err != nil {
			return fmt.Errorf("bring %s up: %w", name, err)
		}
	}
	for _, r := range routes {
		if err := netlink.RouteAdd(r.on(link)); err != nil && !errors.Is(err, unix.EEXIST) {
			return fmt.Errorf("route %s over %s: %w", r.to, name, err)
		}
	}
	return nil
}

func removeRoute(to netip.Prefix) error {
	if err := netlink.RouteDel(&netlink.Route{Dst: ipNet(to)}); err != nil && !errors.Is(err, unix.ESRCH) {
		return fmt.Errorf("remove the route to %s: %w", to, err)
	}
	return nil
}

// setSysctl sets a key under net/. A missing key belongs to a feature that the
// kernel has not loaded, which then needs no setting.
func setSysctl(key, value string) error {
	path := "/proc/sys/net/" + key
	current, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) || strings.TrimSpace(string(current)) == value {
		return nil
	}
	return os.WriteFile(path, []byte(value), 0)
}

func isUp(link netlink.Link) bool { return link != nil && link.Attrs().Flags&net.FlagUp != 0 }

func single(address netip.Addr) netip.Prefix { return netip.PrefixFrom(address, address.BitLen()) }

func ipNet(p netip.Prefix) *net.IPNet {
	return &net.IPNet{IP: p.Addr().AsSlice(), Mask: net.CIDRMask(p.Bits(), p.Addr().BitLen())}
}
