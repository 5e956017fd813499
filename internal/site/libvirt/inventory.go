package libvirt

import (
	"context"
	"encoding/xml"
	"errors"
	"net"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	virt "github.com/digitalocean/go-libvirt"
	"go4.org/netipx"

	"github.com/slipway-k8s/slipway/internal/spec"
)

// inventory is what a host has. Sizes are in bytes.
type inventory struct {
	cpus     int32
	memory   int64
	guests   capabilities
	domains  map[string]domain
	pools    map[string]pool
	networks map[string]network
}

type capabilities struct {
	Architectures []struct {
		Name    string `xml:"name,attr"`
		Domains []struct {
			Type string `xml:"type,attr"`
		} `xml:"domain"`
	} `xml:"guest>arch"`
}

// hasKVM asks for the one kind of domain that the provider makes.
func (c capabilities) hasKVM() bool {
	for _, architecture := range c.Architectures {
		for _, domain := range architecture.Domains {
			if architecture.Name == "x86_64" && domain.Type == "kvm" {
				return true
			}
		}
	}
	return false
}

type domain struct {
	state  virt.DomainState
	memory int64
}

type pool struct {
	active  bool
	free    int64
	volumes []string
}

type network struct {
	active  bool
	Subnets []subnet `xml:"ip"`
}

type subnet struct {
	Address string `xml:"address,attr"`
	Netmask string `xml:"netmask,attr"`
	Prefix  string `xml:"prefix,attr"`
	Ranges  []struct {
		Start string `xml:"start,attr"`
		End   string `xml:"end,attr"`
	} `xml:"dhcp>range"`
	Hosts []struct {
		Address string `xml:"ip,attr"`
	} `xml:"dhcp>host"`
}

func (s subnet) cidr() string {
	bits, _ := net.IPMask(net.ParseIP(s.Netmask).To4()).Size()
	if s.Prefix != "" {
		bits, _ = strconv.Atoi(s.Prefix)
	}
	address, _ := netip.ParseAddr(s.Address)
	return netip.PrefixFrom(address, bits).Masked().String()
}

// leased returns the addresses that DHCP gives to any guest.
func (s subnet) leased() *netipx.IPSet {
	var entries []string
	for _, span := range s.Ranges {
		entries = append(entries, span.Start+"-"+span.End)
	}
	return spec.Addresses(entries...)
}

// taken adds those of the host and of certain guests.
func (s subnet) taken() *netipx.IPSet {
	entries := append(spec.Entries(s.leased()), s.Address)
	for _, host := range s.Hosts {
		entries = append(entries, host.Address)
	}
	return spec.Addresses(entries...)
}

func (n network) subnet(cidr string) (subnet, bool) {
	if i := slices.IndexFunc(n.Subnets, func(s subnet) bool { return s.cidr() == cidr }); i >= 0 {
		return n.Subnets[i], true
	}
	return subnet{}, false
}

func (c *connection) inventory(ctx context.Context, uri string) (*inventory, error) {
	return ask(ctx, c, uri, "inventory", func(session *virt.Libvirt) (*inventory, error) {
		in := &inventory{domains: map[string]domain{}, pools: map[string]pool{}, networks: map[string]network{}}
		return in, errors.Join(in.readHost(session), in.readDomains(session), in.readPools(session), in.readNetworks(session))
	})
}

func (in *inventory) readHost(session *virt.Libvirt) error {
	_, kibibytes, cpus, _, _, _, _, _, err := session.NodeGetInfo()
	if err != nil {
		return err
	}
	in.cpus, in.memory = cpus, int64(kibibytes)<<10
	text, err := session.ConnectGetCapabilities()
	return decode(text, err, &in.guests)
}

func (in *inventory) readDomains(session *virt.Libvirt) error {
	all, _, err := session.ConnectListAllDomains(1, 0)
	for _, one := range all {
		switch state, kibibytes, _, _, _, err := session.DomainGetInfo(one); {
		case err == nil:
			in.domains[one.Name] = domain{virt.DomainState(state), int64(kibibytes) << 10}
		case !virt.IsNotFound(err):
			return err
		}
	}
	return err
}

func (in *inventory) readPools(session *virt.Libvirt) error {
	all, _, err := session.ConnectListAllStoragePools(1, 0)
	for _, one := range all {
		state, _, _, free, err := session.StoragePoolGetInfo(one)
		found := pool{active: virt.StoragePoolState(state) == virt.StoragePoolRunning, free: int64(free)}
		var volumes []virt.StorageVol
		if err == nil && found.active {
			volumes, _, err = session.StoragePoolListAllVolumes(one, 1, 0)
		}
		if err != nil {
			return err
		}
		for _, volume := range volumes {
			found.volumes = append(found.volumes, volume.Name)
		}
		slices.Sort(found.volumes)
		in.pools[one.Name] = found
	}
	return err
}

func (in *inventory) readNetworks(session *virt.Libvirt) error {
	all, _, err := session.ConnectListAllNetworks(1, 0)
	for _, one := range all {
		active, activeErr := session.NetworkIsActive(one)
		text, err := session.NetworkGetXMLDesc(one, 0)
		found := network{active: active == 1}
		if err := decode(text, errors.Join(activeErr, err), &found); err != nil {
			return err
		}
		in.networks[one.Name] = found
	}
	return err
}

type volume struct {
	exists   bool
	Capacity int64 `xml:"capacity"`
	Format   struct {
		Type string `xml:"type,attr"`
	} `xml:"target>format"`
}

func (c *connection) volume(ctx context.Context, uri, path string) (volume, error) {
	return ask(ctx, c, uri, "volume "+path, func(session *virt.Libvirt) (volume, error) {
		one, err := session.StorageVolLookupByPath(path)
		if hasCode(err, virt.ErrNoStorageVol) {
			return volume{}, nil
		} else if err != nil {
			return volume{}, err
		}
		found := volume{exists: true}
		text, err := session.StorageVolGetXMLDesc(one, 0)
		err = decode(text, err, &found)
		return found, err
	})
}

func decode(text string, err error, into any) error {
	if err != nil {
		return err
	}
	return xml.NewDecoder(strings.NewReader(text)).Decode(into)
}
