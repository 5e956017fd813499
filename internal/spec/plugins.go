package spec

import (
	"fmt"
	"maps"
	"regexp"
	"slices"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
)

const (
	// maxPlugins keeps the flag within Cluster API's limit on its length.
	maxPlugins = 30
	// newestPluginMinor is the last whose source was read for the table below.
	newestPluginMinor = 37
)

var pluginName = regexp.MustCompile(`^[A-Z][A-Za-z0-9]{1,40}$`)

// minors is the first and the last minor that has a plugin. 0 is an open end.
type minors struct{ first, last int }

// plugins is AllOrderedPlugins of pkg/kubeapiserver/options, from Kubernetes 1.27 on.
var plugins = map[string]minors{
	"AlwaysAdmit": {}, "AlwaysDeny": {}, "AlwaysPullImages": {}, "CertificateApproval": {}, "CertificateSigning": {},
	"CertificateSubjectRestriction": {}, "ClusterTrustBundleAttest": {}, "DefaultIngressClass": {}, "DefaultStorageClass": {},
	"DefaultTolerationSeconds": {}, "DenyServiceExternalIPs": {}, "EventRateLimit": {}, "ExtendedResourceToleration": {},
	"ImagePolicyWebhook": {}, "LimitPodHardAntiAffinityTopology": {}, "LimitRanger": {}, "MutatingAdmissionWebhook": {},
	"NamespaceAutoProvision": {}, "NamespaceExists": {}, "NamespaceLifecycle": {}, "NodeRestriction": {},
	"OwnerReferencesPermissionEnforcement": {}, "PersistentVolumeClaimResize": {}, "PodNodeSelector": {}, "PodSecurity": {},
	"PodTolerationRestriction": {}, "Priority": {}, "ResourceQuota": {}, "RuntimeClass": {}, "ServiceAccount": {},
	"StorageObjectInUseProtection": {}, "TaintNodesByCondition": {}, "ValidatingAdmissionPolicy": {}, "ValidatingAdmissionWebhook": {},

	"SecurityContextDeny":          {last: 29},
	"PersistentVolumeLabel":        {last: 30},
	"MutatingAdmissionPolicy":      {first: 32},
	"PodTopologyLabels":            {first: 33},
	"NodeDeclaredFeatureValidator": {first: 35},
	"JobValidation":                {first: 36, last: 36},
	"PodGroupWorkloadExists":       {first: 36, last: 36},
	"PodGroupProtection":           {first: 36},
	"PodResizeValidator":           {first: 36},
}

// AdmissionPlugins returns those to turn on, if a cluster names any. The flag takes
// the place of kubeadm's, so it repeats NodeRestriction. Their order means nothing.
func AdmissionPlugins(api v1.APIServer) []string {
	if len(api.AdmissionPlugins) == 0 {
		return nil
	}
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(api.AdmissionPlugins, []string{"NodeRestriction"}))))
}

func validatePlugins(r finding.Report, cluster *v1.ManagedClusterSpec) {
	version, hasVersion := ParseVersion(cluster.Version)
	validateEach(r, cluster.APIServer.AdmissionPlugins, maxPlugins, "admission plugins", func(at finding.Report, name string) {
		switch span, known := plugins[name]; {
		case !known && version.Minor > newestPluginMinor && pluginName.MatchString(name):
			at.Warn(fmt.Sprintf("%s is not checked: this Slipway knows the plugins up to Kubernetes 1.%d", name, newestPluginMinor), "make sure that it exists")
		case !known:
			at.Error("Kubernetes has no admission plugin "+finding.Quote(name), finding.Pick(name, slices.Sorted(maps.Keys(plugins))))
		case name == "AlwaysDeny":
			at.Error("AlwaysDeny would refuse every write, kubeadm's too", "remove it")
		case hasVersion && version.Minor < span.first:
			at.Error(fmt.Sprintf("%s came with Kubernetes 1.%d", name, span.first), "remove it, or upgrade first")
		case hasVersion && span.last != 0 && version.Minor > span.last:
			at.Error(fmt.Sprintf("Kubernetes has had no %s since 1.%d", name, span.last+1), "remove it")
		}
	})
}

// validatePluginsOnTheWay minds that each stop of an upgrade already has the new flags.
func validatePluginsOnTheWay(r finding.Report, running *v1.ClusterRevisionSpec, next *v1.ManagedClusterSpec) {
	from, _ := ParseVersion(running.Image.Version)
	stop := from.Minor + 1
	for _, step := range running.Steps() {
		if step.Image != nil {
			hop, _ := ParseVersion(step.Image.Spec.Version)
			stop = min(stop, hop.Minor)
		}
	}
	for i, name := range next.APIServer.AdmissionPlugins {
		if plugins[name].first > stop {
			r.Index(i).Error(fmt.Sprintf("the upgrade passes through Kubernetes 1.%d, which has no %s", stop, name), "upgrade first, and add it afterwards")
		}
	}
}

func requirePluginSettings(r finding.Report, api v1.APIServer) {
	const flag = "admission-control-config-file"
	for i, name := range api.AdmissionPlugins {
		if (name == "EventRateLimit" || name == "ImagePolicyWebhook") && api.ExtraArgs[flag] == "" {
			r.Index(i).Error("the API server does not start with "+name+" and no settings for it",
				"put those in a file under /etc/kubernetes/pki, and name it in apiServer.extraArgs."+flag)
		}
	}
}

// KnownPlugins lists those that any Kubernetes has.
func KnownPlugins() []string { return slices.Sorted(maps.Keys(plugins)) }
