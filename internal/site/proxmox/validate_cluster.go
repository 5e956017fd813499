package proxmox

import (
	"fmt"
	"net/netip"
	"net/url"
	"slices"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/names"
	"github.com/slipway-k8s/slipway/internal/site/kubevip"
	"github.com/slipway-k8s/slipway/internal/spec"
)

const staleCure = `; a running cluster sees a changed Site after "slipway upgrade --refresh"`

// ValidateCluster implements site.Provider.
func (Provider) ValidateCluster(r finding.Report, site *v1.SiteSpec, cluster *v1.ManagedClusterSpec) {
	settings := site.Proxmox
	spec.RefuseFlavors(r, cluster)
	validateOverride(r, settings, cluster.SiteOverrides)
	validateOverride(r.Field("controlPlane"), settings, cluster.ControlPlane.SiteOverrides)
	for i, group := range cluster.NodeGroups {
		at := r.Field("nodeGroups").Index(i)
		validateOverride(at, settings, group.SiteOverrides)
		switch {
		case group.Zone == "":
		case len(overrideOf(group.SiteOverrides).Nodes) > 0:
			at.Field("zone").Error("on Proxmox a zone is one host, and the group also lists hosts", "keep either zone or proxmox.nodes")
		case !slices.Contains(settings.Nodes, group.Zone):
			at.Field("zone").Error("on Proxmox a zone is a host, and the Site has no "+finding.Quote(group.Zone), finding.Pick(group.Zone, settings.Nodes)+staleCure)
		}
	}
	if hosts, replicas := placementOf(settings, cluster, names.ControlPlane).hosts, *cluster.ControlPlane.Replicas; int(replicas) > len(hosts) {
		r.Field("controlPlane.replicas").Warn(fmt.Sprintf("%d control-plane machines share %s, so one host's failure takes several", replicas, finding.Count(len(hosts), "host")),
			"allow as many hosts as machines")
	}
	for i, file := range cluster.Files {
		if file.Path == kubevip.ManifestPath {
			r.Field("files").Index(i).Field("path").Error("Slipway writes this file, for the API's virtual IP", "choose another path")
		}
	}
	// Drivers in the cluster call Proxmox. What does not parse overlaps nothing.
	if server, err := url.Parse(settings.URL); err == nil {
		address, _ := netip.ParsePrefix(server.Hostname() + "/32")
		pods, _ := netip.ParsePrefix(cluster.Network.Pods)
		services, _ := netip.ParsePrefix(cluster.Network.Services)
		spec.ValidateApart(r.Field("network.pods"), pods, address, "Proxmox's API")
		spec.ValidateApart(r.Field("network.services"), services, address, "Proxmox's API")
	}
}

func validateOverride(r finding.Report, settings *v1.ProxmoxSite, overrides v1.SiteOverrides) {
	r, own := r.Field("proxmox"), overrideOf(overrides)
	if validateNames(r.Field("nodes"), "host", own.Nodes) {
		for i, host := range own.Nodes {
			if !slices.Contains(settings.Nodes, host) {
				r.Field("nodes").Index(i).Error("the Site does not allow host "+finding.Quote(host), finding.Pick(host, settings.Nodes)+staleCure)
			}
		}
	}
	if allowed := append([]string{settings.Storage}, settings.AllowedStorages...); own.Storage != "" && !slices.Contains(allowed, own.Storage) {
		r.Field("storage").Error("the Site does not allow storage "+finding.Quote(own.Storage),
			finding.Pick(own.Storage, allowed)+", or have it added to the Site's proxmox.allowedStorages"+staleCure)
	}
}
