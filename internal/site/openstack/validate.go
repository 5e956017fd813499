package openstack

import (
	"fmt"
	"maps"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"unicode"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/names"
	"github.com/slipway-k8s/slipway/internal/site"
	"github.com/slipway-k8s/slipway/internal/spec"
)

const (
	// maxName is OpenStack's own limit.
	maxName    = 255
	maxEntries = 20
	maxFlavors = 200

	exposedProblem, exposedCure = "without TLS, anyone on the way can read the credentials", "use the cloud's https address"
)

var (
	machineKeys = []string{"bootVolume", "containerVolume", "etcdVolume", "keyPair", "securityGroups", "serverGroup"}
	// fixedKeys are those whose change the provider's webhook refuses, or would cut the manager off.
	fixedKeys = []string{"apiProxy", "externalNetwork", "floatingIP", "loadBalancer", "loadBalancerProvider", "network", "nodeCIDR", "subnet"}
	allKeys   = slices.Concat(machineKeys, fixedKeys, []string{"controlPlaneZones", "dns", "shareClients", "shareNetwork"})
)

// ValidateSite implements site.Provider.
func (Provider) ValidateSite(r finding.Report, at *v1.SiteSpec) {
	settings, block := at.OpenStack, r.Field("openstack")
	if _, err := identityURL(settings.AuthURL); err != nil {
		block.Field("authURL").Error(err.Error(), urlCure)
	} else if isExposed(settings.AuthURL) {
		block.Field("authURL").Warn(exposedProblem, exposedCure)
	}
	validateName(block.Field("region"), settings.Region)
	if interfaces := []string{"public", "internal"}; !slices.Contains(interfaces, settings.Interface) {
		block.Field("interface").Error(finding.Quote(settings.Interface)+" is not supported", finding.Pick(settings.Interface, interfaces))
	}
	validateFlavors(block.Field("flavors"), settings.Flavors)
	for i, key := range settings.AllowedOverrides[:min(len(settings.AllowedOverrides), maxEntries)] {
		if !slices.Contains(allKeys, key) {
			block.Field("allowedOverrides").Index(i).Error("there is no setting "+finding.Quote(key), finding.Pick(key, allKeys))
		}
	}
	validateSettings(block, &settings.OpenStackSettings)
	// A Site may leave it to each cluster to name its network.
	if !slices.Contains(settings.AllowedOverrides, "network") && !slices.Contains(settings.AllowedOverrides, "externalNetwork") {
		validateWayIn(block, layered(&settings.OpenStackSettings))
	}
	if at.Credentials == "" {
		r.Field("credentials").Error("an OpenStack site needs credentials", `give a name for the Secret that "slipway site login" makes, such as the Site's own`)
	}
	if len(at.Networks) > 0 {
		r.Field("networks").Error("on OpenStack, Neutron hands out the addresses", "leave networks out; openstack.network names one that exists")
	}
}

func validateFlavors(r finding.Report, flavors []v1.Flavor) {
	if len(flavors) > maxFlavors {
		r.Error(fmt.Sprintf("there are %d flavors, and the limit is %d", len(flavors), maxFlavors), "keep those that clusters should have")
		return
	}
	for i, flavor := range flavors {
		if validateName(r.Index(i).Field("name"), flavor.Name); flavor.Name == "" || flavor.CPU < 1 {
			r.Index(i).Error("a flavor needs its name, cpu and memory", `copy them from "openstack flavor list"`)
		}
		spec.ValidateSize(r.Index(i).Field("memory"), flavor.Memory, "1Mi", "a flavor")
	}
}

func validateName(r finding.Report, name string) {
	if len(name) > maxName || strings.TrimSpace(name) != name || strings.ContainsFunc(name, unicode.IsControl) {
		r.Error(finding.Quote(name)+" is not a name that OpenStack would have", fmt.Sprintf("use one line of at most %d characters, with no space at either end", maxName))
	}
}

func validateNames(r finding.Report, list []string) {
	if len(list) > maxEntries {
		r.Error(fmt.Sprintf("there are %d entries, and the limit is %d", len(list), maxEntries), "give fewer")
		return
	}
	for i, name := range list {
		if validateName(r.Index(i), name); name == "" || slices.Contains(list[:i], name) {
			r.Index(i).Error("this entry is empty, or comes twice", "remove it")
		}
	}
}

// validateSettings checks each setting on its own.
func validateSettings(r finding.Report, s *v1.OpenStackSettings) {
	named := map[string]string{
		"externalNetwork": s.ExternalNetwork, "network": s.Network, "subnet": s.Subnet,
		"loadBalancerProvider": s.LoadBalancerProvider, "serverGroup": s.ServerGroup, "keyPair": s.KeyPair,
	}
	for _, key := range slices.Sorted(maps.Keys(named)) {
		validateName(r.Field(key), named[key])
	}
	validateNames(r.Field("controlPlaneZones"), s.ControlPlaneZones)
	validateNames(r.Field("securityGroups"), s.SecurityGroups)
	if s.ShareNetwork != "" && !isID(s.ShareNetwork) {
		r.Field("shareNetwork").Error(finding.Quote(s.ShareNetwork)+" is not an ID", `take it from "openstack share network list"`)
	}
	validateNames(r.Field("shareClients"), s.ShareClients)
	for i, clients := range s.ShareClients {
		spec.ValidateRange(r.Field("shareClients").Index(i), clients, 8, 32)
	}
	if s.NodeCIDR != "" {
		spec.ValidateRange(r.Field("nodeCIDR"), s.NodeCIDR, 8, 28)
	}
	if len(s.DNS) > 0 {
		spec.ValidateNameServers(r.Field("dns"), s.DNS)
	}
	for _, volume := range volumesOf(s.OpenStackMachines) {
		spec.ValidateSize(r.Field(volume.key).Field("size"), volume.Size, "5Gi", "a volume")
		validateName(r.Field(volume.key).Field("type"), volume.Type)
		if validateName(r.Field(volume.key).Field("zone"), volume.Zone); strings.Contains(volume.Zone, " ") || volume.Zone != "" && volume.InMachineZone {
			r.Field(volume.key).Field("zone").Error("a volume's zone has no space in it, and takes the place of inMachineZone", "give one of the two")
		}
	}
}

// validateWayIn checks that machines would have a network, and the API an address.
func validateWayIn(r finding.Report, s v1.OpenStackSettings) {
	switch {
	case s.Network == "" && s.ExternalNetwork == "":
		r.Field("externalNetwork").Error("a cluster's own network would have no way out", "give externalNetwork, or name a network that exists")
	case s.Network == "" && s.Subnet != "":
		r.Field("subnet").Error("a subnet needs its network", "give network too")
	case *s.FloatingIP && s.ExternalNetwork == "":
		r.Field("floatingIP").Error("a floating IP comes from an external network", "give externalNetwork, or leave floatingIP out")
	case !*s.FloatingIP && !*s.LoadBalancer:
		r.Field("loadBalancer").Error("with neither a load balancer nor a floating IP, the API would have no address", "allow one of the two")
	}
}

// ValidateCluster implements site.Provider.
func (Provider) ValidateCluster(r finding.Report, at *v1.SiteSpec, cluster *v1.ManagedClusterSpec) {
	validateOverride(r, at.OpenStack, cluster.OpenStack, allKeys)
	if !spec.IsHosted(cluster) {
		validateGroup(r.Field("controlPlane"), at, cluster, names.ControlPlane, cluster.ControlPlane.Size)
	}
	for i, group := range cluster.NodeGroups {
		// Its name's own mistakes are reported elsewhere.
		if group.Name != names.ControlPlane && spec.FindGroup(cluster, group.Name) == i {
			validateGroup(r.Field("nodeGroups").Index(i), at, cluster, group.Name, group.Size)
		}
	}
	settings := settingsOf(at, cluster)
	validateWayIn(r.Field("openstack"), settings)
	if replicas := *cluster.ControlPlane.Replicas; replicas > 1 && !*settings.LoadBalancer && !spec.IsHosted(cluster) {
		r.Field("controlPlane.replicas").Error(fmt.Sprintf("%d control-plane machines need a load balancer, and loadBalancer is false", replicas), "use one machine, or a Site with Octavia")
	}
	for i, file := range cluster.Files {
		if file.Path == mountScriptPath {
			r.Field("files").Index(i).Field("path").Error("Slipway writes this file, for the machines' volumes", "choose another path")
		}
	}
	site.RefuseCloudProviderFlag(r, cluster)
	if server, err := url.Parse(at.OpenStack.AuthURL); err == nil {
		site.ValidateReachable(r, cluster, server.Hostname(), "Keystone's address")
	}
	if subnet, _ := netip.ParsePrefix(settings.NodeCIDR); settings.Network == "" && subnet.Addr().Is4() {
		validateApart(r, cluster, subnet, "openstack.nodeCIDR")
		// The router, DHCP and a load balancer take some.
		const reserved = 8
		if room, peak := 1<<(32-subnet.Bits())-reserved, spec.PeakMachines(cluster); peak > room {
			r.Field("nodeGroups").Error(fmt.Sprintf("nodeCIDR %s has room for %d machines, and there would be up to %d", subnet, room, peak), "use fewer, or a new cluster with a wider nodeCIDR")
		}
	}
}

// ValidateHosted implements site.HostedProvider.
func (Provider) ValidateHosted(r finding.Report, revision *v1.ClusterRevisionSpec) {
	if isProxied(settingsOf(&revision.Site, &revision.Cluster)) {
		r.Field("openstack.apiProxy").Error("the proxy leads into the machines' network, and a hosted API is not there", "switch it off")
	}
	if own := revision.Cluster.OpenStack; own != nil && len(own.ControlPlaneZones) > 0 {
		r.Field("openstack.controlPlaneZones").Error("a hosted control plane has no machines", "leave it out")
	}
}

func validateApart(r finding.Report, cluster *v1.ManagedClusterSpec, other netip.Prefix, name string) {
	pods, _ := netip.ParsePrefix(cluster.Network.Pods)
	services, _ := netip.ParsePrefix(cluster.Network.Services)
	spec.ValidateApart(r.Field("network.pods"), pods, other, name)
	spec.ValidateApart(r.Field("network.services"), services, other, name)
}

func validateOverride(r finding.Report, settings *v1.OpenStackSite, own *v1.OpenStackSettings, keys []string) {
	if own == nil {
		return
	}
	r = r.Field("openstack")
	validateSettings(r, own)
	for _, key := range slices.Sorted(maps.Keys(fieldsOf(own))) {
		if !slices.Contains(keys, key) {
			r.Field(key).Error("this is not a setting of one group's", "move it to spec.openstack")
		} else if !slices.Contains(settings.AllowedOverrides, key) {
			r.Field(key).Error("the Site does not let clusters change "+key, "leave it out, or have it added to the Site's openstack.allowedOverrides"+site.StaleCure)
		}
	}
}

func validateGroup(r finding.Report, at *v1.SiteSpec, cluster *v1.ManagedClusterSpec, group string, size v1.MachineSize) {
	validateOverride(r, at.OpenStack, spec.Overrides(cluster, group).OpenStack, machineKeys)
	s, flavors := shapeOf(at, cluster, group, size), at.OpenStack.Flavors
	var listed []string
	for _, flavor := range flavors {
		if listed = append(listed, flavor.Name); flavor.Name == size.Flavor {
			spec.ValidateFlavor(r.Field("size.flavor"), group, flavor.Name, flavor.CPU, spec.Units(flavor.Memory, 1))
		}
	}
	switch {
	case s.flavor == "" && len(flavors) == 0:
		r.Field("size").Error("the Site lists no flavors from which to choose by cpu and memory", "write size: {flavor: NAME}, or list the Site's openstack.flavors"+site.StaleCure)
	case s.flavor == "":
		r.Field("size").Error(fmt.Sprintf("none of the Site's flavors has %s and %s", finding.Count(*size.CPU, "core"), finding.Quote(size.Memory)),
			"ask for less, or name one of: "+finding.Choices(listed))
	case len(flavors) > 0 && !slices.Contains(listed, s.flavor):
		r.Field("size.flavor").Error("the Site does not allow flavor "+finding.Quote(s.flavor), finding.Pick(s.flavor, listed)+site.StaleCure)
	}
	if a, b := s.EtcdVolume, s.ContainerVolume; a != nil && b != nil && spec.Units(a.Size, gibibyte) == spec.Units(b.Size, gibibyte) && a.Type != b.Type {
		r.Field("openstack.etcdVolume.size").Error("a machine tells its volumes apart by size, and these two have the same", "make the etcd volume or the container volume 1Gi larger")
	}
}
