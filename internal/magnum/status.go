package magnum

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/explain"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/magnum/wire"
)

// stallGrace keeps a moment's trouble from failing an operation, on which Terraform would give the cluster up.
const stallGrace = time.Minute

// status is a verb and its outcome, such as CREATE_COMPLETE.
type status string

type verb string

const (
	creating verb = "CREATE"
	updating verb = "UPDATE"
	deleting verb = "DELETE"

	inProgress = "_IN_PROGRESS"
	complete   = "_COMPLETE"
	failed     = "_FAILED"
)

func (v verb) is(outcome string) status { return status(string(v) + outcome) }

func (s status) verb() verb {
	name, _, _ := strings.Cut(string(s), "_")
	return verb(name)
}

func (s status) is(outcome string) bool { return strings.HasSuffix(string(s), outcome) }

// begin is stored with the change itself, so no request after the 202 finds the last operation's COMPLETE.
func (k *cluster) begin(groups ...*group) {
	k.Status, k.Updated, k.Warnings = updating.is(inProgress), wire.Now(), nil
	for _, g := range k.Groups {
		if slices.Contains(groups, g) && g.Status.verb() != deleting {
			g.Status, g.Updated = updating.is(inProgress), k.Updated
		} else if g.Status.is(failed) {
			g.Status = g.Status.verb().is(inProgress)
		}
	}
}

// mayChange refuses a cluster that is being made or deleted. A failed update is mended by another.
func (k *cluster) mayChange() error {
	if now := k.status(); now.verb() != updating && now != creating.is(complete) {
		return wire.Errorf(http.StatusBadRequest, "The cluster is %s, and cannot be changed; wait for CREATE_COMPLETE", now)
	}
	return nil
}

// verdict is the Ready condition, if that is about the present spec.
func (k *cluster) verdict() *metav1.Condition {
	if ready := meta.FindStatusCondition(k.object.Status.Conditions, v1.ConditionReady); ready != nil && ready.ObservedGeneration == k.object.Generation {
		return ready
	}
	return nil
}

func (k *cluster) isReady() bool {
	ready := k.verdict()
	return ready != nil && ready.Status == metav1.ConditionTrue
}

// failsAt returns when the operation counts as failed if nothing changes, or zero for never.
func (k *cluster) failsAt() (at time.Time) {
	// These wait for the operator, and are not the operation's fault.
	waits := []string{v1.ReasonPaused, v1.ReasonAwaitingApproval, string(v1.HoldRestoring), string(v1.HoldRestored), string(v1.HoldLeaving)}
	stalled := meta.FindStatusCondition(k.object.Status.Conditions, v1.ConditionStalled)
	if stalled != nil && k.verdict() != nil && !slices.Contains(waits, stalled.Reason) {
		at = slices.MaxFunc([]time.Time{stalled.LastTransitionTime.Time, k.Updated.Time}, time.Time.Compare).Add(stallGrace)
	}
	if deadline := k.deadline(); !deadline.IsZero() && (at.IsZero() || deadline.Before(at)) {
		return deadline
	}
	return at
}

func (k *cluster) deadline() time.Time {
	if k.Status.verb() != creating || k.Timeout == 0 || k.object.DeletionTimestamp != nil {
		return time.Time{}
	}
	return k.Created.Add(time.Duration(k.Timeout) * time.Minute)
}

// advance ends the operation once the machines match, or once it has failed. The manager
// never gives up, so one that has failed may yet complete. It returns when to look again.
func (k *cluster) advance(now time.Time) (again time.Duration) {
	switch at := k.failsAt(); {
	case k.Status.is(complete):
	case k.isReady():
		if !k.startAutoscaling() {
			k.end(complete, now)
		}
	case at.IsZero() || k.Status.is(failed):
	case now.Before(at):
		return at.Sub(now)
	default:
		k.end(failed, now)
	}
	return 0
}

func (k *cluster) end(outcome string, now time.Time) {
	k.Status, k.Updated = k.Status.verb().is(outcome), wire.Time{Time: now}
	for _, g := range k.Groups {
		if !g.Status.is(complete) {
			g.Status, g.Updated = g.Status.verb().is(outcome), k.Updated
		}
	}
	k.Groups = slices.DeleteFunc(k.Groups, func(g *group) bool { return g.Status == deleting.is(complete) })
}

// startAutoscaling reports whether any group had waited for it.
func (k *cluster) startAutoscaling() (started bool) {
	for _, g := range k.Groups {
		if own := k.specOf(g.Name); g.Autoscale != nil && own != nil {
			own.Replicas, own.Autoscale, started = nil, g.Autoscale, true
		}
		g.Autoscale = nil
	}
	return started
}

func (k *cluster) status() status {
	if k.object.DeletionTimestamp == nil {
		return k.Status
	} else if at := k.failsAt(); !at.IsZero() && time.Now().After(at) {
		return deleting.is(failed)
	}
	return deleting.is(inProgress)
}

func (k *cluster) statusOf(g *group) status {
	if k.object.DeletionTimestamp != nil {
		return k.status()
	}
	return g.Status
}

// reason is the line of "slipway why", or for a cluster at rest the last operation's warnings.
func (k *cluster) reason() wire.Text {
	line := "waiting for the manager"
	if ready := k.verdict(); k.isReady() && k.status().is(complete) {
		line = strings.Join(k.Warnings, "; ")
	} else if ready != nil {
		line = ready.Message
	}
	if deadline := k.deadline(); k.Status.is(failed) && !deadline.IsZero() && !k.Updated.Before(deadline) {
		line = fmt.Sprintf("the create_timeout of %s has passed: %s", finding.Count(k.Timeout, "minute"), line)
	}
	return wire.Text(line)
}

// health is null until the cluster has been whole, or has failed to be.
type health struct {
	Status  wire.Text `json:"health_status"`
	Reasons wire.Map  `json:"health_status_reason"`
}

func (k *cluster) health(machines []explain.Machine) health {
	if k.Status == creating.is(inProgress) {
		return health{}
	}
	ready := meta.FindStatusCondition(k.object.Status.Conditions, v1.ConditionReady)
	if ready == nil || ready.Reason == v1.ReasonUnreachable {
		return *cmp.Or(k.Reported, &health{"UNKNOWN", wire.Map{"api": "nok"}})
	}
	counts := k.object.Status.ControlPlane
	found := health{"HEALTHY", wire.Map{"api": "ok"}}
	if counts.Ready == 0 {
		found.Reasons["api"] = "nok"
	}
	if counts.Ready < max(counts.Current, 1) || slices.ContainsFunc(k.object.Status.NodeGroups, func(g v1.NodeGroupStatus) bool { return g.Ready < g.Current }) {
		found.Status = "UNHEALTHY"
	}
	for _, machine := range machines {
		found.Reasons[machine.Name+".Ready"] = map[bool]string{true: "True", false: "False"}[machine.Phase == explain.Ready]
	}
	return found
}
