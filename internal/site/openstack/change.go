package openstack

import (
	"cmp"
	"fmt"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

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
	before, beforeErr := p.controlPlaneSources(running)
	if after, afterErr := p.controlPlaneSources(next); beforeErr == nil && afterErr == nil && !equality.Semantic.DeepEqual(before, after) {
		refuseReplacement(r.Field("controlPlane"))
	}
}

func refuseReplacement(r finding.Report) {
	r.Error("this would replace the control-plane machine, and without a load balancer the provider deletes the API's address with it",
		"keep its version, image, size and settings, or make a new cluster")
}

// controlPlaneSources is all that a control-plane machine is made from.
func (p Provider) controlPlaneSources(revision *v1.ClusterRevisionSpec) (sources []any, _ error) {
	objects, err := render.Renderer{Revision: revision, Provider: p}.Group(names.ControlPlane)
	if err != nil {
		return nil, err
	}
	for _, path := range [][]string{
		{"spec", "version"}, {"spec", "kubeadmConfigSpec"}, {"spec", "machineTemplate", "spec", "infrastructureRef"},
		{"spec", "controlPlaneConfig"}, {"spec", "infrastructureTemplate"},
	} {
		source, _, _ := unstructured.NestedFieldNoCopy(objects.Owner().Object, path...)
		sources = append(sources, source)
	}
	return sources, nil
}
