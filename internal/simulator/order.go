package simulator

import (
	"cmp"
	"context"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"
	bootstrapv1 "sigs.k8s.io/cluster-api/api/bootstrap/kubeadm/v1beta2"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/cluster-api/util"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/names"
	"github.com/slipway-k8s/slipway/internal/simulator/workload"
)

// orderFor works out the node that kubeadm would make of a machine.
func (p *pass) orderFor(ctx context.Context, machine *clusterv1.Machine, owner workload.Owner) (workload.Order, error) {
	order := workload.Order{
		Name: machine.Name, Owner: owner, Version: machine.Spec.Version,
		Group: machine.Labels[v1.LabelNodeGroup], ControlPlane: util.IsControlPlaneMachine(machine),
	}
	var config bootstrapv1.KubeadmConfig
	if ref := machine.Spec.Bootstrap.ConfigRef; ref.Kind == "KubeadmConfig" {
		if err := p.client.Get(ctx, client.ObjectKey{Namespace: machine.Namespace, Name: ref.Name}, &config); err != nil {
			return order, err
		}
	}
	// Cluster API clears whichever of the two a control-plane machine does not use.
	first, later := config.Spec.InitConfiguration.NodeRegistration, config.Spec.JoinConfiguration.NodeRegistration
	for _, arg := range slices.Concat(first.KubeletExtraArgs, later.KubeletExtraArgs) {
		if arg.Name == "node-labels" {
			// A real kubelet would not start with bad ones. Here they are left out.
			order.Labels, _ = labels.ConvertSelectorToLabelsMap(ptr.Deref(arg.Value, ""))
		}
		// Where an ID is SCHEME://UUID, the provider's CRD may take no other form.
		if scheme, id, ok := strings.Cut(ptr.Deref(arg.Value, ""), "://"); ok && arg.Name == "provider-id" && !strings.HasPrefix(id, "/") {
			order.IDScheme = scheme
		}
	}
	taints := cmp.Or(first.Taints, later.Taints)
	if order.ControlPlane {
		order.Group = names.ControlPlane
		order.Taints = ptr.Deref(taints, []corev1.Taint{{Key: workload.ControlPlaneRole, Effect: corev1.TaintEffectNoSchedule}})
	} else {
		order.Taints = append(ptr.Deref(taints, nil), clusterv1.NodeUninitializedTaint)
	}
	return order, nil
}
