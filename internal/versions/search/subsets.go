package search

import "slices"

// Keep adds to constraints each of the wishes, in order, that can still hold, and
// returns those. Each wish comes from Restrict, for a variable of its own.
func (p Problem) Keep(constraints, wishes []*Constraint) []*Constraint {
	n, solution := p.start(constraints)
	if solution == nil {
		return nil
	}
	return n.keep(wishes)
}

// keep tries wishes in bulk, since most hold, and leaves the search narrowed to those that it keeps.
func (n *network) keep(wishes []*Constraint) []*Constraint {
	wishes = slices.DeleteFunc(slices.Clone(wishes), func(wish *Constraint) bool { return !n.open[wish.Owner].meets(wish.Clauses[0].Then) })
	before := len(n.trail)
	for _, wish := range wishes {
		n.narrow(wish.Owner, wish.Clauses[0].Then)
	}
	if len(wishes) == 0 || n.propagate() && n.solve(0) != nil {
		return wishes
	}
	if n.undo(before); len(wishes) == 1 {
		return nil
	}
	kept := n.keep(wishes[:len(wishes)/2])
	return slices.Concat(kept, n.keep(wishes[len(wishes)/2:]))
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
