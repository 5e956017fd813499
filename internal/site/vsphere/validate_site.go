package vsphere

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode"

	"k8s.io/apimachinery/pkg/util/validation"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/site"
	"github.com/slipway-k8s/slipway/internal/site/ippool"
)

const maxPathLength = 512

// ValidateSite implements site.Provider.
func (Provider) ValidateSite(r finding.Report, at *v1.SiteSpec) {
	settings, block := at.VSphere, r.Field("vsphere")
	if _, err := serverOf(settings.Server); err != nil {
		block.Field("server").Error(err.Error(), serverCure)
	}
	if strings.Trim(settings.Datacenter, "/") == "" {
		block.Field("datacenter").Error("a datacenter is required", `give its name; "govc find / -type d" lists them`)
	} else {
		validatePath(block.Field("datacenter"), settings.Datacenter)
	}
	if settings.ResourcePool == "" {
		block.Field("resourcePool").Error("a resource pool is required", "name one, or a whole compute cluster's as CLUSTER/Resources")
	}
	if settings.Datastore == "" {
		block.Field("datastore").Error("a datastore is required", "name the one for the machines' disks")
	}
	validateLocation(block, settings, settings.VSphereLocation)
	for _, s := range settingsOf(settings, settings.VSphereLocation) {
		if list := block.Field(s.allowedField); site.ValidateCount(list, len(s.allowed)) {
			for i, reference := range s.allowed {
				validateReference(list.Index(i), settings, s.kind, reference)
			}
		}
	}
	validateZones(block.Field("zones"), settings)
	if percent := *settings.MaxMemoryPercent; percent < 10 || percent > 1000 {
		block.Field("maxMemoryPercent").Error(fmt.Sprintf("%d is out of range", percent), "use 10 to 1000, or leave it out")
	}
	if at.Credentials == "" {
		r.Field("credentials").Error("a vSphere site needs credentials", `give a name for the Secret that "slipway site login" makes, such as the Site's own`)
	}
	validateNetworks(r, at)
}

func validateZones(r finding.Report, settings *v1.VSphereSite) {
	if !site.ValidateCount(r, len(settings.Zones)) {
		return
	}
	for i, zone := range settings.Zones {
		switch at := r.Index(i).Field("name"); {
		case zone.Name == "" || len(validation.IsValidLabelValue(zone.Name)) > 0:
			at.Error(finding.Quote(zone.Name)+" cannot be a node's label", "use up to 63 letters, digits, dashes, dots and underscores, with a letter or digit at each end")
		case slices.ContainsFunc(settings.Zones[:i], func(other v1.VSphereZone) bool { return other.Name == zone.Name }):
			at.Error("another zone is also called "+finding.Quote(zone.Name), "give each zone its own name")
		}
		validateLocation(r.Index(i), settings, zone.VSphereLocation)
	}
}

func validateNetworks(r finding.Report, at *v1.SiteSpec) {
	settings := at.VSphere
	site.ValidateVirtualIPs(r, at)
	ippool.Validate(r, at)
	for i, network := range at.Networks {
		if network.VSphere != nil && network.VSphere.Network != "" {
			validateReference(r.Field("networks").Index(i).Field("vsphere.network"), settings, networkKind, network.VSphere.Network)
		}
	}
	if settings.Network != "" {
		validateReference(r.Field("vsphere.network"), settings, networkKind, settings.Network)
	} else if slices.ContainsFunc(at.Networks, func(network v1.SiteNetwork) bool { return portGroupOf(settings, network) == "" }) {
		r.Field("vsphere.network").Error("a port group is required", "name the one that machines are plugged into, such as VM Network")
	}
}

func validateLocation(r finding.Report, settings *v1.VSphereSite, location v1.VSphereLocation) {
	for _, s := range settingsOf(settings, location) {
		if s.value != "" {
			validateReference(r.Field(s.field), settings, s.kind, s.value)
		}
	}
}

func validateReference(r finding.Report, settings *v1.VSphereSite, k kind, reference string) bool {
	if !validatePath(r, reference) {
		return false
	}
	if root := k.root(settings); path.IsAbs(reference) && !strings.HasPrefix(path.Clean(reference)+"/", root+"/") {
		r.Error(fmt.Sprintf("%s is no %s of the Site's datacenter", finding.Quote(reference), k.noun), "write a path below "+finding.Quote(root))
		return false
	}
	return true
}

func validatePath(r finding.Report, text string) bool {
	steps := strings.Split(text, "/")
	switch {
	case text == "" || len(text) > maxPathLength || strings.ContainsFunc(text, unicode.IsControl) || slices.Contains(steps, "..") || slices.Contains(steps, "."):
		r.Error(finding.Quote(text)+" is not a name or path", fmt.Sprintf(`write it as "govc find" shows it, in at most %d characters`, maxPathLength))
	case strings.ContainsAny(text, `*?[\`):
		r.Error("the provider would take "+finding.Quote(text)+" for a pattern", `use one without *, ?, [ and \, renaming it if need be`)
	default:
		return true
	}
	return false
}
