package explain

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/names"
	"github.com/slipway-k8s/slipway/internal/plan"
)

// State is which of the three conditions holds.
type State int

// The states.
const (
	Reconciling State = iota
	Stalled
	Settled
)

// Verdict is an object's state and the reason for it.
type Verdict struct {
	State           State
	Reason, Message string
}

// Observed is what exists of a cluster.
type Observed struct {
	// Revision is nil before the cluster has started.
	Revision *v1.ClusterRevisionSpec
	// Cluster is nil before it is made and after it is deleted.
	Cluster  *clusterv1.Cluster
	Machines []Machine
	DeadEnd  DeadEnd
}

// Counts compares each group's machines with the revision. It counts the
// machines themselves, since their owners' status may be older than the spec.
func (o Observed) Counts() map[string]v1.MachineCounts {
	counts := map[string]v1.MachineCounts{}
	for group, desired := range plan.Counts(o.Revision) {
		counts[group] = v1.MachineCounts{Desired: desired}
	}
	for _, machine := range o.Machines {
		count := counts[machine.Group]
		count.Current++
		if machine.Phase == Ready {
			count.Ready++
		}
		counts[machine.Group] = count
	}
	return counts
}

// Cluster explains a cluster that has started, naming the first thing in its way.
func Cluster(o Observed) Verdict {
	if reason, message := o.stall(); reason != "" {
		return Verdict{Stalled, reason, message}
	}
	if o.Cluster == nil || !ptr.Deref(o.Cluster.Status.Initialization.InfrastructureProvisioned, false) {
		return Verdict{Reconciling, v1.ReasonProvisioning, "preparing the cluster's network" + o.because(clusterv1.ClusterInfrastructureReadyCondition)}
	}
	// Whatever is said of the nodes is old news then.
	if o.condition(clusterv1.ClusterRemoteConnectionProbeCondition).Status == metav1.ConditionFalse && o.controlPlaneHas(Joining, NotReady, Ready) {
		return Verdict{Reconciling, v1.ReasonUnreachable, "the manager cannot reach the API server at " + o.Cluster.Spec.ControlPlaneEndpoint.String()}
	}
	if machine, ok := o.first(func(p Phase) bool { return p != Ready }); ok {
		return Verdict{Reconciling, v1.ReasonWaitingForNodes, machine.String()}
	}
	counts := o.Counts()
	for _, group := range slices.SortedFunc(maps.Keys(counts), names.CompareGroups) {
		if count := counts[group]; count.Current != count.Desired {
			return Verdict{Reconciling, v1.ReasonWaitingForNodes,
				fmt.Sprintf("%s has %s and needs %d%s", group, finding.Count(count.Current, "machine"), count.Desired, o.scalingBlocked(group))}
		}
	}
	return Verdict{Settled, v1.ReasonReady, finding.Count(len(o.Machines), "node") + " ready"}
}

// stall returns what only a person can mend, if there is anything.
func (o Observed) stall() (reason, message string) {
	if infrastructure := o.condition(clusterv1.ClusterInfrastructureReadyCondition); o.DeadEnd.holds(infrastructure) {
		return v1.ReasonInfrastructureFailed, "the cluster's network failed: " + say(infrastructure)
	}
	if machine, ok := o.first(func(p Phase) bool { return p == Failed }); ok {
		return v1.ReasonMachineFailed, fmt.Sprintf("machine %s failed: %s", machine.Name, machine.Detail)
	}
	if machine, ok := o.first(func(p Phase) bool { return p == WrongKubelet }); ok {
		return v1.ReasonKubeletMismatch, fmt.Sprintf(
			"node %s runs kubelet %s, but its NodeImage %q declares %s; correct the image and make the cluster anew",
			machine.Name, machine.Kubelet, o.Revision.ImageName, o.Revision.Image.Version)
	}
	// A new machine can only join, and there is nothing left to join.
	if o.Cluster != nil && ptr.Deref(o.Cluster.Status.Initialization.ControlPlaneInitialized, false) && !o.controlPlaneHas(Booting, Joining, NotReady, Ready) {
		return v1.ReasonControlPlaneLost, "the last control-plane machine was deleted, and etcd with it; delete the cluster and make it anew"
	}
	return "", ""
}

// Deletion explains what a cluster's deletion waits for.
func Deletion(o Observed) Verdict {
	message := "removing the cluster" + o.because(clusterv1.ClusterDeletingCondition)
	if machine, ok := o.first(func(p Phase) bool { return p == Deleting }); ok {
		message = fmt.Sprintf("%s left; %s", finding.Count(len(o.Machines), "machine"), machine)
	}
	return Verdict{Reconciling, v1.ReasonDeleting, message}
}

func (o Observed) first(matches func(Phase) bool) (Machine, bool) {
	i := slices.IndexFunc(o.Machines, func(m Machine) bool { return matches(m.Phase) })
	if i < 0 {
		return Machine{}, false
	}
	return o.Machines[i], true
}

func (o Observed) controlPlaneHas(phases ...Phase) bool {
	return slices.ContainsFunc(o.Machines, func(m Machine) bool { return m.Group == names.ControlPlane && slices.Contains(phases, m.Phase) })
}

// condition returns one of the Cluster's conditions, or the zero value.
func (o Observed) condition(name string) metav1.Condition {
	if o.Cluster == nil {
		return metav1.Condition{}
	}
	return conditionOf(o.Cluster.Status.Conditions, name)
}

// because returns the message of one of the Cluster's conditions, ready to append.
func (o Observed) because(condition string) string {
	if message := oneLine(o.condition(condition).Message); message != "" {
		return ": " + message
	}
	return ""
}

// scalingBlocked returns what stops a group from scaling, ready to append. The
// Cluster's conditions have one point for each group, most of them routine.
func (o Observed) scalingBlocked(group string) string {
	for _, condition := range []string{clusterv1.ClusterScalingUpCondition, clusterv1.ClusterScalingDownCondition} {
		for point := range strings.SplitSeq(o.condition(condition).Message, "\n* ") {
			if _, cause, blocked := strings.Cut(point, " is blocked because"); blocked && strings.Contains(point, names.Group(o.Cluster.Name, group)) {
				return ": " + oneLine(strings.TrimPrefix(cause, ":"))
			}
		}
	}
	return ""
}
