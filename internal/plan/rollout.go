package plan

import (
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/explain"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/names"
	"github.com/slipway-k8s/slipway/internal/spec"
)

// Begin returns the revision to record: the next one, with the plan's steps.
func (p Plan) Begin(running, next *v1.ClusterRevisionSpec, now time.Time) *v1.ClusterRevisionSpec {
	begun := next.DeepCopy()
	begun.Rollout = nil
	if len(p.Steps) == 0 {
		return begun
	}
	var images []string
	if running.Rollout != nil {
		images = slices.Clone(running.Rollout.Images)
	}
	for _, group := range spec.Groups(&running.Cluster) {
		images = append(images, running.ImageOf(group).Name)
	}
	for _, change := range p.Changes {
		images = append(images, change.Image)
		if change.Replace > 0 {
			// Someone has acted, so healing gets a fresh start.
			delete(begun.Failures, change.Group)
		}
	}
	slices.Sort(images)
	images = slices.DeleteFunc(slices.Compact(images), func(name string) bool { return name == "" })
	begun.Rollout = &v1.Rollout{Steps: p.Steps, Since: metav1.NewTime(now), Images: images}
	return begun
}

// Current splits a revision's steps into those that are under way and those that wait.
func Current(revision *v1.ClusterRevisionSpec) (current, later []v1.RolloutStep) {
	steps := revision.Steps()
	if i := slices.IndexFunc(steps, func(step v1.RolloutStep) bool { return step.Step != steps[0].Step }); i >= 0 {
		return steps[:i], steps[i:]
	}
	return steps, nil
}

// Total sums up changes, as in "add 1 machine, replace 3 machines".
func Total(changes []v1.MachineChange, addons ...v1.AddonChange) string {
	var add, replace, remove, pods int32
	for _, change := range changes {
		add, replace, remove = add+change.Add, replace+change.Replace, remove+change.Remove
		pods += change.Pods
	}
	var parts []string
	if pods > 0 {
		parts = append(parts, "roll out "+finding.Count(pods, "control-plane pod"))
	}
	for i, count := range []int32{add, replace, remove} {
		if count > 0 {
			parts = append(parts, []string{"add ", "replace ", "remove "}[i]+finding.Count(count, "machine"))
		}
	}
	if count := uninstalls(addons); count > 0 {
		parts = append(parts, "uninstall "+finding.Count(count, "add-on"))
	}
	return strings.Join(parts, ", ")
}

func uninstalls(addons []v1.AddonChange) (count int) {
	for _, change := range addons {
		if change.Action == v1.ActionRemove {
			count++
		}
	}
	return count
}

// NextToDelete picks the doomed machine of a group that can go now, if any. A
// broken one goes at once, unless etcd needs it; a healthy one when all is well.
func NextToDelete(step v1.RolloutStep, members []explain.Machine, doomed []string) (explain.Machine, bool) {
	var ready, nodes int
	for _, m := range members {
		if m.Phase == explain.Ready {
			ready++
		}
		if m.Node != "" {
			nodes++
		}
	}
	for _, m := range members {
		inEtcd := m.Group == names.ControlPlane && m.Node != ""
		switch {
		case !slices.Contains(doomed, m.Name), inEtcd && nodes == 1:
		case m.Phase == explain.Ready && ready == len(members) && ready >= int(step.Replicas):
			return m, true
		// Most members must be there to agree to its removal, and most of the rest healthy.
		case m.Phase != explain.Ready && (!inEtcd || explain.HasQuorum(members) && 2*ready > nodes-1):
			return m, true
		}
	}
	return explain.Machine{}, false
}
