// Package explain says in one line what state a machine or cluster is in, from
// Cluster API's objects. It is pure.
package explain

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	controlplanev1 "sigs.k8s.io/cluster-api/api/controlplane/kubeadm/v1beta2"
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
	// Version is the version that the machine was made for.
	Version string `json:"version,omitempty"`

	// Zone is the failure domain that it was made in, and Node its node's name.
	Zone, Node string `json:"-"`
	// Infrastructure is the name of its provider's object.
	Infrastructure string `json:"-"`
	// Created is when it was made, and Since when it entered its phase.
	Created, Since time.Time `json:"-"`
	// Silent is true while its kubelet does not report.
	Silent bool `json:"-"`
	// Superseded is true when Cluster API has said that its owner's spec has moved on.
	Superseded bool `json:"-"`
	// Condemned is when it failed its health check, if it has.
	Condemned time.Time `json:"-"`
	// CertificatesExpire is known only of a control-plane machine.
	CertificatesExpire time.Time `json:"-"`
	// Obstacle is what keeps its deletion, or its healing, from going on.
	Obstacle string `json:"-"`
}

// IsDead reports whether the site or the node's silence says that the machine has stopped.
func (m Machine) IsDead() bool { return m.Phase == Failed || m.Phase == NotReady && m.Silent }

// String puts the machine's state on one line.
func (m Machine) String() string {
	if m.Detail == "" {
		return fmt.Sprintf("%s is %s", m.Name, m.Phase)
	}
	return fmt.Sprintf("%s is %s: %s", m.Name, m.Phase, m.Detail)
}

// DeadEnd reports whether a provider's reason and message mean that a person has to act.
type DeadEnd func(reason, message string) bool

func (d DeadEnd) holds(condition metav1.Condition) bool {
	return condition.Status == metav1.ConditionFalse && d(condition.Reason, condition.Message)
}

// Machines explains a cluster's machines: control plane first, then oldest first.
func Machines(objects []clusterv1.Machine, deadEnd DeadEnd) []Machine {
	machines := make([]Machine, 0, len(objects))
	for _, object := range slices.SortedFunc(slices.Values(objects), compareMachines) {
		machine := Machine{
			Name: object.Name, Group: GroupOf(&object), Version: strings.TrimPrefix(object.Spec.Version, "v"),
			Created: object.CreationTimestamp.Time, Zone: object.Spec.FailureDomain, Node: object.Status.NodeRef.Name,
			Infrastructure:     object.Spec.InfrastructureRef.Name,
			CertificatesExpire: object.Status.CertificatesExpiryDate.Time,
			Superseded:         conditionOf(object.Status.Conditions, clusterv1.MachineUpToDateCondition).Reason == clusterv1.MachineNotUpToDateReason,
		}
		if health := conditionOf(object.Status.Conditions, clusterv1.MachineHealthCheckSucceededCondition); health.Status == metav1.ConditionFalse {
			machine.Condemned = health.LastTransitionTime.Time
		}
		if info := object.Status.NodeInfo; info != nil {
			machine.Kubelet = oneLine(strings.TrimPrefix(info.KubeletVersion, "v"))
		}
		for _, address := range object.Status.Addresses {
			if address.Type == clusterv1.MachineInternalIP {
				machine.Address = cmp.Or(machine.Address, address.Address)
			}
		}
		machine.Phase, machine.Detail = phaseOf(&object, machine.Kubelet, deadEnd)
		node := conditionOf(object.Status.Conditions, clusterv1.MachineNodeReadyCondition)
		machine.Silent = node.Reason == clusterv1.MachineNodeReadyUnknownReason || node.Reason == clusterv1.MachineNodeDeletedReason
		machine.Since, machine.Obstacle = since(&object), obstacle(&object)
		machines = append(machines, machine)
	}
	return machines
}

func compareMachines(a, b clusterv1.Machine) int {
	return cmp.Or(names.CompareGroups(GroupOf(&a), GroupOf(&b)), a.CreationTimestamp.Compare(b.CreationTimestamp.Time), cmp.Compare(a.Name, b.Name))
}

// GroupOf returns the name of a machine's node group, or that of the control plane.
func GroupOf(machine *clusterv1.Machine) string {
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
	case HasWrongKubelet(machine):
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

func since(machine *clusterv1.Machine) time.Time {
	switch ready := conditionOf(machine.Status.Conditions, clusterv1.MachineReadyCondition); {
	case !machine.DeletionTimestamp.IsZero():
		return machine.DeletionTimestamp.Time
	case machine.Status.NodeRef.IsDefined() && !ready.LastTransitionTime.IsZero():
		return ready.LastTransitionTime.Time
	}
	return machine.CreationTimestamp.Time
}

// budgetRefusal matches the API server's answer to an eviction, as Cluster API passes it on.
var budgetRefusal = regexp.MustCompile(`Pods? ([^\n]+?): (?i:cannot evict pod as it would violate)[^\n]*?The disruption budget (\S+)`)

func obstacle(machine *clusterv1.Machine) string {
	conditions := machine.Status.Conditions
	if !machine.DeletionTimestamp.IsZero() {
		if found := budgetRefusal.FindStringSubmatch(conditionOf(conditions, clusterv1.MachineDeletingCondition).Message); found != nil {
			return oneLine(fmt.Sprintf("disruption budget %s allows no eviction of pod %s", found[2], found[1]))
		}
		return ""
	}
	// A worker has the same reason while a rollout is about to replace it.
	remediation := conditionOf(conditions, clusterv1.MachineOwnerRemediatedCondition)
	if GroupOf(machine) == names.ControlPlane && remediation.Reason == controlplanev1.KubeadmControlPlaneMachineCannotBeRemediatedReason {
		return say(remediation)
	}
	return ""
}

// HasWrongKubelet reports whether a machine's node runs another version than it was made for.
func HasWrongKubelet(machine *clusterv1.Machine) bool {
	info := machine.Status.NodeInfo
	return info != nil && info.KubeletVersion != "" && release(strings.TrimPrefix(info.KubeletVersion, "v")) != strings.TrimPrefix(machine.Spec.Version, "v")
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
	line := []rune(finding.Printable(strings.ReplaceAll(strings.Join(points, "; "), ":; ", ": ")))
	if len(line) > maxDetail {
		return string(line[:maxDetail]) + "..."
	}
	return string(line)
}
