package libvirt

import (
	"context"
	"fmt"
	"maps"
	"path"
	"slices"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/site"
	"github.com/slipway-k8s/slipway/internal/spec"
)

// CheckSite implements site.Connection.
func (c *connection) CheckSite(ctx context.Context, r finding.Report, at *v1.SiteSpec) {
	settings, daemon := at.Libvirt, daemonAt(at.Libvirt.URI)
	r.Warn("the provider connects without authentication or TLS, so whoever reaches "+daemon.address+" controls the host",
		"have a firewall let in only the manager, and not the machines or their pods")
	in, err := c.inventory(ctx, settings.URI)
	if err != nil {
		r.Warn(site.NotChecked("the site", err))
		return
	}
	if daemon.driver == "qemu" && !in.guests.hasKVM() {
		r.Error("the host cannot run x86_64 guests with KVM, which are all that the provider makes", `see what "virt-host-validate qemu" says there`)
	}
	in.checkPool(r, settings.StoragePool)
	for _, name := range settings.AllowedStoragePools {
		// It stops only the clusters that choose it.
		in.checkPool(r.Gently(), name)
	}
	for _, network := range at.Networks {
		in.checkNetwork(r, networkOf(settings, network), network)
	}
}

func (in *inventory) checkPool(r finding.Report, name string) {
	found, exists := in.pools[name]
	if !exists {
		r.Error("the host has no storage pool "+finding.Quote(name), site.PickOr(name, slices.Sorted(maps.Keys(in.pools)), `make it with "virsh pool-define-as"`))
	} else if !found.active {
		r.Error("storage pool "+name+" is not running", "run: virsh pool-start "+name)
	}
}

func (in *inventory) checkNetwork(r finding.Report, name string, declared v1.SiteNetwork) {
	found, exists := in.networks[name]
	subnet, matches := found.subnet(declared.CIDR)
	pools := spec.Addresses(slices.Concat(declared.EndpointAddresses, declared.ServiceAddresses)...)
	switch shared := spec.Entries(spec.Shared(pools, subnet.taken())); {
	case !exists:
		r.Error("the host has no network "+finding.Quote(name), site.PickOr(name, slices.Sorted(maps.Keys(in.networks)), `make it with "virsh net-define"`))
	case !found.active:
		r.Error("network "+name+" is not running", "run: virsh net-start "+name)
	case !matches && len(found.Subnets) > 0:
		r.Error(fmt.Sprintf("network %s is at %s, and the Site has it at %s", name, found.Subnets[0].cidr(), declared.CIDR), "correct the Site's cidr and addresses")
	case len(subnet.Ranges) == 0:
		r.Error("network "+name+" has no DHCP of libvirt's own, from whose leases the provider learns each machine's address", "use a NAT or routed network with a DHCP range")
	case shared != nil:
		r.Error(fmt.Sprintf("network %s gives out %s, which the Site keeps for endpoints and Services", name, finding.Choices(shared)),
			`narrow its DHCP range with "virsh net-edit", or give the Site other addresses`)
	}
}

// CheckImage implements site.Connection.
func (c *connection) CheckImage(ctx context.Context, r finding.Report, at *v1.SiteSpec, image v1.NodeImageSpec) {
	switch found, err := c.volume(ctx, at.Libvirt.URI, image.Ref); {
	case err != nil:
		r.Warn(site.NotChecked("the image", err))
		return
	case !found.exists:
		r.Error("no running pool has the volume "+image.Ref, `put it into one, and run "virsh pool-refresh" on that`)
		return
	case found.Format.Type != formatOf(image.Ref):
		r.Error(fmt.Sprintf("%s is of the format %s, and by its name would be read as %s", image.Ref, finding.Quote(found.Format.Type), formatOf(image.Ref)),
			"use a qcow2 file, or a raw one whose name ends in .raw")
	}
	if image.OS == "rocky" {
		r.Warn("the provider's machines have QEMU's default processor, on which Rocky 9 and later do not boot", "use Debian or Ubuntu")
	}
	site.CheckMarks(r, image.Ref, "kube-v"+image.Version+" to its name", []site.Mark{{Kind: "name", Text: path.Base(image.Ref)}}, image)
}
