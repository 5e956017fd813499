package spec

import (
	"cmp"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/names"
)

const (
	maxControlPlane = 7
	maxGroups       = 50
	maxReplicas     = 1000
	maxRefLength    = 255

	versionExample = `"1.34" or "1.34.3"`
)

// ValidateSite checks the fields that all kinds of site share.
func ValidateSite(r finding.Report, site *v1.Site) {
	validateLabelName(r.Field("metadata.name"), site.Name)
	validateMetadata(r.Field("metadata"), site)
	seen := map[string]bool{}
	for i, namespace := range site.Spec.AllowedNamespaces {
		at := r.Field("spec.allowedNamespaces").Index(i)
		validateLabelName(at, namespace)
		if seen[namespace] {
			at.Error(finding.Quote(namespace)+" is listed twice", "remove one")
		}
		seen[namespace] = true
	}
	if site.Spec.Credentials != "" {
		validateImageName(r.Field("spec.credentials"), site.Spec.Credentials)
	}
	validateSiteForAddons(r.Field("spec"), &site.Spec)
	ValidateSiteNetworks(r.Field("spec.networks"), site.Spec.Networks)
	validateSiteEgress(r.Field("spec"), &site.Spec)
	validateMagnum(r.Field("spec.magnum"), &site.Spec)
	validateKamajiSite(r.Field("spec.kamaji"), &site.Spec)
	validateLabelValue(r.Field("spec.region"), site.Spec.Region)
	validateAllowedPatches(r.Field("spec.allowedPatches"), site.Spec.AllowedPatches)
}

// ValidateImage checks a NodeImage on its own.
func ValidateImage(r finding.Report, object *v1.NodeImage) {
	validateImageName(r.Field("metadata.name"), object.Name)
	validateMetadata(r.Field("metadata"), object)

	image := DefaultImage(object.Spec)
	r = r.Field("spec")
	validateSiteName(r.Field("site"), image.Site)
	if validateImageContent(r, image); image.OS != v1.BootstrapTalos {
		validateImageSource(r, image)
	}
}

func validateImageContent(r finding.Report, image v1.NodeImageSpec) {
	if image.Ref == "" {
		r.Field("ref").Error("a ref is required", "give the name that the image has at the site")
	}
	validateLength(r.Field("ref"), "the ref", len(image.Ref), maxRefLength, "it")
	if image.OS == v1.BootstrapTalos {
		validateTalosImage(r, image)
	} else {
		validateKubeadmImage(r, image)
	}
	validateChoice(r.Field("arch"), image.Arch, "amd64", "arm64")
	if needed := bootstrapOf(image.OS); image.Bootstrap != needed {
		r.Field("bootstrap").Error(fmt.Sprintf("a machine with os %s does not become a node by %s", finding.Quote(image.OS), finding.Quote(image.Bootstrap)), "write "+needed+", or leave it out")
	}
}

func validateKubeadmImage(r finding.Report, image v1.NodeImageSpec) {
	if version, ok := validateVersion(r.Field("version"), image.Version, `"1.34.3"`); ok && !version.Exact {
		r.Field("version").Error(image.Version+" is a minor, and an image holds one exact patch",
			`give the version that "kubelet --version" prints in the image`)
	}
	validateChoice(r.Field("os"), image.OS, append(Systems(), v1.BootstrapTalos)...)
	if image.Talos != (v1.TalosImage{}) {
		r.Field("talos").Error("the image does not hold Talos", "leave it out, or set os: talos")
	}
}

// validateImageName also allows dots, since image names tend to hold a version.
func validateImageName(r finding.Report, name string) {
	if validateLength(r, "the name", len(name), validation.DNS1123SubdomainMaxLength, "it") && len(validation.IsDNS1123Subdomain(name)) > 0 {
		validateName(r, name)
	}
}

// ValidateCredentialsName checks the name of a cluster's own Secret.
func ValidateCredentialsName(r finding.Report, name string) {
	if validateImageName(r, name); strings.HasPrefix(name, names.Credentials("")) {
		r.Error("names that start with "+names.Credentials("")+" are those of clusters' copies", "choose another")
	}
}

// ValidateCluster checks a ManagedCluster, already merged with its template if it has one.
func ValidateCluster(r finding.Report, object *v1.ManagedCluster) {
	ValidatePartialCluster(r, object)
	validateSiteName(r.Field("spec.site"), object.Spec.Site)
	if object.Spec.Version == "" {
		validateVersion(r.Field("spec.version"), "", versionExample)
	}
	validateWholeOptions(r.Field("spec"), &object.Spec)
	requireMaxima(r.Field("spec.nodeGroups"), object.Spec.NodeGroups)
	validateCombination(r.Field("spec"), &object.Spec)
}

// ValidatePartialCluster checks a ManagedCluster whose template is not at hand.
func ValidatePartialCluster(r finding.Report, object *v1.ManagedCluster) {
	name := object.Name
	if !validateName(r.Field("metadata.name"), name) ||
		!validateLength(r.Field("metadata.name"), "node names", names.NodeLength(name, names.ControlPlaneInNode), names.MaxNode, "the cluster's name") {
		name = ""
	}
	validateLabelName(r.Field("metadata.namespace"), object.Namespace)
	validateMetadata(r.Field("metadata"), object)
	ReadRequest(r, object)
	validateClusterSpec(r.Field("spec"), name, &object.Spec)
}

// validateClusterSpec checks the fields that are given. Without a name, it leaves out the length of nodes' names.
func validateClusterSpec(r finding.Report, name string, given *v1.ManagedClusterSpec) {
	cluster := DefaultCluster(given)
	if cluster.Version != "" {
		validateVersion(r.Field("version"), cluster.Version, versionExample)
	}
	if cluster.Credentials != "" {
		ValidateCredentialsName(r.Field("credentials"), cluster.Credentials)
	}
	validateOwnImages(r.Field("images"), cluster.Images)
	validateChoice(r.Field("bootstrap"), cmp.Or(cluster.Bootstrap, v1.BootstrapKubeadm), v1.BootstrapKubeadm, v1.BootstrapTalos)
	validateSideroLink(r.Field("talos.sideroLink"), cluster.Talos.SideroLink)
	validateControlPlane(r.Field("controlPlane"), &cluster)
	if !validateCount(r.Field("nodeGroups"), len(cluster.NodeGroups), maxGroups, "node groups") {
		return
	}
	for i, group := range cluster.NodeGroups {
		at := r.Field("nodeGroups").Index(i)
		if validateGroupName(at.Field("name"), group.Name, cluster.NodeGroups[:i]) && name != "" {
			validateLength(at.Field("name"), "node names", names.NodeLength(name, group.Name), names.MaxNode, "the group's or the cluster's name")
		}
		validateGroup(at, group)
		validateAutoscale(at, given.NodeGroups[i])
	}
	validateNetwork(r.Field("network"), &cluster)
	validateWantedAddresses(r.Field("network"), cluster.Network)
	validateWaivers(r.Field("waivedChecks"), cluster.WaivedChecks)
	validateCustomization(r, &cluster)
	validatePatches(r.Field("patches"), &cluster)
	validateAddons(r.Field("addons"), &cluster.Addons)
	validateHealing(r.Field("healing"), cluster.Healing)
	if cluster.Approval != "" {
		validateChoice(r.Field("approval"), cluster.Approval, v1.ApprovalAutomatic, v1.ApprovalManual)
	}
	validateLength(r.Field("revision"), "the revision", len(cluster.Revision), maxRefLength, "it")
}

func validateCount(r finding.Report, count, limit int, what string) bool {
	if count > limit {
		r.Error(fmt.Sprintf("there are %d %s", count, what), fmt.Sprintf("use at most %d", limit))
	}
	return count <= limit
}

func validateControlPlane(r finding.Report, cluster *v1.ManagedClusterSpec) {
	controlPlane := cluster.ControlPlane
	validateChoice(r.Field("type"), cmp.Or(controlPlane.Type, v1.ControlPlaneMachines), v1.ControlPlaneMachines, v1.ControlPlaneKamaji)
	switch replicas := *controlPlane.Replicas; {
	case IsHosted(cluster) && (replicas < 1 || replicas > maxControlPlane):
		r.Field("replicas").Error(fmt.Sprintf("a control plane cannot have %d pods", replicas), fmt.Sprintf("use 1 to %d", maxControlPlane))
	case replicas < 1 || replicas > maxControlPlane:
		r.Field("replicas").Error(fmt.Sprintf("a control plane cannot have %d machines", replicas), "use 1, 3, 5 or 7")
	case replicas%2 == 0 && !IsHosted(cluster):
		r.Field("replicas").Error(
			fmt.Sprintf("%d is even: etcd needs a majority, so %[1]d machines survive no more failures than %d", replicas, replicas-1),
			fmt.Sprintf("use %d or %d", replicas-1, replicas+1))
	}
	validateMachineSize(r.Field("size"), controlPlane.Size, controlPlaneFloor)
}

func validateSiteName(r finding.Report, name string) {
	if name == "" {
		r.Error("a site is required", "give the name of a Site")
	}
}

func validateVersion(r finding.Report, text, example string) (Version, bool) {
	version, ok := ParseVersion(text)
	switch {
	case text == "":
		r.Error("a Kubernetes version is required", "add one, such as "+example)
	case !ok:
		r.Error(finding.Quote(text)+" is not a Kubernetes version", "write one such as "+example)
	}
	return version, ok
}
