package proxmox

import (
	"fmt"
	"net/url"
	"slices"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/names"
	"github.com/slipway-k8s/slipway/internal/site"
	"github.com/slipway-k8s/slipway/internal/site/kubevip"
	"github.com/slipway-k8s/slipway/internal/spec"
)

// ValidateCluster implements site.Provider.
func (Provider) ValidateCluster(r finding.Report, at *v1.SiteSpec, cluster *v1.ManagedClusterSpec) {
	settings := at.Proxmox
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
			at.Field("zone").Error("on Proxmox a zone is a host, and the Site has no "+finding.Quote(group.Zone), finding.Pick(group.Zone, settings.Nodes)+site.StaleCure)
		}
	}
	if hosts, replicas := placementOf(settings, cluster, names.ControlPlane).hosts, *cluster.ControlPlane.Replicas; int(replicas) > len(hosts) && !spec.IsHosted(cluster) {
		r.Field("controlPlane.replicas").Warn(fmt.Sprintf("%d control-plane machines share %s, so one host's failure takes several", replicas, finding.Count(len(hosts), "host")),
			"allow as many hosts as machines")
	}
	if addons := &cluster.Addons; addons.CloudController.IsOff() && !addons.Storage.IsOff() {
		r.Field("addons.storage").Warn("the storage driver starts only on nodes that a cloud controller has labelled with region and zone", "switch it off too, or label the nodes yourself")
	}
	kubevip.Validate(r, cluster)
	// Drivers in the cluster call Proxmox.
	if server, err := url.Parse(settings.URL); err == nil {
		site.ValidateReachable(r, cluster, server.Hostname(), "Proxmox's API")
	}
}

// ValidateHosted implements site.HostedProvider. The provider only needs to be told the endpoint.
func (Provider) ValidateHosted(finding.Report, *v1.ClusterRevisionSpec) {}

func validateOverride(r finding.Report, settings *v1.ProxmoxSite, overrides v1.SiteOverrides) {
	r, own := r.Field("proxmox"), overrideOf(overrides)
	if validateNames(r.Field("nodes"), "host", own.Nodes) {
		for i, host := range own.Nodes {
			if !slices.Contains(settings.Nodes, host) {
				r.Field("nodes").Index(i).Error("the Site does not allow host "+finding.Quote(host), finding.Pick(host, settings.Nodes)+site.StaleCure)
			}
		}
	}
	if allowed := append([]string{settings.Storage}, settings.AllowedStorages...); own.Storage != "" && !slices.Contains(allowed, own.Storage) {
		r.Field("storage").Error("the Site does not allow storage "+finding.Quote(own.Storage),
			finding.Pick(own.Storage, allowed)+", or have it added to the Site's proxmox.allowedStorages"+site.StaleCure)
	}
}
