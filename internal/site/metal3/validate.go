package metal3

import (
	"fmt"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/site"
	"github.com/slipway-k8s/slipway/internal/site/ippool"
	"github.com/slipway-k8s/slipway/internal/site/kubevip"
	"github.com/slipway-k8s/slipway/internal/spec"
)

// maxURLLength is the provider's.
const maxURLLength = 512

// ValidateSite implements site.Provider.
func (Provider) ValidateSite(r finding.Report, at *v1.SiteSpec) {
	settings, block := at.Metal3, r.Field("metal3")
	site.ValidateSelector(block.Field("hostSelector"), settings.HostSelector, nil)
	validatePlug(block, settings.Metal3Network)
	site.RefuseCredentials(r, at)
	site.ValidateVirtualIPs(r, at)
	ippool.Validate(r, at)
	for i, network := range at.Networks {
		own := block
		if network.Metal3 != nil {
			own = r.Field("networks").Index(i).Field("metal3")
			validatePlug(own, *network.Metal3)
		}
		if plug := plugOf(settings, network); plug.Interface == "" && (!network.DHCP || plug.VLAN != 0 || plug.MTU != 0) {
			own.Field("interface").Error("network "+finding.Quote(network.Name)+" needs to know which card gets its address, VLAN and MTU", "name it as a BareMetalHost's status.hardware.nics does, such as eno1")
		}
	}
}

func validatePlug(r finding.Report, plug v1.Metal3Network) {
	if plug.Interface != "" {
		site.ValidateInterface(r.Field("interface"), plug.Interface)
	}
	if plug.VLAN < 0 || plug.VLAN > 4094 {
		r.Field("vlan").Error(fmt.Sprintf("%d is not a VLAN", plug.VLAN), "use 1 to 4094, or leave it out")
	}
	if plug.MTU != 0 && (plug.MTU < 1280 || plug.MTU > 9216) {
		r.Field("mtu").Error(fmt.Sprintf("%d is out of range", plug.MTU), "use 1280 to 9216, or leave it out")
	}
}

// ValidateImage implements site.ImageValidator.
func (Provider) ValidateImage(r finding.Report, image v1.NodeImageSpec) {
	site.RequireCloudInit(r, image)
	switch source := image.Source; {
	case source.URL == "":
		r.Field("source").Error("a host downloads its image, and needs its URL and checksum", "use a NodeImage with source: {url, sha256}")
	case len(source.URL) > maxURLLength:
		r.Field("source.url").Error(fmt.Sprintf("the provider takes no URL of over %d characters", maxURLLength), "serve the file at a shorter one")
	case spec.ShowURL(source.URL) != source.URL:
		r.Field("source.url").Error("a query may be a signature, which would be in every machine's template and expire", "serve the file at a plain URL, for as long as machines are made from it")
	}
}

// ValidateCluster implements site.Provider.
func (Provider) ValidateCluster(r finding.Report, at *v1.SiteSpec, cluster *v1.ManagedClusterSpec) {
	spec.RefuseFlavors(r, cluster)
	kubevip.Validate(r, cluster)
	site.RefuseAddressesWithDHCP(r, at, cluster)
	selectorOf(at.Metal3).Validate(r, cluster)
}

// ValidateHosted implements site.HostedProvider. The endpoint is the ledger's, which the provider has to be told beforehand.
func (Provider) ValidateHosted(finding.Report, *v1.ClusterRevisionSpec) {}
