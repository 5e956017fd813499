package spec

import (
	"cmp"
	"fmt"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
)

// ValidateImageChange refuses any change to a stored NodeImage.
func ValidateImageChange(r finding.Report, stored, next *v1.NodeImage) {
	if DefaultImage(stored.Spec) != DefaultImage(next.Spec) {
		r.Field("spec").Error("a NodeImage cannot be changed, because clusters rely on what it declares",
			"register the new image under another name, or delete this one first")
	}
}

// ValidateClusterChange refuses edits that no running cluster can follow. It
// compares with the revision that runs, not with the stored request, so that a
// request which never started can be corrected freely.
func ValidateClusterChange(r finding.Report, running *v1.ClusterRevisionSpec, next *v1.ManagedClusterSpec) {
	fixed := func(field, was, is string) {
		if was != is {
			r.Field("spec").Field(field).Error(fmt.Sprintf("a running cluster cannot go from %s to %s", finding.Quote(was), finding.Quote(is)),
				"keep "+finding.Quote(was)+", or make a new cluster")
		}
	}
	was := running.Cluster
	fixed("site", was.Site, next.Site)
	fixed("bootstrap", cmp.Or(was.Bootstrap, v1.BootstrapKubeadm), cmp.Or(next.Bootstrap, v1.BootstrapKubeadm))
	fixed("controlPlane.type", cmp.Or(was.ControlPlane.Type, v1.ControlPlaneMachines), cmp.Or(next.ControlPlane.Type, v1.ControlPlaneMachines))
	fixed("network.pods", was.Network.Pods, next.Network.Pods)
	fixed("network.services", was.Network.Services, next.Network.Services)
	fixed("network.domain", was.Network.Domain, next.Network.Domain)
	validatePluginsOnTheWay(r.Field("spec.apiServer.admissionPlugins"), running, next)
	if has := running.Reserved; has.Network != "" {
		fixed("network.endpointName", was.Network.EndpointName, next.Network.EndpointName)
		// Left out, these two stay what was chosen.
		fixed("network.name", has.Network, cmp.Or(next.Network.Name, has.Network))
		fixed("network.endpoint", has.Endpoint, cmp.Or(next.Network.Endpoint, has.Endpoint))
	}
}
