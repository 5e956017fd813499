// Package kubevirt is the site whose machines are VMs in a host cluster that runs KubeVirt. It renders
// objects for cluster-api-provider-kubevirt, and changes nothing in the host cluster itself.
package kubevirt

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/rest"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/site"
	"github.com/slipway-k8s/slipway/internal/spec"
)

// Provider implements site.Provider and site.Authenticator.
type Provider struct {
	// Manager reaches the cluster that the manager runs in. The embedded plane has none.
	Manager *rest.Config
}

// Kind implements site.Provider.
func (Provider) Kind() string { return "kubevirt" }

// Components implements site.Provider.
func (Provider) Components() []string { return []string{"kubevirt"} }

// Handles implements site.Provider.
func (Provider) Handles(at *v1.SiteSpec) bool { return at.KubeVirt != nil }

// Default implements site.Provider.
func (Provider) Default(at *v1.SiteSpec) {
	settings := at.KubeVirt
	settings.Server = strings.TrimRight(settings.Server, "/")
	if len(at.Networks) == 0 {
		settings.ServiceType = cmp.Or(settings.ServiceType, string(corev1.ServiceTypeLoadBalancer))
	}
}

// Refresh implements site.Provider. A cluster stays in its host cluster and namespace, and keeps its endpoint.
func (Provider) Refresh(recorded, current *v1.SiteSpec) v1.SiteSpec {
	was, next := recorded.KubeVirt, *current.DeepCopy()
	if was.Server != next.KubeVirt.Server || was.Namespace != next.KubeVirt.Namespace {
		return *recorded.DeepCopy()
	}
	if next.KubeVirt.ServiceType = was.ServiceType; len(recorded.Networks) == 0 {
		next.Networks = nil
	}
	return next
}

// MachineIDs implements site.Provider.
func (Provider) MachineIDs(*v1.SiteSpec) (spec.IDRange, int) { return spec.IDRange{}, 0 }

// Addons implements site.Provider. KubeVirt's cloud controller and storage driver would have to run in the host cluster.
func (Provider) Addons(revision *v1.ClusterRevisionSpec) *site.Addons {
	return site.WithoutDrivers(revision)
}

// IsDeadEnd implements site.Provider.
func (Provider) IsDeadEnd(reason, _ string) bool {
	return slices.Contains([]string{"DVFailed", "DVImagePullFailed"}, reason)
}
