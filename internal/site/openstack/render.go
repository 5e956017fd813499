package openstack

import (
	"slices"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/names"
	"github.com/slipway-k8s/slipway/internal/site"
	"github.com/slipway-k8s/slipway/internal/spec"
)

// Render implements site.Provider.
func (Provider) Render(revision *v1.ClusterRevisionSpec) site.Infrastructure {
	settings := settingsOf(&revision.Site, &revision.Cluster)
	rendered := site.Infrastructure{
		Cluster:             site.Object{Kind: infrastructure.WithKind("OpenStackCluster"), Spec: clusterOf(revision)},
		MachineTemplateKind: infrastructure.WithKind("OpenStackMachineTemplate"),
		MachineSpec:         func(group string, size v1.MachineSize) any { return machineOf(revision, group, size) },
		// The provider would delete the API's floating IP with the machine.
		KeepControlPlane: !*settings.LoadBalancer,
	}
	if isProxied(settings) {
		rendered.ProxiedNetwork = []string{"status", "network", "id"}
	}
	addBootstrap(&rendered, revision)
	return rendered
}

func isProxied(settings v1.OpenStackSettings) bool {
	return settings.APIProxy != nil && *settings.APIProxy && !*settings.FloatingIP
}

func clusterOf(revision *v1.ClusterRevisionSpec) clusterSpec {
	settings := settingsOf(&revision.Site, &revision.Cluster)
	cluster := clusterSpec{
		IdentityRef: identityRef{Name: names.Credentials(revision.ID), CloudName: cloudName},
		Tags:        []string{tagOf(revision)},
		Network:     referTo(settings.Network),
		// Left unsaid, the provider would take any external network that it finds.
		ExternalNetwork: referTo(settings.ExternalNetwork), DisableExternalNetwork: settings.ExternalNetwork == "",
		DisableFloatingIP: !*settings.FloatingIP,
		// Which ports the pod network needs is not known here.
		SecurityGroups:    managedGroups{AllowAllInClusterTraffic: true},
		ControlPlaneZones: slices.Sorted(slices.Values(settings.ControlPlaneZones)), OmitControlPlaneZone: len(settings.ControlPlaneZones) == 0,
	}
	if settings.Network == "" {
		cluster.ManagedSubnets = []managedSubnet{{CIDR: settings.NodeCIDR, NameServers: settings.DNS}}
	} else if settings.Subnet != "" {
		cluster.Subnets = []reference{referTo(settings.Subnet)}
	}
	if spec.IsTalos(&revision.Cluster) {
		cluster.SecurityGroups.Rules = []groupRule{talosAPI}
	}
	if spec.IsHosted(&revision.Cluster) {
		// Kamaji writes its own address as the fixed one.
		cluster.DisableFloatingIP = true
	} else if *settings.LoadBalancer {
		cluster.LoadBalancer = apiLoadBalancer{Enabled: true, Provider: settings.LoadBalancerProvider}
	}
	return cluster
}

func machineOf(revision *v1.ClusterRevisionSpec, group string, size v1.MachineSize) machineSpec {
	s := shapeOf(&revision.Site, &revision.Cluster, group, size)
	machine := machineSpec{Flavor: s.flavor, Image: referTo(revision.Image.Ref), KeyPair: s.KeyPair, ServerGroup: referTo(s.ServerGroup)}
	if location, found := revision.LocationOf(group, revision.Image.Ref); found {
		machine.Image = reference{ID: location.ID}
	}
	// Reordering the list replaces no machine.
	for _, name := range slices.Sorted(slices.Values(s.SecurityGroups)) {
		machine.SecurityGroups = append(machine.SecurityGroups, referTo(name))
	}
	for _, volume := range volumesOf(s.OpenStackMachines) {
		options := volumeOptions{Type: volume.Type}
		if volume.InMachineZone {
			options.Zone.From = "Machine"
		} else if volume.Zone != "" {
			options.Zone.From, options.Zone.Name = "Name", volume.Zone
		}
		if mount, extra := mounts[volume.key]; extra {
			device := blockDevice{Name: mount.label, SizeGiB: volume.gib()}
			device.Storage.Type, device.Storage.Volume = "Volume", options
			machine.BlockDevices = append(machine.BlockDevices, device)
		} else {
			machine.RootVolume = &rootVolume{volume.gib(), options}
		}
	}
	return machine
}
