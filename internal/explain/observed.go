package explain

import (
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/names"
	"github.com/slipway-k8s/slipway/internal/spec"
)

// Observed is what exists of a cluster.
type Observed struct {
	Name string
	// Revision is nil before the cluster has started.
	Revision *v1.ClusterRevisionSpec
	// Cluster is nil before it is made and after it is deleted.
	Cluster *clusterv1.Cluster
	// ControlPlane is nil unless that exists, and is Talos's or Kamaji's.
	ControlPlane *ControlPlane
	Machines     []Machine
	Scaled       spec.Scaled
	Addons       []Addon
	DeadEnd      DeadEnd
	Now          time.Time
}

// Counts compares each group's machines with the revision. It counts the
// machines themselves, since their owners' status may be older than the spec.
func (o Observed) Counts() map[string]v1.MachineCounts {
	counts := map[string]v1.MachineCounts{}
	for group, desired := range o.Scaled.Counts(o.Revision) {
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

// first returns the first machine in any of some phases.
func (o Observed) first(phases ...Phase) (Machine, bool) {
	i := slices.IndexFunc(o.Machines, func(m Machine) bool { return slices.Contains(phases, m.Phase) })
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

// lastProgress is when the cluster was made, a step began, or a machine came or changed.
func (o Observed) lastProgress() (last time.Time) {
	times := []time.Time{o.Cluster.CreationTimestamp.Time}
	if o.Revision.Rollout != nil {
		times = append(times, o.Revision.Rollout.Since.Time)
	}
	for _, machine := range o.Machines {
		times = append(times, machine.Since)
	}
	// These mark the going of a machine, which leaves no other trace.
	for _, name := range []string{clusterv1.ClusterScalingUpCondition, clusterv1.ClusterScalingDownCondition} {
		times = append(times, o.condition(name).LastTransitionTime.Time)
	}
	return slices.MaxFunc(times, time.Time.Compare)
}

// HasQuorum reports whether most control-plane nodes are alive.
func HasQuorum(machines []Machine) bool {
	margin := 0
	for _, m := range machines {
		switch {
		case m.Group != names.ControlPlane || m.Node == "" || m.Phase == Deleting:
		case m.IsDead():
			margin--
		default:
			margin++
		}
	}
	return margin > 0
}
