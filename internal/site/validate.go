package site

import (
	"fmt"
	"maps"
	"regexp"
	"slices"

	"k8s.io/apimachinery/pkg/util/validation"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
)

// maxEntries bounds the lists and selectors in a provider's block.
const maxEntries = 64

// ValidateCount reports whether a list or map in a provider's block is short enough to look into.
func ValidateCount(r finding.Report, entries int) bool {
	if entries > maxEntries {
		r.Error(fmt.Sprintf("there are %d entries", entries), fmt.Sprintf("use at most %d", maxEntries))
	}
	return entries <= maxEntries
}

// ValidateEach checks the entries of a list.
func ValidateEach(r finding.Report, entries []string, validate func(finding.Report, string)) {
	if ValidateCount(r, len(entries)) {
		for i, entry := range entries {
			validate(r.Index(i), entry)
		}
	}
}

// ValidateObjectName checks the name of a Kubernetes object.
func ValidateObjectName(r finding.Report, name string) {
	if len(validation.IsDNS1123Subdomain(name)) > 0 {
		r.Error(finding.Quote(name)+" cannot be the name of an object", "use lower-case letters, digits, dashes and dots, as kubectl shows it")
	}
}

// ValidateInterface checks the name of a network card.
func ValidateInterface(r finding.Report, name string) {
	if ok, _ := regexp.MatchString(`^\w[-\w.]{0,14}$`, name); !ok {
		r.Error(finding.Quote(name)+" is not the name of an interface", "write one such as eno1")
	}
}

// ValidateAllowed holds a cluster's choice, if it makes one, to the Site's own and to those in the Site's field.
func ValidateAllowed(r finding.Report, noun, choice, own string, others []string, field string) {
	allowed := slices.DeleteFunc(append([]string{own}, others...), func(name string) bool { return name == "" })
	if choice == "" || slices.Contains(allowed, choice) {
		return
	}
	r.Error(fmt.Sprintf("the Site does not allow %s %s", noun, finding.Quote(choice)), PickOr(choice, allowed, "have it added to the Site's "+field)+StaleCure)
}

// ValidateSelector checks labels to select by, which may narrow a wider selector and not contradict it.
func ValidateSelector(r finding.Report, selector, wider map[string]string) {
	if !ValidateCount(r, len(selector)) {
		return
	}
	for _, key := range slices.Sorted(maps.Keys(selector)) {
		switch fixed, isFixed := wider[key]; {
		case len(validation.IsQualifiedName(key)) > 0:
			r.Error(finding.Quote(key)+" is not a label's key", "write one such as example.org/rack")
		case len(validation.IsValidLabelValue(selector[key])) > 0:
			r.Field(key).Error(finding.Quote(selector[key])+" is not a label's value", "use up to 63 letters, digits, dashes, dots and underscores")
		case isFixed && fixed != selector[key]:
			r.Field(key).Error("this label is already required to be "+finding.Quote(fixed), "leave it out: a selector only narrows those of the Site and the cluster")
		}
	}
}

// EachOverride visits the overrides of a cluster, of its control plane and of its groups. The report is about its spec.
func EachOverride(r finding.Report, cluster *v1.ManagedClusterSpec, visit func(finding.Report, v1.SiteOverrides)) {
	visit(r, cluster.SiteOverrides)
	visit(r.Field("controlPlane"), cluster.ControlPlane.SiteOverrides)
	for i, group := range cluster.NodeGroups {
		visit(r.Field("nodeGroups").Index(i), group.SiteOverrides)
	}
}

// RefuseZones is for a site that has none. The report is about the cluster's spec.
func RefuseZones(r finding.Report, cluster *v1.ManagedClusterSpec, cure string) {
	for i, group := range cluster.NodeGroups {
		if group.Zone != "" {
			r.Field("nodeGroups").Index(i).Field("zone").Error("this kind of site has no zones", cure)
		}
	}
}

// ValidateVirtualIPs is for a site whose clusters take their API's address from a network. The report is about the Site's spec.
func ValidateVirtualIPs(r finding.Report, site *v1.SiteSpec) {
	if len(site.Networks) == 0 {
		r.Field("networks").Error("this kind of site needs a network, for its clusters' virtual IPs", "add one, with name, cidr, gateway, dns and endpointAddresses")
	}
	for i, network := range site.Networks {
		if len(network.EndpointAddresses) == 0 {
			r.Field("networks").Index(i).Field("endpointAddresses").Error("each cluster needs a virtual IP for its API", "list addresses that nothing else uses, outside any DHCP range")
		}
	}
}

// RequireDHCP is for a site whose provider gives machines no address. The report is about the Site's spec.
func RequireDHCP(r finding.Report, site *v1.SiteSpec) {
	for i, network := range site.Networks {
		if at := r.Field("networks").Index(i); len(network.NodeAddresses) > 0 {
			at.Field("nodeAddresses").Error("this kind of site gives machines no static address", "write dhcp: true in its place")
		} else if !network.DHCP {
			at.Field("dhcp").Error("machines at this kind of site take their addresses from DHCP", "write dhcp: true")
		}
	}
}

// RefuseAddressesWithDHCP is given the cluster's record of its Site. The report is about the cluster's spec.
func RefuseAddressesWithDHCP(r finding.Report, site *v1.SiteSpec, cluster *v1.ManagedClusterSpec) {
	if len(site.Networks) == 1 && site.Networks[0].DHCP && len(cluster.Network.NodeAddresses) > 0 {
		r.Field("network.nodeAddresses").Error("machines on network "+finding.Quote(site.Networks[0].Name)+" take their addresses from DHCP", "leave it out")
	}
}

// RefuseWorkloadCredentials is for a site that has neither a cloud controller nor a storage driver. The report is about the Site's spec.
func RefuseWorkloadCredentials(r finding.Report, site *v1.SiteSpec) {
	if site.WorkloadCredentials != "" {
		r.Field("workloadCredentials").Error("nothing inside a cluster calls this kind of site", "leave it out")
	}
}

// RefuseCredentials is for a site that takes none at all. The report is about the Site's spec.
func RefuseCredentials(r finding.Report, site *v1.SiteSpec) {
	if RefuseWorkloadCredentials(r, site); site.Credentials != "" {
		r.Field("credentials").Error(ErrNoCredentials.Error(), "leave it out")
	}
}

// RequireCloudInit is for a site at which Slipway has no way to hand a machine Ignition's data. The report is about the image's spec.
func RequireCloudInit(r finding.Report, image v1.NodeImageSpec) {
	if image.OS == "flatcar" {
		r.Field("os").Error("Flatcar needs Ignition, and machines at this kind of site get cloud-init", "use an image of Debian, Ubuntu or Rocky")
	}
}

// RefuseSource is for a site that takes no imports. The report is about the image's spec.
func RefuseSource(r finding.Report, image v1.NodeImageSpec, cure string) {
	if image.Source != (v1.ImageSource{}) {
		r.Field("source").Error("this kind of site takes no imports", "leave it out, and "+cure)
	}
}

// PickOr is the cure for a name that is not among the known ones, of which there may be none.
func PickOr(name string, known []string, otherwise string) string {
	if len(known) == 0 {
		return otherwise
	}
	return finding.Pick(name, known) + ", or " + otherwise
}
