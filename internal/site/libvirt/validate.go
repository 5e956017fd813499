package libvirt

import (
	"cmp"
	"fmt"
	"net"
	"net/url"
	"path"
	"regexp"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/site"
	"github.com/slipway-k8s/slipway/internal/site/kubevip"
	"github.com/slipway-k8s/slipway/internal/spec"
)

// The provider pastes names and paths into XML, so they may hold nothing that means something there.
var (
	namePattern = regexp.MustCompile(`^\w[-\w.]{0,62}$`)
	pathPattern = regexp.MustCompile(`^/[-\w./+]+$`)
	// uriPattern also takes libvirt's test driver, on which the checks can be tried.
	uriPattern = regexp.MustCompile(`^(qemu|test)\+tcp://([-\w.]{1,253}|\[[0-9a-fA-F:]{2,39}\])(:\d{1,5})?/[-\w./]{1,255}$`)
)

// daemon is what a URI means.
type daemon struct {
	driver, host, address, path string
}

// daemonAt returns the zero value for a URI that is not valid.
func daemonAt(uri string) daemon {
	parts := uriPattern.FindStringSubmatch(uri)
	parsed, err := url.Parse(uri)
	if parts == nil || err != nil {
		return daemon{}
	}
	return daemon{driver: parts[1], host: parsed.Hostname(), address: net.JoinHostPort(parsed.Hostname(), cmp.Or(parsed.Port(), "16509")), path: parsed.Path}
}

// ValidateSite implements site.Provider.
func (Provider) ValidateSite(r finding.Report, at *v1.SiteSpec) {
	settings, block := at.Libvirt, r.Field("libvirt")
	if daemonAt(settings.URI) == (daemon{}) {
		block.Field("uri").Error("this is not a URI of libvirt's plain TCP transport, the only one that its provider supports", "write qemu+tcp://HOST/system, with no user or options")
	}
	validateName(block.Field("storagePool"), settings.StoragePool)
	site.ValidateEach(block.Field("allowedStoragePools"), settings.AllowedStoragePools, validateName)
	validateName(block.Field("network"), settings.Network)
	if percent := *settings.MaxMemoryPercent; percent < 10 || percent > 1000 {
		block.Field("maxMemoryPercent").Error(fmt.Sprintf("%d is out of range", percent), "use 10 to 1000, or leave it out")
	}
	site.RefuseCredentials(r, at)
	site.ValidateVirtualIPs(r, at)
	site.RequireDHCP(r, at)
	for i, network := range at.Networks {
		if network.Libvirt != nil && network.Libvirt.Network != "" {
			validateName(r.Field("networks").Index(i).Field("libvirt.network"), network.Libvirt.Network)
		}
	}
}

func validateName(r finding.Report, name string) {
	if !namePattern.MatchString(name) {
		r.Error(finding.Quote(name)+" is not a name that the provider can use", "use up to 63 letters, digits, dashes, dots and underscores")
	}
}

// ValidateImage implements site.ImageValidator.
func (Provider) ValidateImage(r finding.Report, image v1.NodeImageSpec) {
	if !pathPattern.MatchString(image.Ref) || path.Clean(image.Ref) != image.Ref {
		r.Field("ref").Error(finding.Quote(image.Ref)+" is not the path of a file on the host",
			`give it in full, as "virsh vol-list POOL" shows it, in letters, digits and - . _ + /`)
	}
	if image.Arch != "amd64" {
		r.Field("arch").Error("the libvirt provider makes only amd64 machines", "use an amd64 image")
	}
	site.RequireCloudInit(r, image)
	site.RefuseSource(r, image, `put the file into a pool with "virsh vol-upload"`)
}

// ValidateCluster implements site.Provider.
func (Provider) ValidateCluster(r finding.Report, at *v1.SiteSpec, cluster *v1.ManagedClusterSpec) {
	spec.RefuseFlavors(r, cluster)
	kubevip.Validate(r, cluster)
	site.RefuseZones(r, cluster, "leave it out")
	site.RefuseAddressesWithDHCP(r, at, cluster)
	site.EachOverride(r, cluster, func(r finding.Report, overrides v1.SiteOverrides) {
		site.ValidateAllowed(r.Field("libvirt.storagePool"), "pool", poolIn(overrides), at.Libvirt.StoragePool, at.Libvirt.AllowedStoragePools, "libvirt.allowedStoragePools")
	})
}
