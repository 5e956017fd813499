package workload

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/slipway-k8s/slipway/internal/simulator/store"
)

// ControlPlaneRole is the key of kubeadm's label and taint on a control-plane node.
const ControlPlaneRole = "node-role.kubernetes.io/control-plane"

func newNode(machine Machine, order Order) *corev1.Node {
	labels := map[string]string{corev1.LabelHostname: machine.Name, corev1.LabelOSStable: "linux", corev1.LabelArchStable: "amd64"}
	maps.Copy(labels, order.Labels)
	if machine.ControlPlane {
		labels[ControlPlaneRole] = ""
	}
	return &corev1.Node{
		ObjectMeta: metav1.ObjectMeta{Name: machine.Name, Labels: labels},
		Spec:       corev1.NodeSpec{ProviderID: machine.ProviderID(), Taints: order.Taints},
		Status: corev1.NodeStatus{
			Conditions: nodeConditions(true),
			Addresses:  []corev1.NodeAddress{{Type: corev1.NodeInternalIP, Address: machine.Address.String()}, {Type: corev1.NodeHostName, Address: machine.Name}},
			NodeInfo:   corev1.NodeSystemInfo{KubeletVersion: machine.Kubelet, OSImage: "Simulated", OperatingSystem: "linux", Architecture: "amd64"},
		},
	}
}

// nodeConditions are in the words of the kubelet, or of the node controller that misses it.
func nodeConditions(alive bool) []corev1.NodeCondition {
	conditions := []corev1.NodeCondition{
		{Type: corev1.NodeMemoryPressure, Status: corev1.ConditionFalse, Reason: "KubeletHasSufficientMemory", Message: "kubelet has sufficient memory available"},
		{Type: corev1.NodeDiskPressure, Status: corev1.ConditionFalse, Reason: "KubeletHasNoDiskPressure", Message: "kubelet has no disk pressure"},
		{Type: corev1.NodePIDPressure, Status: corev1.ConditionFalse, Reason: "KubeletHasSufficientPID", Message: "kubelet has sufficient PID available"},
		{Type: corev1.NodeReady, Status: corev1.ConditionTrue, Reason: "KubeletReady", Message: "kubelet is posting ready status"},
	}
	for i := range conditions {
		c := &conditions[i]
		c.LastHeartbeatTime, c.LastTransitionTime = metav1.Now(), metav1.Now()
		if !alive {
			c.Status, c.Reason, c.Message = corev1.ConditionUnknown, "NodeStatusUnknown", "Kubelet stopped posting node status."
		}
	}
	return conditions
}

// setAlive marks a Node, if there is one, and its running pods as a controller manager would.
func setAlive(tx *store.Tx, name string, alive bool) error {
	object, err := tx.Get(store.Nodes, "", name)
	if apierrors.IsNotFound(err) {
		return nil
	} else if err != nil {
		return err
	}
	node := object.(*corev1.Node)
	node.Status.Conditions = nodeConditions(alive)
	node.Spec.Taints = slices.DeleteFunc(node.Spec.Taints, func(taint corev1.Taint) bool { return taint.Key == corev1.TaintNodeUnreachable })
	if !alive {
		for _, effect := range []corev1.TaintEffect{corev1.TaintEffectNoSchedule, corev1.TaintEffectNoExecute} {
			node.Spec.Taints = append(node.Spec.Taints, corev1.Taint{Key: corev1.TaintNodeUnreachable, Effect: effect, TimeAdded: new(metav1.Now())})
		}
	}
	changed := []store.Object{node}
	pods, err := tx.List(store.Pods, "")
	if err != nil {
		return err
	}
	for _, object := range pods {
		if pod := object.(*corev1.Pod); pod.Spec.NodeName == name && pod.Status.Phase == corev1.PodRunning {
			pod.Status.Conditions = podConditions(alive)
			changed = append(changed, pod)
		}
	}
	return putAll(tx, changed...)
}

func runningPod(metadata metav1.ObjectMeta, node string, container corev1.Container) *corev1.Pod {
	return &corev1.Pod{
		ObjectMeta: metadata,
		Spec:       corev1.PodSpec{NodeName: node, Containers: []corev1.Container{container}},
		Status:     corev1.PodStatus{Phase: corev1.PodRunning, Conditions: podConditions(true)},
	}
}

func podConditions(ready bool) []corev1.PodCondition {
	condition := corev1.PodCondition{Type: corev1.PodReady, Status: corev1.ConditionFalse, LastTransitionTime: metav1.Now()}
	if ready {
		condition.Status = corev1.ConditionTrue
	}
	return []corev1.PodCondition{condition}
}
