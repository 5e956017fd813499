package render

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	bootstrapv1 "sigs.k8s.io/cluster-api/api/bootstrap/kubeadm/v1beta2"

	"github.com/slipway-k8s/slipway/internal/spec"
)

// failureDomain is a node group's zone, unless the provider knows nothing of that.
func (b *builder) failureDomain() string {
	if b.infrastructure.ZoneOf != nil {
		return ""
	}
	cluster := &b.Revision.Cluster
	return cluster.NodeGroups[spec.FindGroup(cluster, b.group)].Zone
}

// withZoneLabel has the kubelet name a zone that its Machine does not record. The
// label is thus right for old and new nodes alike while a group moves.
func (b *builder) withZoneLabel(kubelet []bootstrapv1.Arg) []bootstrapv1.Arg {
	const flag = "node-labels"
	if b.infrastructure.ZoneOf == nil || b.infrastructure.ZoneOf(b.group) == "" {
		return kubelet
	}
	label := corev1.LabelTopologyZone + "=" + b.infrastructure.ZoneOf(b.group)
	i := slices.IndexFunc(kubelet, func(arg bootstrapv1.Arg) bool { return arg.Name == flag })
	if i < 0 {
		return append(kubelet, bootstrapv1.Arg{Name: flag, Value: &label})
	}
	kubelet[i].Value = new(*kubelet[i].Value + "," + label)
	return kubelet
}
