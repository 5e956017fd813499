package explain

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/names"
	"github.com/slipway-k8s/slipway/internal/spec"
)

const (
	// slowBoot is how long a machine may take before its boot is given as a cause.
	slowBoot = 5 * time.Minute
	// readLogAfter spares the site a request for every machine that boots at once.
	readLogAfter = 20 * time.Second
)

// IsStillborn reports whether a machine has failed to become a node, or is long overdue.
func (o Observed) IsStillborn(m Machine) bool {
	return m.Node == "" && (m.Phase == Failed || !m.Condemned.IsZero() || !m.Created.IsZero() && !o.Now.Before(o.overdue(m)))
}

func (o Observed) overdue(m Machine) time.Time {
	return m.Created.Add(min(slowBoot, spec.HealingOf(o.Revision).ProgressDeadline))
}

// machineTrouble explains the machine that matters most: one that needs a person,
// then one that has gone wrong, then one that is merely on its way.
func (o Observed) machineTrouble() (Verdict, bool) {
	var verdicts []Verdict
	for _, machine := range o.Machines {
		if machine.Phase != Ready {
			verdicts = append(verdicts, o.machine(machine))
		}
	}
	if verdicts == nil {
		return Verdict{}, false
	}
	rank := func(v Verdict) int {
		switch routine := v.Reason == v1.ReasonWaitingForNodes || v.Reason == v1.ReasonDeadlineExceeded; {
		case v.State == Stalled && !routine:
			return 0
		case v.State == Stalled:
			return 1
		case !routine:
			return 2
		}
		return 3
	}
	worst := slices.MinFunc(verdicts, func(a, b Verdict) int { return cmp.Compare(rank(a), rank(b)) })
	for _, other := range verdicts {
		if other.Deadline.After(o.Now) && (worst.Deadline.IsZero() || other.Deadline.Before(worst.Deadline)) {
			worst.Deadline = other.Deadline
		}
	}
	return worst, true
}

func (o Observed) machine(m Machine) Verdict {
	switch {
	case m.Phase == Deleting && m.Obstacle != "":
		return o.blockedDrain(m)
	case m.Phase == Failed && m.Node == "":
		return o.withHealing(m, Verdict{
			State: Stalled, Reason: v1.ReasonMachineFailed, Message: fmt.Sprintf("machine %s failed: %s", m.Name, m.Detail), Suspect: m.Name,
			Cure: "mend that, and run: " + o.replaceCommand(m),
		})
	case m.IsDead():
		return o.deadNode(m)
	case m.Phase == Booting, m.Phase == Joining:
		return o.notBooted(m)
	}
	verdict := o.waiting(m.Since, Verdict{Reason: v1.ReasonWaitingForNodes, Message: m.String()}, cmp.Or(map[Phase]string{
		NotReady: "look at the node with kubectl, or run: " + o.replaceCommand(m),
		Deleting: "free what it waits for, or set healing.drainTimeout and healing.volumeDetachTimeout",
	}[m.Phase], managerLogCure))
	if m.Phase == NotReady {
		return o.withHealing(m, verdict)
	}
	return verdict
}

func (o Observed) blockedDrain(m Machine) Verdict {
	const cure = "give the pod another replica or relax the budget, or set healing.drainTimeout to delete it regardless"
	// A budget refuses for a moment in most drains, until a moved pod is ready.
	verdict := Verdict{
		Reason: v1.ReasonDrainBlocked, Cure: cure, Evidence: []string{m.Detail},
		Message: fmt.Sprintf("the drain of %s, begun at %s, is blocked: %s", m.Name, stamp(m.Since), m.Obstacle),
	}
	if limit := spec.HealingOf(o.Revision).DrainTimeout; limit > 0 {
		verdict.Cure = fmt.Sprintf("the machine is deleted regardless after %s", limit)
		return o.waiting(m.Since.Add(limit), verdict, "give the pod another replica or relax the budget")
	}
	return o.waiting(m.Since, verdict, cure)
}

func (o Observed) notBooted(m Machine) Verdict {
	if !o.IsStillborn(m) {
		verdict := Verdict{Reason: v1.ReasonWaitingForNodes, Message: m.String(), Deadline: o.overdue(m)}
		if read := m.Created.Add(readLogAfter); !o.Now.Before(read) {
			verdict.Suspect = m.Name
		} else if read.Before(verdict.Deadline) {
			verdict.Deadline = read
		}
		return verdict
	}
	what := "has not booted"
	if m.Phase == Joining {
		what = "has booted, but its node has not registered"
	}
	cure := fmt.Sprintf("check its boot log and NodeImage %q, and then run: %s", o.imageOf(m).Name, o.replaceCommand(m))
	return o.withHealing(m, o.waiting(m.Created, Verdict{
		Reason: v1.ReasonNotBooted, Message: fmt.Sprintf("machine %s, made at %s, %s", m.Name, stamp(m.Created), what),
		Evidence: []string{m.String()}, Suspect: m.Name, Cure: cure,
	}, cure))
}

func (o Observed) deadNode(m Machine) Verdict {
	healing := spec.HealingOf(o.Revision)
	verdict := Verdict{Reason: v1.ReasonNodeDown, Message: fmt.Sprintf("node %s is down: %s", m.Name, m.Detail), Evidence: []string{"it has not been ready since " + stamp(m.Since)}}
	if m.Phase == Failed {
		verdict.Reason, verdict.Message = v1.ReasonMachineFailed, fmt.Sprintf("machine %s failed: %s", m.Name, m.Detail)
	}
	switch {
	case m.Group == names.ControlPlane && !HasQuorum(o.Machines):
		verdict.State, verdict.Cure = Stalled, "bring it back: without most of its members, etcd can take no new one"
	case !healing.Enabled:
		verdict.State, verdict.Cure = Stalled, "healing is off, so bring it back or run: "+o.replaceCommand(m)
	case m.Obstacle != "":
		verdict.State, verdict.Cure = Stalled, "it cannot be healed: "+m.Obstacle
	default:
		verdict.Cure = fmt.Sprintf("it is replaced once Kubernetes has had it as not ready for %s", healing.UnhealthyAfter)
		return o.withHealing(m, o.waiting(m.Since.Add(healing.UnhealthyAfter), verdict, "healing has not replaced it, so run: "+o.replaceCommand(m)))
	}
	return verdict
}

// healingDue is when a machine fails its health check, or zero if that is not in
// sight. Once a health check has stopped healing, it no longer keeps that time itself.
func (o Observed) healingDue(m Machine) time.Time {
	switch healing := spec.HealingOf(o.Revision); {
	case !m.Condemned.IsZero():
		return m.Condemned
	case m.Node != "" && m.IsDead():
		return m.Since.Add(healing.UnhealthyAfter)
	case m.Node == "" && m.Phase != Deleting:
		return m.Created.Add(healing.StartupTimeout)
	}
	return time.Time{}
}

// withHealing says so where healing has stopped, and would not replace a machine that is due.
func (o Observed) withHealing(m Machine, v Verdict) Verdict {
	isDue := func(m Machine) bool { return !o.healingDue(m).IsZero() && !o.Now.Before(o.healingDue(m)) }
	condemned := 0
	for _, other := range o.Machines {
		switch due := o.healingDue(other); {
		case other.Group != m.Group || due.IsZero():
		case isDue(other):
			condemned++
		case v.Deadline.IsZero() || due.Before(v.Deadline):
			v.Deadline = due
		}
	}
	switch count := o.Counts()[m.Group]; {
	case !isDue(m) || !spec.HealingOf(o.Revision).Enabled:
		return v
	case o.Revision.Failures[m.Group].Count >= spec.MaxFailures:
		v.Message = fmt.Sprintf("healing of %s has stopped, since %s in a row failed; now %s", m.Group, finding.Count(o.Revision.Failures[m.Group].Count, "machine"), v.Message)
		v.Cure = "mend the cause, and then run: " + o.replaceCommand(m)
	case int32(condemned) > spec.MaxUnhealthy(count.Desired):
		v.Message = fmt.Sprintf("healing of %s has stopped, since %d of its %d machines are unhealthy, which is over %d%%; %s", m.Group, condemned, count.Current, spec.MaxUnhealthyPercent, v.Message)
		v.Cure = "look for a cause that they share, such as the network or storage, or run: slipway replace " + o.Name + " --group " + m.Group
	default:
		return v
	}
	v.State, v.Reason = Stalled, v1.ReasonHealingStopped
	return v
}

func (o Observed) replaceCommand(m Machine) string {
	return fmt.Sprintf("slipway replace %s --node %s", o.Name, m.Name)
}
