package vsphere

import (
	"cmp"
	"fmt"
	"slices"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/site"
	"github.com/slipway-k8s/slipway/internal/site/kubevip"
	"github.com/slipway-k8s/slipway/internal/spec"
)

// ValidateCluster implements site.Provider.
func (Provider) ValidateCluster(r finding.Report, at *v1.SiteSpec, cluster *v1.ManagedClusterSpec) {
	settings := at.VSphere
	spec.RefuseFlavors(r, cluster)
	kubevip.Validate(r, cluster)
	site.ValidateReachable(r, cluster, sdkURL(settings.Server).Hostname(), "the vCenter")
	validateOverride(r, settings, cluster.SiteOverrides)
	validateOverride(r.Field("controlPlane"), settings, cluster.ControlPlane.SiteOverrides)
	for i, group := range cluster.NodeGroups {
		own := r.Field("nodeGroups").Index(i)
		validateOverride(own, settings, group.SiteOverrides)
		validateZone(own.Field("zone"), settings, group.Zone)
		if group.Zone != "" && overrideOf(group.SiteOverrides).Zone != "" {
			own.Field("vsphere.zone").Error("the group names a zone twice", "keep only its own zone field")
		}
		if cpu := group.Size.CPU; cpu != nil && *cpu == 1 {
			own.Field("size.cpu").Error("the vSphere provider makes no VM with fewer than 2 processors", "give it 2 or more")
		}
	}
	site.RefuseCloudProviderFlag(r, cluster)
	for i, file := range cluster.Files {
		if file.Path == flatcarScriptPath {
			r.Field("files").Index(i).Field("path").Error("Slipway writes this file on Flatcar", "choose another path")
		}
	}
	site.RefuseAddressesWithDHCP(r, at, cluster)
}

// ValidateHosted implements site.HostedProvider. The provider only needs to be told the endpoint.
func (Provider) ValidateHosted(finding.Report, *v1.ClusterRevisionSpec) {}

func validateOverride(r finding.Report, settings *v1.VSphereSite, overrides v1.SiteOverrides) {
	r, own := r.Field("vsphere"), overrideOf(overrides)
	validateZone(r.Field("zone"), settings, own.Zone)
	sites := settingsOf(settings, settings.VSphereLocation)
	for i, s := range settingsOf(settings, own.VSphereLocation) {
		allowed := append([]string{cmp.Or(sites[i].value, s.root(settings))}, s.allowed...)
		if s.value != "" && !slices.ContainsFunc(allowed, func(other string) bool { return s.spell(settings, other) == s.spell(settings, s.value) }) {
			r.Field(s.field).Error(fmt.Sprintf("the Site does not allow %s %s", s.noun, finding.Quote(s.value)),
				finding.Pick(s.value, allowed)+", or have it added to the Site's vsphere."+s.allowedField+site.StaleCure)
		}
	}
}

func validateZone(r finding.Report, settings *v1.VSphereSite, name string) {
	var known []string
	for _, zone := range settings.Zones {
		known = append(known, zone.Name)
	}
	switch problem := "the Site has no zone " + finding.Quote(name); {
	case name == "" || slices.Contains(known, name):
	case known == nil:
		r.Error(problem, "leave it out, or have it added to the Site's vsphere.zones"+site.StaleCure)
	default:
		r.Error(problem, finding.Pick(name, known)+site.StaleCure)
	}
}
