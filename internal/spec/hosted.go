package spec

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
)

// IsHosted reports whether a cluster's control plane is pods in another cluster.
func IsHosted(cluster *v1.ManagedClusterSpec) bool {
	return cluster.ControlPlane.Type == v1.ControlPlaneKamaji
}

// HostOf returns the ManagedCluster that a Site names for its hosted control planes, if it names one.
func HostOf(site *v1.SiteSpec) (host v1.ObjectRef, named bool) {
	if site.Kamaji == nil {
		return host, false
	}
	host.Kind = v1.KindManagedCluster
	host.Namespace, host.Name, named = strings.Cut(site.Kamaji.Host, "/")
	return host, named
}

// FewestWorkers is the number of workers below which a defaulted cluster never shrinks.
func FewestWorkers(cluster *v1.ManagedClusterSpec) (count int32) {
	for _, group := range cluster.NodeGroups {
		if group.Autoscale != nil {
			count += *group.Autoscale.Min
		} else {
			count += *group.Replicas
		}
	}
	return count
}

func validateKamajiSite(r finding.Report, site *v1.SiteSpec) {
	if site.Kamaji == nil {
		return
	}
	host, _ := HostOf(site)
	if site.Kamaji.Host != "" && len(validation.IsDNS1123Label(host.Namespace))+len(validation.IsDNS1123Label(host.Name)) > 0 {
		r.Field("host").Error(finding.Quote(site.Kamaji.Host)+" is not a cluster's namespace and name", "write both, as in default/hosting")
	}
	validateSecretName(r.Field("dataStore"), site.Kamaji.DataStore)
}

// pluginsUnknownToKamaji are not in its CRD's list.
var pluginsUnknownToKamaji = []string{
	"ClusterTrustBundleAttest", "JobValidation", "MutatingAdmissionPolicy", "NodeDeclaredFeatureValidator", "PodGroupProtection",
	"PodGroupWorkloadExists", "PodResizeValidator", "PodTopologyLabels", "ValidatingAdmissionPolicy",
}

// validateHosted has the rules that are more than one option's refusal.
func validateHosted(r finding.Report, given *v1.ManagedClusterSpec) {
	if FewestWorkers(new(DefaultCluster(given))) < 1 {
		r.Field("nodeGroups").Error("with a hosted control plane, only workers can run DNS, the network and Konnectivity's agent", "keep at least one")
	}
	for i, plugin := range given.APIServer.AdmissionPlugins {
		if slices.Contains(pluginsUnknownToKamaji, plugin) {
			r.Field("apiServer.admissionPlugins").Index(i).Error(fmt.Sprintf("Kamaji does not take %s", plugin), "leave it out; it is on by default wherever its feature is")
		}
	}
	for _, kind := range OverriddenKinds(given.ControlPlane.SiteOverrides) {
		r.Field("controlPlane").Field(kind).Error(noMachines, leaveOut)
	}
}
