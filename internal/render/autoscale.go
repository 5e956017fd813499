package render

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/spec"
)

const capacityPrefix = "capacity.cluster-autoscaler.kubernetes.io/"

// autoscaling returns a group's bounds, and what the autoscaler must know of its nodes while it has none.
func (b *builder) autoscaling(group v1.NodeGroup) map[string]string {
	annotations := map[string]string{}
	if group.Autoscale == nil {
		return annotations
	}
	annotations[clusterv1.AutoscalerMinSizeAnnotation] = fmt.Sprint(*group.Autoscale.Min)
	annotations[clusterv1.AutoscalerMaxSizeAnnotation] = fmt.Sprint(*group.Autoscale.Max)

	labels, taints := Node(b.Revision, group.Name, group.Zone)
	// Told nothing, it would assume amd64.
	labels[corev1.LabelArchStable] = cmp.Or(b.image.Arch, "amd64")
	var labelList, taintList []string
	for _, key := range slices.Sorted(maps.Keys(labels)) {
		labelList = append(labelList, key+"="+labels[key])
	}
	for _, taint := range taints {
		taintList = append(taintList, fmt.Sprintf("%s=%s:%s", taint.Key, taint.Value, taint.Effect))
	}
	capacity := map[string]string{
		"labels": strings.Join(labelList, ","), "taints": strings.Join(taintList, ","), "maxPods": b.Revision.Cluster.Kubelet.ExtraArgs["max-pods"],
	}
	// A flavor's size is in the status of the provider's template.
	if group.Size.CPU != nil {
		capacity["cpu"] = fmt.Sprint(*group.Size.CPU)
	}
	for name, text := range map[string]string{"memory": group.Size.Memory, "ephemeral-disk": group.Size.Disk} {
		if size, ok := spec.ParseSize(text); ok {
			capacity[name] = size.String()
		}
	}
	for name, value := range capacity {
		if value != "" {
			annotations[capacityPrefix+name] = value
		}
	}
	return annotations
}
