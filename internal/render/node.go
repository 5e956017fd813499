package render

import (
	"cmp"
	"maps"

	corev1 "k8s.io/api/core/v1"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/spec"
)

// Node returns the labels and taints that Slipway keeps on a node of a group.
// They are in no template, so changing them replaces no machine.
func Node(revision *v1.ClusterRevisionSpec, name, zone string) (map[string]string, []corev1.Taint) {
	labels := map[string]string{
		v1.LabelNodeGroup:          name,
		corev1.LabelTopologyRegion: spec.Region(revision),
	}
	if zone != "" {
		labels[corev1.LabelTopologyZone] = zone
	}
	i := spec.FindGroup(&revision.Cluster, name)
	if i < 0 {
		return labels, nil
	}
	group := revision.Cluster.NodeGroups[i]
	maps.Copy(labels, group.Labels)
	labels["node-role.kubernetes.io/"+cmp.Or(group.Role, "worker")] = ""

	var taints []corev1.Taint
	for _, taint := range group.Taints {
		taints = append(taints, corev1.Taint{Key: taint.Key, Value: taint.Value, Effect: corev1.TaintEffect(taint.Effect)})
	}
	return labels, taints
}
