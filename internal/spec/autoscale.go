package spec

import (
	"cmp"
	"fmt"
	"slices"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
)

// Scaled holds the counts that groups' MachineDeployments have now. Only those of autoscaled groups matter.
type Scaled map[string]int32

// Counts returns the number of machines that each group of a revision should have now. An
// autoscaled group keeps its count as far as its bounds allow, and a new one starts at the least.
func (s Scaled) Counts(revision *v1.ClusterRevisionSpec) map[string]int32 {
	counts := Counts(revision)
	for group := range counts {
		if bounds := Bounds(revision, group); bounds != nil {
			counts[group] = min(max(s[group], *bounds.Min), *bounds.Max)
		}
	}
	return counts
}

// IsOutOfBounds reports whether an autoscaled group has a count that a revision does not allow.
func (s Scaled) IsOutOfBounds(revision *v1.ClusterRevisionSpec, group string) bool {
	count, exists := s[group]
	bounds := Bounds(revision, group)
	return exists && bounds != nil && (count < *bounds.Min || count > *bounds.Max)
}

// Bounds returns those of a group, or nil unless it autoscales. The revision may be nil.
func Bounds(revision *v1.ClusterRevisionSpec, group string) *v1.Autoscale {
	if revision == nil {
		return nil
	}
	if i := FindGroup(&revision.Cluster, group); i >= 0 {
		return revision.Cluster.NodeGroups[i].Autoscale
	}
	return nil
}

// Autoscales reports whether any of a cluster's groups does.
func Autoscales(cluster *v1.ManagedClusterSpec) bool {
	return slices.ContainsFunc(cluster.NodeGroups, func(group v1.NodeGroup) bool { return group.Autoscale != nil })
}

// DescribeBounds gives defaulted bounds as in "2-10".
func DescribeBounds(bounds *v1.Autoscale) string {
	return fmt.Sprintf("%d-%d", *bounds.Min, *bounds.Max)
}

// defaultAutoscale makes a group's replicas the most that it can have. So whatever
// sizes a cluster, be it the ledger or a site's check, sizes it for that.
func defaultAutoscale(group *v1.NodeGroup) {
	if bounds := group.Autoscale; bounds != nil {
		bounds.Min = cmp.Or(bounds.Min, new(int32(1)))
		// A count that is refused anyway is not reported again as replicas.
		group.Replicas = new(min(max(*cmp.Or(bounds.Max, bounds.Min), 0), maxReplicas))
	}
}

// validateAutoscale takes a group without its defaults.
func validateAutoscale(r finding.Report, group v1.NodeGroup) {
	if group.Autoscale == nil {
		return
	}
	if group.Replicas != nil {
		r.Field("replicas").Error("the autoscaler sets the count of a group with autoscale", "remove one of the two")
	}
	r = r.Field("autoscale")
	switch least, most := *cmp.Or(group.Autoscale.Min, new(int32(1))), group.Autoscale.Max; {
	case least < 0 || least > maxReplicas:
		r.Field("min").Error(fmt.Sprintf("a group cannot have %d machines", least), fmt.Sprintf("use 0 to %d", maxReplicas))
	case most == nil:
	case *most < 1 || *most > maxReplicas:
		r.Field("max").Error(fmt.Sprintf("a group cannot grow to %d machines", *most), fmt.Sprintf("use 1 to %d", maxReplicas))
	case *most < least:
		r.Field("max").Error(fmt.Sprintf("%d is less than min, which is %d", *most, least), "raise max, or lower min")
	}
}

func requireMaxima(r finding.Report, groups []v1.NodeGroup) {
	for i, group := range groups {
		if group.Autoscale != nil && group.Autoscale.Max == nil {
			r.Index(i).Field("autoscale.max").Error("a maximum is required", "give the most machines that the group may have")
		}
	}
}

// keepOneCount lets a cluster's replicas replace its template's autoscale, and the other way round.
func keepOneCount(merged *v1.NodeGroup, own v1.NodeGroup) {
	if own.Autoscale != nil {
		merged.Replicas = own.Replicas
	} else if own.Replicas != nil {
		merged.Autoscale = nil
	}
}
