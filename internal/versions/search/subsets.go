package search

import "slices"

// Keep adds to constraints that can hold each of the wishes, in order, that still can.
// It returns those that were kept.
func (p Problem) Keep(constraints, wishes []*Constraint) []*Constraint {
	if len(wishes) == 0 || p.Solvable(constraints, wishes) {
		return wishes
	}
	if len(wishes) == 1 {
		return nil
	}
	half := len(wishes) / 2
	kept := p.Keep(constraints, wishes[:half])
	return slices.Concat(kept, p.Keep(slices.Concat(constraints, kept), wishes[half:]))
}

// Conflict returns some of the constraints that cannot all hold, though they can without any
// one of them. Which such set comes out depends on the order, so it gives the shorter of two.
func (p Problem) Conflict(constraints []*Constraint) []*Constraint {
	backwards := slices.Clone(constraints)
	slices.Reverse(backwards)
	first, second := p.conflict(nil, constraints), p.conflict(nil, backwards)
	if len(second) < len(first) {
		return second
	}
	return first
}

// conflict is Junker's QuickXplain: it returns the candidates without which the rest can hold.
func (p Problem) conflict(given, candidates []*Constraint) []*Constraint {
	if !p.Solvable(given) {
		return nil
	}
	if len(candidates) <= 1 {
		return candidates
	}
	early, late := candidates[:len(candidates)/2], candidates[len(candidates)/2:]
	late = p.conflict(slices.Concat(given, early), late)
	return slices.Concat(p.conflict(slices.Concat(given, late), early), late)
}
