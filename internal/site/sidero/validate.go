package sidero

import (
	"regexp"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/site"
	"github.com/slipway-k8s/slipway/internal/spec"
)

var diskPattern = regexp.MustCompile(`^/dev/[-\w.:/]{1,200}$`)

// ValidateSite implements site.Provider.
func (Provider) ValidateSite(r finding.Report, at *v1.SiteSpec) {
	settings, block := at.Sidero, r.Field("sidero")
	site.ValidateObjectName(block.Field("serverClass"), settings.ServerClass)
	site.ValidateEach(block.Field("allowedServerClasses"), settings.AllowedServerClasses, site.ValidateObjectName)
	if !diskPattern.MatchString(settings.InstallDisk) {
		block.Field("installDisk").Error(finding.Quote(settings.InstallDisk)+" is not a device", "write one such as /dev/nvme0n1")
	}
	if settings.Interface != "" {
		site.ValidateInterface(block.Field("interface"), settings.Interface)
	}
	site.RefuseCredentials(r, at)
	site.ValidateVirtualIPs(r, at)
	site.RequireDHCP(r, at)
}

// ValidateImage implements site.ImageValidator.
func (Provider) ValidateImage(r finding.Report, image v1.NodeImageSpec) {
	site.ValidateObjectName(r.Field("ref"), image.Ref)
}

// ValidateCluster implements site.Provider.
func (Provider) ValidateCluster(r finding.Report, at *v1.SiteSpec, cluster *v1.ManagedClusterSpec) {
	spec.RefuseFlavors(r, cluster)
	site.RefuseZones(r, cluster, "give each zone a ServerClass, and name that in the group's sidero.serverClass")
	site.RefuseAddressesWithDHCP(r, at, cluster)
	site.EachOverride(r, cluster, func(r finding.Report, overrides v1.SiteOverrides) {
		site.ValidateAllowed(r.Field("sidero.serverClass"), "server class", classIn(overrides), at.Sidero.ServerClass, at.Sidero.AllowedServerClasses, "sidero.allowedServerClasses")
	})
}

// ValidateTalos implements site.TalosProvider.
func (Provider) ValidateTalos(r finding.Report, revision *v1.ClusterRevisionSpec) {
	if revision.Cluster.Talos.SideroLink != nil {
		r.Field("talos.sideroLink").Error("Sidero joins each server to its own SideroLink, and Talos has only one", "leave it out")
	}
}
