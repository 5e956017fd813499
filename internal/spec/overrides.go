package spec

import (
	"reflect"
	"slices"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/names"
)

// Overrides returns those of the control plane, or of a node group that the cluster has.
func Overrides(cluster *v1.ManagedClusterSpec, group string) *v1.SiteOverrides {
	if group == names.ControlPlane {
		return &cluster.ControlPlane.SiteOverrides
	}
	return &cluster.NodeGroups[FindGroup(cluster, group)].SiteOverrides
}

// OverriddenKinds lists the kinds of site that have a block in any of the overrides.
func OverriddenKinds(overrides ...v1.SiteOverrides) (kinds []string) {
	for _, one := range overrides {
		for kind, block := range fieldsOf(reflect.ValueOf(one)) {
			if !block.IsNil() {
				kinds = append(kinds, kind)
			}
		}
	}
	slices.Sort(kinds)
	return slices.Compact(kinds)
}

// WarnOfOtherOverrides does not refuse, so that a file written for one kind of site can be tried at another.
func WarnOfOtherOverrides(r finding.Report, cluster *v1.ManagedClusterSpec, kind string) {
	warn := func(block string, overrides v1.SiteOverrides) {
		for _, other := range OverriddenKinds(overrides) {
			if other != kind {
				r.Field(block).Field(other).Warn("this has no effect at a "+kind+" site", "leave it out")
			}
		}
	}
	warn("spec", cluster.SiteOverrides)
	warn("spec.controlPlane", cluster.ControlPlane.SiteOverrides)
	for i, group := range cluster.NodeGroups {
		warn(finding.Element("spec.nodeGroups", i), group.SiteOverrides)
	}
}

// WarnOfOtherNetworks does the same for the blocks in a Site's networks.
func WarnOfOtherNetworks(r finding.Report, networks []v1.SiteNetwork, kinds []string, kind string) {
	for i, network := range networks {
		fields := fieldsOf(reflect.ValueOf(network))
		for _, other := range kinds {
			if block, exists := fields[other]; exists && other != kind && !block.IsNil() {
				r.Index(i).Field(other).Warn("this has no effect at a "+kind+" site", "leave it out")
			}
		}
	}
}
