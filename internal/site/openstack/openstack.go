// Package openstack is the site whose machines are Nova servers. It renders
// objects for cluster-api-provider-openstack.
package openstack

import (
	"cmp"
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"sync"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/names"
	"github.com/slipway-k8s/slipway/internal/spec"
)

const (
	mebibyte = 1 << 20
	gibibyte = 1 << 30
)

// Provider implements site.Provider.
type Provider struct{}

// Kind implements site.Provider.
func (Provider) Kind() string { return "openstack" }

// Components implements site.Provider.
func (Provider) Components() []string { return []string{"openstack"} }

// Handles implements site.Provider.
func (Provider) Handles(site *v1.SiteSpec) bool { return site.OpenStack != nil }

// Default implements site.Provider.
func (Provider) Default(site *v1.SiteSpec) {
	settings := site.OpenStack
	if normal, err := identityURL(settings.AuthURL); err == nil {
		settings.AuthURL = normal
	}
	settings.Interface = cmp.Or(settings.Interface, "public")
	settings.NodeCIDR = cmp.Or(settings.NodeCIDR, "10.6.0.0/22")
	settings.LoadBalancer = cmp.Or(settings.LoadBalancer, new(true))
	if len(settings.AllowedOverrides) == 0 && site.Magnum != nil {
		settings.AllowedOverrides = slices.Clone(allKeys)
	} else if len(settings.AllowedOverrides) == 0 {
		settings.AllowedOverrides = []string{"bootVolume", "containerVolume", "controlPlaneZones", "etcdVolume", "keyPair", "serverGroup"}
	}
}

// Refresh implements site.Provider. A cluster keeps its region, network and endpoint for life.
func (Provider) Refresh(recorded, current *v1.SiteSpec) v1.SiteSpec {
	next := *current.DeepCopy()
	was, is := recorded.OpenStack, next.OpenStack
	is.Region, is.ExternalNetwork, is.Network, is.Subnet, is.NodeCIDR = was.Region, was.ExternalNetwork, was.Network, was.Subnet, was.NodeCIDR
	is.LoadBalancer, is.LoadBalancerProvider, is.FloatingIP, is.APIProxy = was.LoadBalancer, was.LoadBalancerProvider, was.FloatingIP, was.APIProxy
	return next
}

// MachineIDs implements site.Provider.
func (Provider) MachineIDs(*v1.SiteSpec) (spec.IDRange, int) { return spec.IDRange{}, 0 }

// fieldsOf returns the settings that are set, by their keys.
func fieldsOf(settings any) map[string]json.RawMessage {
	fields := map[string]json.RawMessage{}
	// The settings are plain data, so they encode.
	data, _ := json.Marshal(settings)
	_ = json.Unmarshal(data, &fields)
	return fields
}

// layered takes each setting, whole, from the last layer that has it.
func layered(layers ...*v1.OpenStackSettings) (settings v1.OpenStackSettings) {
	fields := map[string]json.RawMessage{}
	for _, layer := range layers {
		if layer == nil {
			continue
		}
		// A subnet belongs to the network that it came with.
		if layer.Network != "" {
			delete(fields, "subnet")
		}
		maps.Copy(fields, fieldsOf(layer))
	}
	data, _ := json.Marshal(fields)
	_ = json.Unmarshal(data, &settings)
	settings.FloatingIP = cmp.Or(settings.FloatingIP, new(settings.ExternalNetwork != ""))
	return settings
}

func settingsOf(site *v1.SiteSpec, cluster *v1.ManagedClusterSpec) v1.OpenStackSettings {
	return layered(&site.OpenStack.OpenStackSettings, cluster.OpenStack)
}

// shape is what each machine of a group is made of.
type shape struct {
	v1.OpenStackMachines
	// flavor is empty if none of the Site's fits.
	flavor string
	// zones is empty where Nova chooses.
	zones []string
}

func shapeOf(site *v1.SiteSpec, cluster *v1.ManagedClusterSpec, group string, size v1.MachineSize) shape {
	settings := layered(&site.OpenStack.OpenStackSettings, cluster.OpenStack, spec.Overrides(cluster, group).OpenStack)
	s := shape{OpenStackMachines: settings.OpenStackMachines, flavor: flavorFor(site.OpenStack.Flavors, size), zones: settings.ControlPlaneZones}
	if group != names.ControlPlane {
		s.EtcdVolume, s.zones = nil, nil
		if zone := cluster.NodeGroups[spec.FindGroup(cluster, group)].Zone; zone != "" {
			s.zones = []string{zone}
		}
	}
	if size.Disk != "" {
		s.BootVolume = cmp.Or(s.BootVolume, &v1.Volume{})
		s.BootVolume.Size = size.Disk
	}
	return s
}

func shapeIn(revision *v1.ClusterRevisionSpec, group string) shape {
	_, size := spec.Machines(&revision.Cluster, group)
	return shapeOf(&revision.Site, &revision.Cluster, group, *size)
}

// flavorFor takes the flavor with the fewest cores and then the least memory, and of equals the first.
func flavorFor(flavors []v1.Flavor, size v1.MachineSize) string {
	if size.Flavor != "" || size.CPU == nil {
		return size.Flavor
	}
	fitting := slices.DeleteFunc(slices.Clone(flavors), func(f v1.Flavor) bool {
		return f.CPU < *size.CPU || spec.Units(f.Memory, 1) < spec.Units(size.Memory, 1)
	})
	if len(fitting) == 0 {
		return ""
	}
	return slices.MinFunc(fitting, func(a, b v1.Flavor) int {
		return cmp.Or(cmp.Compare(a.CPU, b.CPU), cmp.Compare(spec.Units(a.Memory, 1), spec.Units(b.Memory, 1)))
	}).Name
}

// namedVolume is one of a machine's, with the key of its setting.
type namedVolume struct {
	key string
	*v1.Volume
}

func volumesOf(machines v1.OpenStackMachines) []namedVolume {
	all := []namedVolume{{"bootVolume", machines.BootVolume}, {"etcdVolume", machines.EtcdVolume}, {"containerVolume", machines.ContainerVolume}}
	return slices.DeleteFunc(all, func(v namedVolume) bool { return v.Volume == nil })
}

func (v namedVolume) gib() int64 { return spec.Units(v.Size, gibibyte) }

var uuid = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$`) })

func isID(ref string) bool { return uuid().MatchString(ref) }

// tagOf is on all that the provider makes for a cluster, apart from volumes.
func tagOf(revision *v1.ClusterRevisionSpec) string { return "slipway-" + revision.ID }
