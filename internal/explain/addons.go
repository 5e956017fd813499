package explain

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/names"
	"github.com/slipway-k8s/slipway/internal/spec"
)

// Addon is how far one has come toward what is due.
type Addon struct {
	v1.AddonStatus
	Cure  string
	Since time.Time
	// Vital is set for those without which no node works, and Skewed if one of them is not yet at its version.
	Vital, Skewed bool
}

// Addons judges those that are due, and then those that are on their way out.
func Addons(due []v1.ClusterAddonSpec, stored []v1.ClusterAddon) (addons []Addon) {
	judge := func(spec v1.ClusterAddonSpec, waiting v1.AddonState) {
		addon := Addon{AddonStatus: v1.AddonStatus{Name: spec.Name, State: waiting}}
		addon.Vital = !spec.Remove && !spec.Unmanaged && (spec.CloudCredentials || spec.Stage > v1.StageSecrets && spec.Stage <= v1.StageCloud)
		if i := slices.IndexFunc(stored, func(other v1.ClusterAddon) bool { return other.Spec.Name == spec.Name }); i >= 0 {
			has, status := stored[i].Spec, stored[i].Status
			addon.Version = status.Version
			// One that moves to another namespace shows as its removal does.
			if status.ObservedGeneration == stored[i].Generation && (has.Remove || equality.Semantic.DeepEqual(has, spec)) {
				addon.State, addon.Message, addon.Cure, addon.Since = status.State, status.Message, status.Cure, status.Since.Time
			}
		}
		addon.Skewed = addon.Vital && addon.Version != spec.Version()
		addons = append(addons, addon)
	}
	for _, spec := range due {
		judge(spec, v1.AddonWaiting)
	}
	for _, leaver := range stored {
		if !slices.ContainsFunc(due, func(spec v1.ClusterAddonSpec) bool { return spec.Name == leaver.Spec.Name }) {
			leaver.Spec.Remove = true
			judge(leaver.Spec, v1.AddonRemoving)
		}
	}
	return addons
}

func (a Addon) isSettled() bool { return a.State == v1.AddonReady || a.State == v1.AddonUnmanaged }

// vitalAddon comes before the nodes, which would only say that they are not ready. While
// one is merely on its way, that holds only for as long as no node has become ready.
func (o Observed) vitalAddon() (Verdict, bool) {
	_, anyReady := o.first(Ready)
	_, anyWaits := o.first(Joining, NotReady)
	_, anyFailed := o.first(Failed)
	return o.firstAddon(func(a Addon) bool {
		return a.Vital && !anyFailed && (a.State == v1.AddonFailed && (anyWaits || a.Skewed) || a.State == v1.AddonInstalling && anyWaits && !anyReady)
	})
}

// AddonHoldsStep reports whether the control plane has to wait before its next step. An add-on
// may be one minor behind the API server, so each must have caught up before it moves again.
func (o Observed) AddonHoldsStep(next []v1.RolloutStep) bool {
	return len(next) > 0 && slices.ContainsFunc(o.Addons, func(a Addon) bool { return a.Skewed }) &&
		slices.ContainsFunc(next, func(step v1.RolloutStep) bool { return step.Step == next[0].Step && step.Group == names.ControlPlane })
}

// addonsStep stands for a group in a step that moves no machine. No group can have this name.
const addonsStep = "(add-ons)"

// AwaitAddons puts an empty step before a rollout that would begin with the control plane's
// next minor while an add-on has yet to catch up. Only a later step can be held.
func (o Observed) AwaitAddons(next *v1.ClusterRevisionSpec) {
	steps := next.Steps()
	if len(steps) == 0 || steps[0].Group != names.ControlPlane || !slices.ContainsFunc(o.Addons, func(a Addon) bool { return a.Skewed && a.Version != "" }) {
		return
	}
	target, _ := spec.ParseVersion(next.ImageAt(steps[0]).Spec.Version)
	isBegun := slices.ContainsFunc(o.Machines, func(m Machine) bool {
		has, _ := spec.ParseVersion(m.Version)
		return m.Group == names.ControlPlane && has.Minor >= target.Minor
	})
	// An add-on is not ahead of a hosted control plane that keeps its minor.
	if hosted, ok := spec.ParseVersion(next.HostedVersion); !isBegun && (!ok || hosted.Minor < target.Minor) {
		next.Rollout.Steps = slices.Insert(steps, 0, v1.RolloutStep{Step: steps[0].Step - 1, Group: addonsStep})
	}
}

func (o Observed) addons() (Verdict, bool) { return o.firstAddon(func(Addon) bool { return true }) }

// firstAddon names one that has failed, or else one that is at work, before one that waits for it.
func (o Observed) firstAddon(among func(Addon) bool) (Verdict, bool) {
	pending := slices.DeleteFunc(slices.Clone(o.Addons), func(a Addon) bool { return a.isSettled() || !among(a) })
	if len(pending) == 0 {
		return Verdict{}, false
	}
	urgency := []v1.AddonState{v1.AddonFailed, v1.AddonRemoving, v1.AddonInstalling, v1.AddonWaiting}
	slices.SortStableFunc(pending, func(a, b Addon) int { return slices.Index(urgency, a.State) - slices.Index(urgency, b.State) })
	first, verdict := pending[0], Verdict{Reason: v1.ReasonWaitingForAddons, Message: pending[0].String()}
	for _, other := range pending[1:min(len(pending), 6)] {
		verdict.Evidence = append(verdict.Evidence, other.String())
	}
	if first.State == v1.AddonFailed {
		verdict.State, verdict.Reason, verdict.Cure = Stalled, v1.ReasonAddonFailed, first.Cure
		return verdict, true
	}
	return o.waiting(first.Since, verdict, cmp.Or(first.Cure, "look at it in the cluster, with kubectl describe and kubectl logs")), true
}

// String is a line of a diagnosis.
func (a Addon) String() string {
	doing := map[v1.AddonState]string{v1.AddonFailed: "failed", v1.AddonRemoving: "is being removed", v1.AddonWaiting: "has yet to start"}[a.State]
	line := fmt.Sprintf("add-on %s %s", a.Name, cmp.Or(doing, "is not ready"))
	if a.Message != "" {
		line += ": " + a.Message
	}
	return line
}
