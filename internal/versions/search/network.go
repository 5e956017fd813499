package search

import "slices"

// network is a search in progress.
type network struct {
	constraints []*Constraint
	// touching has the constraints of each variable.
	touching [][]*Constraint
	// open has the values that each variable may still take.
	open []Set
	// trail has what open held before each change, so that a guess can be taken back.
	trail []change
	// queue has the variables whose constraints are yet to hear of a change.
	queue  []int
	queued []bool
}

type change struct {
	variable int
	was      Set
}

// solve returns any solution, or nil, and leaves open as it is. It tries every variable's best
// value, and guesses only where that breaks a constraint, so bystanders never multiply the work.
// The look for a broken one starts at from, where the last one was.
func (n *network) solve(from int) []int {
	for i := range n.constraints {
		at := (from + i) % len(n.constraints)
		c := n.constraints[at]
		if !c.brokenBy(n.open[c.Owner].first(), n.open[c.Target].first()) {
			continue
		}
		// The variable with more constraints settles more.
		variable := c.Owner
		if n.settled(variable) || !n.settled(c.Target) && len(n.touching[c.Target]) > len(n.touching[variable]) {
			variable = c.Target
		}
		best := n.open[variable].only(n.open[variable].first())
		if solution := n.solveWith(variable, best, at); solution != nil {
			return solution
		}
		return n.solveWith(variable, n.open[variable].without(best), at)
	}
	solution := make([]int, len(n.open))
	for variable, values := range n.open {
		solution[variable] = values.first()
	}
	return solution
}

func (n *network) settled(variable int) bool {
	values := n.open[variable]
	return values.within(values.only(values.first()))
}

func (n *network) solveWith(variable int, values Set, from int) []int {
	defer n.undo(len(n.trail))
	if !n.narrow(variable, values) || !n.propagate() {
		return nil
	}
	return n.solve(from)
}

// undo goes back to when the trail had that length, which was after a propagation.
func (n *network) undo(length int) {
	for _, c := range slices.Backward(n.trail[length:]) {
		n.open[c.variable], n.queued[c.variable] = c.was, false
	}
	n.trail, n.queue = n.trail[:length], nil
}

// narrow keeps a variable to some values. It fails if none is left.
func (n *network) narrow(variable int, values Set) bool {
	if was := n.open[variable]; !was.within(values) {
		n.trail, n.open[variable] = append(n.trail, change{variable, was}), was.and(values)
		n.enqueue(variable)
	}
	return n.open[variable].first() >= 0
}

func (n *network) enqueue(variable int) {
	if !n.queued[variable] {
		n.queued[variable], n.queue = true, append(n.queue, variable)
	}
}

// propagate drops the values that changes have made impossible. It fails if a variable has none left.
func (n *network) propagate() bool {
	for len(n.queue) > 0 {
		variable := n.queue[0]
		n.queued[variable], n.queue = false, n.queue[1:]
		for _, c := range n.touching[variable] {
			if owner, target := c.supported(n.open[c.Owner], n.open[c.Target]); !n.narrow(c.Owner, owner) || !n.narrow(c.Target, target) {
				return false
			}
		}
	}
	return true
}

// supported returns the values of the two variables that may still go together.
func (c *Constraint) supported(owner, target Set) (Set, Set) {
	// Most variables have few enough values for these to stay on the stack.
	var coveredRoom, reachedRoom [16]uint64
	covered, reached := zeroed(coveredRoom[:], len(owner)), zeroed(reachedRoom[:], len(target))
	for _, clause := range c.Clauses {
		switch {
		case !owner.meets(clause.If):
		case !target.meets(clause.Then):
			owner = owner.without(clause.If)
		default:
			covered.include(clause.If)
			reached.include(clause.Then)
		}
	}
	if owner.within(covered) && !target.within(reached) {
		target = target.and(reached)
	}
	return owner, target
}

func zeroed(room Set, words int) Set {
	if words > len(room) {
		return make(Set, words)
	}
	return room[:words]
}

func (c *Constraint) brokenBy(owner, target int) bool {
	return slices.ContainsFunc(c.Clauses, func(clause Clause) bool { return clause.If.Has(owner) && !clause.Then.Has(target) })
}
