package kubevirt

import (
	"cmp"
	"net/url"
	"strings"

	"github.com/google/go-containerregistry/pkg/name"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/site"
	"github.com/slipway-k8s/slipway/internal/site/kubevip"
	"github.com/slipway-k8s/slipway/internal/spec"
)

const maxServerLength = 255

// ValidateSite implements site.Provider.
func (Provider) ValidateSite(r finding.Report, at *v1.SiteSpec) {
	settings, block := at.KubeVirt, r.Field("kubevirt")
	validateHostCluster(r, at)
	if settings.StorageClass != "" {
		site.ValidateObjectName(block.Field("storageClass"), settings.StorageClass)
	}
	site.ValidateEach(block.Field("allowedStorageClasses"), settings.AllowedStorageClasses, site.ValidateObjectName)
	site.ValidateSelector(block.Field("nodeSelector"), settings.NodeSelector, nil)
	site.RefuseWorkloadCredentials(r, at)
	if len(at.Networks) > 0 {
		validateNetworks(r, at)
		return
	}
	switch kind := corev1.ServiceType(settings.ServiceType); {
	case kind == corev1.ServiceTypeClusterIP && settings.Server != "":
		block.Field("serviceType").Error("the manager cannot reach a ClusterIP in another cluster", "leave it out, for LoadBalancer")
	case kind != corev1.ServiceTypeClusterIP && kind != corev1.ServiceTypeLoadBalancer:
		block.Field("serviceType").Error("the provider takes no endpoint from a Service of type "+finding.Quote(settings.ServiceType), "use LoadBalancer or ClusterIP")
	}
}

func validateHostCluster(r finding.Report, at *v1.SiteSpec) {
	settings, block := at.KubeVirt, r.Field("kubevirt")
	if settings.Namespace != "" && len(validation.IsDNS1123Label(settings.Namespace)) > 0 {
		block.Field("namespace").Error(finding.Quote(settings.Namespace)+" cannot be a namespace", "use up to 63 lower-case letters, digits and dashes")
	}
	if settings.Server == "" {
		if at.Credentials != "" {
			block.Field("server").Error("credentials are for another cluster than the manager's, and the Site names none", "give the server in their kubeconfig, or leave credentials out")
		}
		return
	}
	if !isServer(settings.Server) {
		block.Field("server").Error("this is not the URL of an API server", "write it as the kubeconfig does, such as https://host.example.org:6443")
	}
	if settings.Namespace == "" {
		block.Field("namespace").Error("VMs in another cluster need a namespace there", "name one in which the kubeconfig's user may make them")
	}
	if at.Credentials == "" {
		r.Field("credentials").Error("another cluster needs credentials", `give a name for the Secret that "slipway site login" makes, such as the Site's own`)
	}
}

func isServer(text string) bool {
	parsed, err := url.Parse(text)
	return err == nil && len(text) <= maxServerLength && parsed.Scheme == "https" && parsed.Hostname() != "" && parsed.User == nil && !strings.ContainsAny(text, "?#")
}

func validateNetworks(r finding.Report, at *v1.SiteSpec) {
	if at.KubeVirt.ServiceType != "" {
		r.Field("kubevirt.serviceType").Error("on one of the Site's networks the API has a virtual IP, and no Service", "leave it out")
	}
	site.ValidateVirtualIPs(r, at)
	site.RequireDHCP(r, at)
	for i, network := range at.Networks {
		namespace, name := attachmentOf(network)
		if namespace != "" && len(validation.IsDNS1123Label(namespace)) > 0 || len(validation.IsDNS1123Subdomain(name)) > 0 {
			r.Field("networks").Index(i).Field("kubevirt.attachment").Error("VMs reach a network through one of Multus's NetworkAttachmentDefinitions", "name it, as NAME or NAMESPACE/NAME")
		}
	}
}

// attachmentOf returns no namespace for one that is in the VMs' own.
func attachmentOf(network v1.SiteNetwork) (namespace, name string) {
	text := cmp.Or(network.KubeVirt, &v1.KubeVirtNetwork{}).Attachment
	if namespace, name, ok := strings.Cut(text, "/"); ok && namespace != "" {
		return namespace, name
	}
	return "", text
}

// ValidateImage implements site.ImageValidator.
func (Provider) ValidateImage(r finding.Report, image v1.NodeImageSpec) {
	if _, err := name.ParseReference(image.Ref, name.StrictValidation); err != nil {
		r.Field("ref").Error(finding.Quote(image.Ref)+" does not name a container disk", "write REGISTRY/REPOSITORY:TAG, with @sha256:DIGEST after it to pin it")
	}
	site.RequireCloudInit(r, image)
	site.RefuseSource(r, image, "push it to a registry as a container disk")
}

// ValidateCluster implements site.Provider.
func (Provider) ValidateCluster(r finding.Report, at *v1.SiteSpec, cluster *v1.ManagedClusterSpec) {
	settings := at.KubeVirt
	spec.RefuseFlavors(r, cluster)
	site.RefuseAddressesWithDHCP(r, at, cluster)
	if len(at.Networks) > 0 {
		kubevip.Validate(r, cluster)
	}
	selectorOf(settings).Validate(r, cluster)
	site.EachOverride(r, cluster, func(r finding.Report, overrides v1.SiteOverrides) {
		site.ValidateAllowed(r.Field("kubevirt.storageClass"), "storage class", placementIn(overrides).StorageClass,
			settings.StorageClass, settings.AllowedStorageClasses, "kubevirt.allowedStorageClasses")
	})
}

// ValidateHosted implements site.HostedProvider.
func (Provider) ValidateHosted(r finding.Report, revision *v1.ClusterRevisionSpec) {
	if revision.Site.KubeVirt.ServiceType == string(corev1.ServiceTypeClusterIP) {
		r.Field("controlPlane.type").Error("the Site keeps each API on a ClusterIP, and a hosted one gets a LoadBalancer", "use a control plane of machines, or a Site without kubevirt.serviceType")
	}
}
