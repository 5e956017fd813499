// Package plan works out what a change does to a cluster's machines, and in
// which order. It is pure: which machines are out of date is for Cluster API's
// own logic to say, and comes in as a fact.
package plan

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"maps"
	"slices"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/explain"
	"github.com/slipway-k8s/slipway/internal/names"
	"github.com/slipway-k8s/slipway/internal/render"
	"github.com/slipway-k8s/slipway/internal/spec"
)

// Hop is an image at which a group stops on its way to a revision.
type Hop struct {
	Group string
	Image v1.ChosenImage
}

// Change is a cluster's move to the revision of its Renderer.
type Change struct {
	render.Renderer
	// Running is nil for a new cluster.
	Running  *v1.ClusterRevisionSpec
	Hops     []Hop
	Machines []explain.Machine
	// RemoveFirst names the machines to lose first, and Replace those to replace in any case.
	RemoveFirst, Replace []string
	Addons               []v1.AddonChange
}

// Judgement is what Cluster API makes of a group's first target.
type Judgement struct {
	// Outdated names the machines that it would replace.
	Outdated []string
	// Surge is how many machines it would make ahead of deleting one.
	Surge int32
}

// Plan is what a change does.
type Plan struct {
	v1.PlanSummary
	Changes []v1.MachineChange
	// Steps is the same as the controller follows it. A new cluster has none.
	Steps []v1.RolloutStep
}

// Disrupts reports whether the plan replaces or removes a machine.
func (p Plan) Disrupts() bool {
	return slices.ContainsFunc(p.Changes, func(change v1.MachineChange) bool { return change.Replace+change.Remove > 0 })
}

// Targets lists each state that a group is brought to: the hops, and then every
// group of the revision. They are not yet numbered.
func (c Change) Targets() []v1.RolloutStep {
	var targets []v1.RolloutStep
	now, next := c.Scaled.Counts(c.Running), c.Scaled.Counts(c.Revision)
	for _, hop := range c.Hops {
		if spec.Bounds(c.Revision, hop.Group) != nil {
			// Its bounds hold from its first step on.
			now[hop.Group] = next[hop.Group]
		}
		// A machine added now would only be replaced again.
		targets = append(targets, v1.RolloutStep{Group: hop.Group, Replicas: min(now[hop.Group], next[hop.Group]), Image: &hop.Image})
	}
	for _, group := range spec.Parts(&c.Revision.Cluster) {
		targets = append(targets, v1.RolloutStep{Group: group, Replicas: next[group]})
	}
	return targets
}

// Make works out the plan, given a judgement for each group that has machines.
func Make(c Change, judgements map[string]Judgement) Plan {
	groups := c.groups(judgements)
	targets := c.Targets()
	for _, name := range slices.Sorted(maps.Keys(groups)) {
		if _, stays := spec.Counts(c.Revision)[name]; !stays && name != names.ControlPlane {
			targets = append(targets, v1.RolloutStep{Group: name})
		}
	}
	var moves []move
	for _, target := range targets {
		if target.Group == names.ControlPlane && spec.IsHosted(&c.Revision.Cluster) {
			moves = append(moves, groups[target.Group].movePods(c, target)...)
			continue
		}
		if g := groups[target.Group]; c.isLeftToAutoscaler(target, g) {
			target.Replicas = int32(len(g.machines))
		}
		if m := groups[target.Group].moveTo(c, target); m.phase != idle {
			moves = append(moves, m)
		}
	}
	// Hops and the control plane are first already, and groups are in order of name.
	slices.SortStableFunc(moves, func(a, b move) int { return int(a.phase - b.phase) })

	p := c.number(moves)
	p.Cluster, p.PeakAddresses, p.Addons = c.Key.Name, p.PeakMachines+1, c.Addons
	for _, patch := range c.Revision.Cluster.Patches {
		p.Patches = append(p.Patches, spec.DescribePatch(patch))
	}
	// An edit cannot excuse itself by also changing the rule.
	p.NeedsApproval = (p.Disrupts() || uninstalls(p.Addons) > 0) && (c.Revision.Cluster.Approval == v1.ApprovalManual || c.Running.Cluster.Approval == v1.ApprovalManual)
	p.ID = c.identify(p.Changes)
	return p
}

// isLeftToAutoscaler reports whether any gap between a group's count and its machines is the autoscaler's work,
// and not this change's. A plan must not claim that work, nor choose other machines to remove than those it drained.
func (c Change) isLeftToAutoscaler(target v1.RolloutStep, g *group) bool {
	_, exists := c.Scaled[target.Group]
	return exists && spec.Bounds(c.Revision, target.Group) != nil && !c.Scaled.IsOutOfBounds(c.Revision, target.Group) &&
		target.Image == nil && g.image == nil && len(g.Outdated) == 0
}

// number puts the moves into steps, and follows the count of machines through them.
func (c Change) number(moves []move) (p Plan) {
	total := int32(len(c.Machines))
	var step, rise, net int32
	p.PeakMachines = total
	for i, m := range moves {
		if i == 0 || m.phase != moves[i-1].phase || m.phase == leading || m.phase == replacing {
			step, total, rise, net = step+1, total+net, 0, 0
		}
		rise, net = rise+m.rise, net+m.change.Add-m.change.Remove
		p.PeakMachines = max(p.PeakMachines, total+rise)
		m.change.Step, m.step.Step = step, step
		if m.change.Add+m.change.Replace+m.change.Remove+m.change.Pods > 0 {
			p.Changes = append(p.Changes, m.change)
		}
		if c.Running != nil {
			p.Steps = append(p.Steps, m.step)
		}
	}
	return p
}

// identify covers all that an approver agrees to: the revision, and the machines by name.
func (c Change) identify(changes []v1.MachineChange) string {
	revision := *c.Revision
	revision.Rollout, revision.Failures = nil, nil
	// An image with a source is fixed by its checksum, and has no location until it is imported. An approval must outlast that.
	revision.ImageLocations = slices.DeleteFunc(append([]v1.ImageLocation(nil), revision.ImageLocations...), func(at v1.ImageLocation) bool {
		isImported := func(image v1.ChosenImage) bool { return image.Spec.Ref == at.Ref && image.Spec.Source.SHA256 != "" }
		return isImported(revision.ImageOf(at.Group)) || slices.ContainsFunc(c.Hops, func(hop Hop) bool { return isImported(hop.Image) })
	})
	// These types always encode.
	data, _ := json.Marshal([]any{revision, changes})
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:6])
}

func (c Change) groups(judgements map[string]Judgement) map[string]*group {
	groups := map[string]*group{names.ControlPlane: {}}
	for name := range spec.Counts(c.Revision) {
		groups[name] = &group{}
	}
	for _, machine := range c.Machines {
		// A machine of no group is not Slipway's, and one that is being deleted is past planning.
		if machine.Group == "" || machine.Phase == explain.Deleting {
			continue
		}
		if groups[machine.Group] == nil {
			groups[machine.Group] = &group{}
		}
		groups[machine.Group].machines = append(groups[machine.Group].machines, machine)
	}
	for name, g := range groups {
		g.Judgement = judgements[name]
	}
	return groups
}
