package spec

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/names"
)

const maxLabels = 64

// Groups lists the node groups and, unless it is hosted, the control plane: all that has machines.
func Groups(cluster *v1.ManagedClusterSpec) []string {
	if IsHosted(cluster) {
		return Parts(cluster)[1:]
	}
	return Parts(cluster)
}

// Parts lists the control plane and the node groups, in the order in which they are changed.
func Parts(cluster *v1.ManagedClusterSpec) []string {
	groups := []string{names.ControlPlane}
	for _, group := range cluster.NodeGroups {
		groups = append(groups, group.Name)
	}
	slices.SortFunc(groups, names.CompareGroups)
	return groups
}

// Counts returns the number of machines that a revision asks for, by group.
// For an autoscaled group that is its maximum; Scaled.Counts has the present one. A nil revision asks for none.
func Counts(revision *v1.ClusterRevisionSpec) map[string]int32 {
	counts := map[string]int32{}
	if revision == nil {
		return counts
	}
	if !IsHosted(&revision.Cluster) {
		counts[names.ControlPlane] = *revision.Cluster.ControlPlane.Replicas
	}
	for _, group := range revision.Cluster.NodeGroups {
		counts[group.Name] = *group.Replicas
	}
	return counts
}

// GroupField is the path of a node group or of the control plane. For a group
// that the cluster lacks, it is that of the list.
func GroupField(cluster *v1.ManagedClusterSpec, group string) string {
	if group == names.ControlPlane {
		return "spec.controlPlane"
	}
	if i := FindGroup(cluster, group); i >= 0 {
		return finding.Element("spec.nodeGroups", i)
	}
	return "spec.nodeGroups"
}

// FindGroup returns a node group's index, or -1.
func FindGroup(cluster *v1.ManagedClusterSpec, name string) int {
	return slices.IndexFunc(cluster.NodeGroups, func(group v1.NodeGroup) bool { return group.Name == name })
}

// Machines returns where a cluster holds the count and size of a group, which
// may be the control plane. Both are nil if it has no such group.
func Machines(cluster *v1.ManagedClusterSpec, group string) (replicas **int32, size *v1.MachineSize) {
	if group == names.ControlPlane {
		return &cluster.ControlPlane.Replicas, &cluster.ControlPlane.Size
	}
	if i := FindGroup(cluster, group); i >= 0 {
		return &cluster.NodeGroups[i].Replicas, &cluster.NodeGroups[i].Size
	}
	return nil, nil
}

func validateGroupName(r finding.Report, name string, earlier []v1.NodeGroup) bool {
	switch {
	case !validateName(r, name):
	case name == names.ControlPlane || name == names.ControlPlaneInNode:
		r.Error(finding.Quote(name)+" is reserved for the control plane", "choose another name")
	case slices.ContainsFunc(earlier, func(group v1.NodeGroup) bool { return group.Name == name }):
		r.Error("another group is also called "+finding.Quote(name), "give each group its own name")
	default:
		return true
	}
	return false
}

// validateGroupReference checks a name that must be that of a node group or of the control plane.
func validateGroupReference(r finding.Report, name string, cluster *v1.ManagedClusterSpec) {
	// A template, or a cluster without its template, may not know its groups yet.
	if groups := Parts(cluster); len(groups) > 1 && !slices.Contains(groups, name) {
		r.Error("there is no group "+finding.Quote(name), finding.Pick(name, groups))
	}
}

func validateGroup(r finding.Report, group v1.NodeGroup) {
	if replicas := *group.Replicas; replicas < 0 || replicas > maxReplicas {
		r.Field("replicas").Error(fmt.Sprintf("a group cannot have %d machines", replicas), fmt.Sprintf("use 0 to %d", maxReplicas))
	}
	validateMachineSize(r.Field("size"), group.Size, workerFloor)
	switch group.Role {
	case "":
	case names.ControlPlane, "master":
		r.Field("role").Error(finding.Quote(group.Role)+" would pass workers off as control-plane nodes", "choose another role")
	default:
		validateLabelName(r.Field("role"), group.Role)
	}
	if group.Version != "" {
		validateVersion(r.Field("version"), group.Version, versionExample)
	}
	validateLabelValue(r.Field("zone"), group.Zone)
	ValidateNodeLabels(r.Field("labels"), group.Labels)
	ValidateTaints(r.Field("taints"), group.Taints)
}

// labelOwners says who else writes a label, or all with a prefix, and what to do instead.
var labelOwners = []struct{ prefix, cure string }{
	{"node-role.kubernetes.io/", "set the group's role"},
	{"topology.kubernetes.io/zone", "set the group's zone"},
	{"topology.kubernetes.io/region", "set the Site's region"},
	{"slipway.dev/", "choose another prefix"},
	{"kubernetes.io/", "choose another prefix"},
	{"beta.kubernetes.io/", "choose another prefix"},
}

// ValidateNodeLabels checks a group's.
func ValidateNodeLabels(r finding.Report, labels map[string]string) {
	if !validateCount(r, len(labels), maxLabels, "labels") {
		return
	}
	for _, key := range slices.Sorted(maps.Keys(labels)) {
		validateLabelKey(r.Field(key), key)
		validateLabelValue(r.Field(key), labels[key])
		for _, owner := range labelOwners {
			if strings.HasPrefix(key, owner.prefix) {
				r.Field(key).Error("Slipway or the kubelet sets this label", owner.cure)
			}
		}
	}
}

// ValidateTaints checks a group's.
func ValidateTaints(r finding.Report, taints []v1.Taint) {
	if !validateCount(r, len(taints), maxLabels, "taints") {
		return
	}
	for i, taint := range taints {
		at := r.Index(i)
		validateLabelKey(at.Field("key"), taint.Key)
		validateLabelValue(at.Field("value"), taint.Value)
		validateChoice(at.Field("effect"), taint.Effect, "NoSchedule", "PreferNoSchedule", "NoExecute")
		if domain, _, _ := strings.Cut(taint.Key, "/"); slices.Contains([]string{"node.kubernetes.io", "node.cluster.x-k8s.io", "node.cloudprovider.kubernetes.io"}, domain) {
			at.Field("key").Error("Kubernetes or Cluster API sets and removes this taint", "choose another prefix")
		}
		if slices.ContainsFunc(taints[:i], func(other v1.Taint) bool { return other.Key == taint.Key && other.Effect == taint.Effect }) {
			at.Error("another taint has the same key and effect", "remove one")
		}
	}
}

func validateLabelKey(r finding.Report, key string) {
	if len(validation.IsQualifiedName(key)) > 0 {
		r.Error(finding.Quote(key)+" is not a legal key", keyCure)
	}
}

func validateLabelValue(r finding.Report, value string) {
	if len(validation.IsValidLabelValue(value)) > 0 {
		r.Error(finding.Quote(value)+" is not a legal label value", "use at most 63 letters, digits, dashes, dots and underscores, with a letter or digit at each end")
	}
}
