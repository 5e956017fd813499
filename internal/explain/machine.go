// Package explain says in one line what state a machine or cluster is in, from
// Cluster API's objects. It is pure.
package explain

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/names"
)

// Phase is how far a machine has come.
type Phase string

// The phases. The first five are in the order in which a machine passes them.
const (
	Pending      Phase = "Pending"
	Booting      Phase = "Booting"
	Joining      Phase = "Joining"
	NotReady     Phase = "NotReady"
	Ready        Phase = "Ready"
	Deleting     Phase = "Deleting"
	Failed       Phase = "Failed"
	WrongKubelet Phase = "WrongKubelet"
)

// Machine is the state of one machine.
type Machine struct {
	Name  string `json:"name"`
	Group string `json:"group"`
	Phase Phase  `json:"phase"`
	// Detail says what the machine waits for, or what went wrong.
	Detail  string `json:"detail,omitempty"`
	Address string `json:"address,omitempty"`
	// Kubelet is the version that the node itself reports.
	Kubelet string `json:"kubelet,omitempty"`
}

// String puts the machine's state on one line.
func (m Machine) String() string {
	if m.Detail == "" {
		return fmt.Sprintf("%s is %s", m.Name, m.Phase)
	}
	return fmt.Sprintf("%s is %s: %s", m.Name, m.Phase, m.Detail)
}

// DeadEnd reports whether a provider's reason means that a person has to act.
type DeadEnd func(reason string) bool

func (d DeadEnd) holds(condition metav1.Condition) bool {
	return condition.Status == metav1.ConditionFalse && d(condition.Reason)
}

// Machines explains a cluster's machines: control plane first, then oldest first.
func Machines(objects []clusterv1.Machine, deadEnd DeadEnd) []Machine {
	machines := make([]Machine, 0, len(objects))
	for _, object := range slices.SortedFunc(slices.Values(objects), compareMachines) {
		machine := Machine{Name: object.Name, Group: groupOf(&object)}
		if info := object.Status.NodeInfo; info != nil {
			machine.Kubelet = oneLine(strings.TrimPrefix(info.KubeletVersion, "v"))
		}
		for _, address := range object.Status.Addresses {
			if address.Type == clusterv1.MachineInternalIP {
				machine.Address = cmp.Or(machine.Address, address.Address)
			}
		}
		machine.Phase, machine.Detail = phaseOf(&object, machine.Kubelet, deadEnd)
		machines = append(machines, machine)
	}
	return machines
}

func compareMachines(a, b clusterv1.Machine) int {
	return cmp.Or(names.CompareGroups(groupOf(&a), groupOf(&b)), a.CreationTimestamp.Compare(b.CreationTimestamp.Time), cmp.Compare(a.Name, b.Name))
}

func groupOf(machine *clusterv1.Machine) string {
	if _, ok := machine.Labels[clusterv1.MachineControlPlaneLabel]; ok {
		return names.ControlPlane
	}
	return machine.Labels[v1.LabelNodeGroup]
}

func phaseOf(machine *clusterv1.Machine, kubelet string, deadEnd DeadEnd) (Phase, string) {
	conditions, initialization := machine.Status.Conditions, machine.Status.Initialization
	infrastructure := conditionOf(conditions, clusterv1.MachineInfrastructureReadyCondition)
	asked := strings.TrimPrefix(machine.Spec.Version, "v")

	switch {
	case !machine.DeletionTimestamp.IsZero():
		return Deleting, oneLine(conditionOf(conditions, clusterv1.MachineDeletingCondition).Message)
	case deadEnd.holds(infrastructure):
		return Failed, say(infrastructure)
	case !ptr.Deref(initialization.BootstrapDataSecretCreated, false):
		return Pending, "waiting for its bootstrap data"
	case !ptr.Deref(initialization.InfrastructureProvisioned, false) && infrastructure.Status != metav1.ConditionTrue:
		return Booting, say(infrastructure)
	case infrastructure.Status == metav1.ConditionFalse:
		return NotReady, say(infrastructure)
	case !machine.Status.NodeRef.IsDefined() || kubelet == "":
		return Joining, "waiting for its node to register"
	case release(kubelet) != asked:
		return WrongKubelet, fmt.Sprintf("it runs kubelet %s, not %s", kubelet, asked)
	}
	for _, name := range []string{clusterv1.MachineNodeReadyCondition, clusterv1.MachineReadyCondition} {
		if condition := conditionOf(conditions, name); condition.Status != metav1.ConditionTrue {
			// The first point is enough: the others tend to repeat it.
			condition.Message, _, _ = strings.Cut(condition.Message, "\n* ")
			return NotReady, say(condition)
		}
	}
	return Ready, ""
}

// release drops a packager's suffix, as in 1.34.3-dirty or 1.34.3+vendor.1.
func release(version string) string {
	if i := strings.IndexAny(version, "-+"); i >= 0 {
		return version[:i]
	}
	return version
}

func conditionOf(conditions []metav1.Condition, name string) metav1.Condition {
	return ptr.Deref(meta.FindStatusCondition(conditions, name), metav1.Condition{})
}

func say(condition metav1.Condition) string {
	return oneLine(cmp.Or(condition.Message, condition.Reason))
}

const maxDetail = 400

// oneLine flattens Cluster API's bulleted messages. Parts of them come from
// the workload cluster, which is not trusted with the reader's terminal.
func oneLine(message string) string {
	var points []string
	for point := range strings.SplitSeq("\n"+message, "\n* ") {
		if words := slices.DeleteFunc(strings.Fields(point), func(word string) bool { return word == "*" }); len(words) > 0 {
			points = append(points, strings.Join(words, " "))
		}
	}
	line := []rune(finding.Printable(strings.Join(points, "; ")))
	if len(line) > maxDetail {
		return string(line[:maxDetail]) + "..."
	}
	return string(line)
}
