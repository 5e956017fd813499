package openstack

import (
	"cmp"
	"fmt"

	"k8s.io/apimachinery/pkg/api/equality"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/names"
	"github.com/slipway-k8s/slipway/internal/render"
	"github.com/slipway-k8s/slipway/internal/spec"
)

// ValidateChange implements site.ChangeValidator.
func (p Provider) ValidateChange(r finding.Report, running, next *v1.ClusterRevisionSpec) {
	settings := settingsOf(&running.Site, &running.Cluster)
	was, is := fieldsOf(settings), fieldsOf(settingsOf(&next.Site, &next.Cluster))
	for _, key := range fixedKeys {
		if before, after := cmp.Or(string(was[key]), "unset"), cmp.Or(string(is[key]), "unset"); before != after {
			r.Field("openstack").Field(key).Error(fmt.Sprintf("a running cluster cannot go from %s to %s", before, after),
				"keep it as it was, or make a new cluster")
		}
	}
	if *settings.LoadBalancer || spec.IsHosted(&next.Cluster) {
		return
	}
	// A patch that does not apply is reported elsewhere.
	before, beforeErr := render.Renderer{Revision: running, Provider: p}.Group(names.ControlPlane)
	after, afterErr := render.Renderer{Revision: next, Provider: p}.Group(names.ControlPlane)
	if beforeErr == nil && afterErr == nil && !equality.Semantic.DeepEqual(before.MachineSources(), after.MachineSources()) {
		refuseReplacement(r.Field("controlPlane"))
	}
}

func refuseReplacement(r finding.Report) {
	r.Error("this would replace the control-plane machine, and without a load balancer the provider deletes the API's address with it",
		"keep its version, image, size and settings, or make a new cluster")
}
