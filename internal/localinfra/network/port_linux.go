package network

import (
	"context"
	"errors"
	"fmt"
	"net/netip"

	"github.com/go-logr/logr"
	"github.com/vishvananda/netlink"
)

const machineLinkName = "eth0"

// Port is a machine's place on the hub.
type Port struct {
	Hub  Hub
	Slot int
	// Pods is the cluster's whole pod range.
	Pods netip.Prefix
}

// Address is the machine's address.
func (p Port) Address() netip.Addr { return p.Hub.Subnet.Machine(p.Slot) }

// PodRange is the machine's share of the pod range.
func (p Port) PodRange() netip.Prefix { return PodRange(p.Pods, p.Slot) }

func (p Port) name() string { return fmt.Sprintf("machine%d", p.Slot) }

// Connected reports whether Connect has finished on the present hub.
func (p Port) Connected() (bool, error) {
	var link netlink.Link
	err := Within(p.Hub.Namespace(), func() (err error) {
		link, err = findLink(p.name())
		return err
	})
	return isUp(link), err
}

// Connect wires the machine's network namespace to the hub, from scratch.
func (p Port) Connect(ctx context.Context, machineNamespace string) error {
	log := logr.FromContextOrDiscard(ctx).V(1)
	log.Info("Connecting the machine")
	if err := p.Disconnect(); err != nil {
		return err
	}
	subnet := p.Hub.Subnet
	err := Within(machineNamespace, func() error {
		if err := removeLink(machineLinkName); err != nil {
			return err
		}
		if err := addVeth(vethEnd{machineLinkName, p.Address()}, vethEnd{name: p.name()}, p.Hub.Namespace()); err != nil {
			return err
		}
		return configure(machineLinkName, netip.PrefixFrom(p.Address(), subnetBits),
			route{everywhere, subnet.Hub()},
			route{single(subnet.Host()), subnet.Hub()}, // in the subnet, but not on the bridge
		)
	})
	if err != nil {
		return err
	}

	log.Info("Opening the machine's port")
	return Within(p.Hub.Namespace(), func() error {
		// Only the hub knows where pods are, so no machine changes when another comes or goes.
		if err := configure(bridgeName, netip.Prefix{}, route{p.PodRange(), p.Address()}); err != nil {
			return err
		}
		port := &netlink.Veth{LinkAttrs: netlink.LinkAttrs{Name: p.name()}}
		if err := netlink.LinkSetMaster(port, &netlink.Bridge{LinkAttrs: netlink.LinkAttrs{Name: bridgeName}}); err != nil {
			return fmt.Errorf("put %s on the bridge: %w", p.name(), err)
		}
		return configure(p.name(), netip.Prefix{}) // last, as Connected goes by it
	})
}

// Disconnect removes the machine's link and the route to its pods.
func (p Port) Disconnect() error {
	if !isNamespace(p.Hub.Namespace()) {
		return nil
	}
	return Within(p.Hub.Namespace(), func() error {
		return errors.Join(removeLink(p.name()), removeRoute(p.PodRange()))
	})
}
