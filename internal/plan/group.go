package plan

import (
	"cmp"
	"slices"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/explain"
	"github.com/slipway-k8s/slipway/internal/names"
)

// phase orders the moves. Pods get their new nodes before they lose old ones.
type phase int

const (
	idle phase = iota
	// leading moves are hops and the control plane's, one at a time.
	leading
	// growing moves run together.
	growing
	// replacing moves take one group at a time.
	replacing
	// shrinking moves run together.
	shrinking
)

// move is what it takes to bring a group to a target.
type move struct {
	phase  phase
	change v1.MachineChange
	step   v1.RolloutStep
	// rise is the most machines that the group has during the move, less those it began with.
	rise int32
}

// group is a group's machines as the moves so far have left them.
type group struct {
	Judgement
	// machines exist today, oldest first.
	machines []explain.Machine
	// unnamed counts those that earlier moves make.
	unnamed int32
	// image is that of the last move, if there was one.
	image *v1.ChosenImage
}

func (g *group) moveTo(c Change, target v1.RolloutStep) move {
	image := *cmp.Or(target.Image, new(c.Revision.ImageOf(target.Group)))
	before := int32(len(g.machines)) + g.unnamed
	rolled, deleted, kept := g.sortOut(c, image)
	rolledUnnamed := int32(0)
	if g.image != nil && *g.image != image {
		rolledUnnamed, g.unnamed = g.unnamed, 0
	}

	// Cluster API keeps what is up to date, as far as there is room, and makes the rest.
	spare := min(max(int32(len(kept))+g.unnamed-target.Replicas, 0), int32(len(kept)))
	made := max(target.Replicas-int32(len(kept))-g.unnamed, 0)
	going := c.leastWanted(slices.Concat(rolled, deleted))
	replace := min(int32(len(going))+rolledUnnamed, made)
	dropped := min(int32(len(going))+rolledUnnamed-replace, int32(len(going)))
	kept = c.leastWanted(kept)
	removed, replaced := slices.Concat(going[:dropped], kept[:spare]), going[dropped:]
	slices.SortStableFunc(replaced, func(a, b explain.Machine) int {
		return cmp.Or(compareTrueFirst(a.Phase != explain.Ready, b.Phase != explain.Ready), a.Created.Compare(b.Created), cmp.Compare(a.Name, b.Name))
	})

	m := move{step: target, change: v1.MachineChange{
		Cluster: c.Key.Name, Group: target.Group, Add: made - replace, Replace: replace, Remove: int32(len(removed)),
		Replaced: namesOf(replaced), Removed: namesOf(removed),
	}}
	if made > 0 {
		m.change.Version, m.change.Image = image.Spec.Version, image.Name
	}
	m.step.Remove = m.change.Removed
	for _, machine := range replaced {
		// A rollout does not get past a broken machine by itself.
		if c.isRequested(machine) && (machine.Phase != explain.Ready || slices.Contains(deleted, machine)) {
			m.step.Delete = append(m.step.Delete, machine.Name)
		}
	}
	rolls := len(rolled) > 0 || rolledUnnamed > 0
	m.rise = max(target.Replicas-before, 0)
	if rolls {
		m.rise = min(made, max(target.Replicas+g.Surge-before, 0))
	}
	m.phase = c.phaseOf(m)
	m.change.Causes = c.causes(m.change, g.image, image, rolls, len(m.step.Delete) > 0)
	g.machines, g.unnamed, g.image = kept[spare:], g.unnamed+made, &image
	return m
}

// sortOut parts the machines into those that a rollout replaces, those that are
// replaced on request, and the rest.
func (g *group) sortOut(c Change, image v1.ChosenImage) (rolled, deleted, kept []explain.Machine) {
	for _, machine := range g.machines {
		switch {
		case g.image == nil && slices.Contains(g.Outdated, machine.Name), g.image != nil && *g.image != image:
			rolled = append(rolled, machine)
		case c.isRequested(machine):
			deleted = append(deleted, machine)
		default:
			kept = append(kept, machine)
		}
	}
	return rolled, deleted, kept
}

func (c Change) isRequested(machine explain.Machine) bool {
	return slices.Contains(c.Replace, machine.Name) ||
		slices.ContainsFunc(c.Running.Steps(), func(step v1.RolloutStep) bool { return slices.Contains(step.Delete, machine.Name) })
}

func (c Change) phaseOf(m move) phase {
	changes := m.change.Add+m.change.Replace+m.change.Remove > 0 || c.isAwaited(m.step.Group)
	switch {
	// Even with its machines in place, a hop has to be passed in order.
	case m.step.Image != nil, changes && m.step.Group == names.ControlPlane:
		return leading
	case !changes:
		return idle
	case m.change.Replace > 0:
		return replacing
	case m.change.Remove > 0:
		return shrinking
	}
	return growing
}

// isAwaited reports whether later steps of the running rollout wait for this
// group's machines to come or go. A further edit must not let them go ahead.
func (c Change) isAwaited(name string) bool {
	steps := c.Running.Steps()
	return slices.ContainsFunc(steps, func(step v1.RolloutStep) bool {
		return step.Group == name && step.Step == steps[0].Step && step.Step < steps[len(steps)-1].Step
	}) && slices.ContainsFunc(c.Machines, func(machine explain.Machine) bool { return machine.Group == name && machine.Phase != explain.Ready })
}

// leastWanted orders machines as they are given up: those asked for, those
// already chosen, broken ones, and then the oldest.
func (c Change) leastWanted(machines []explain.Machine) []explain.Machine {
	chosen := func(name string) bool {
		return slices.ContainsFunc(c.Running.Steps(), func(step v1.RolloutStep) bool { return slices.Contains(step.Remove, name) })
	}
	return slices.SortedStableFunc(slices.Values(machines), func(a, b explain.Machine) int {
		return cmp.Or(
			compareTrueFirst(slices.Contains(c.RemoveFirst, a.Name), slices.Contains(c.RemoveFirst, b.Name)),
			compareTrueFirst(chosen(a.Name), chosen(b.Name)),
			compareTrueFirst(a.Phase != explain.Ready, b.Phase != explain.Ready),
			a.Created.Compare(b.Created), cmp.Compare(a.Name, b.Name),
		)
	})
}

func compareTrueFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	}
	return 1
}

func namesOf(machines []explain.Machine) (all []string) {
	for _, machine := range machines {
		all = append(all, machine.Name)
	}
	return all
}
