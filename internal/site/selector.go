package site

import (
	"maps"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/spec"
)

// Selector chooses hosts by their labels, for a site whose zones are labels too.
type Selector struct {
	// Field is the path of a selector among the overrides, which Of reads.
	Field string
	Of    func(v1.SiteOverrides) map[string]string
	// Site is the widest.
	Site map[string]string
}

// For returns all the labels that a group's hosts must have.
func (s Selector) For(cluster *v1.ManagedClusterSpec, group string) labels.Set {
	all := labels.Merge(s.Site, s.Of(cluster.SiteOverrides))
	maps.Copy(all, s.Of(*spec.Overrides(cluster, group)))
	if i := spec.FindGroup(cluster, group); i >= 0 && cluster.NodeGroups[i].Zone != "" {
		all[corev1.LabelTopologyZone] = cluster.NodeGroups[i].Zone
	}
	return all
}

// ZoneOf is for Infrastructure.
func (s Selector) ZoneOf(cluster *v1.ManagedClusterSpec) func(string) string {
	return func(group string) string { return s.For(cluster, group)[corev1.LabelTopologyZone] }
}

// Validate lets no selector or zone contradict a wider one. The report is about the cluster's spec.
func (s Selector) Validate(r finding.Report, cluster *v1.ManagedClusterSpec) {
	own := s.Of(cluster.SiteOverrides)
	ValidateSelector(r.Field(s.Field), own, s.Site)
	wider := labels.Merge(own, s.Site)
	ValidateSelector(r.Field("controlPlane").Field(s.Field), s.Of(cluster.ControlPlane.SiteOverrides), wider)
	for i, group := range cluster.NodeGroups {
		at := r.Field("nodeGroups").Index(i)
		ValidateSelector(at.Field(s.Field), s.Of(group.SiteOverrides), wider)
		if zone, isFixed := labels.Merge(s.Of(group.SiteOverrides), wider)[corev1.LabelTopologyZone]; isFixed && group.Zone != "" && group.Zone != zone {
			at.Field("zone").Error("a selector already keeps the group in zone "+finding.Quote(zone), "leave out one of the two")
		}
	}
}
