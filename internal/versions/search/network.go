package search

import "slices"

// network is a set of constraints, with those that touch each variable.
type network struct {
	constraints []*Constraint
	touching    [][]*Constraint
}

// solve tries every variable's best open value, and branches only where that breaks a
// constraint. So variables that have no part in a conflict never multiply the work.
func (n network) solve(open []Set) []int {
	values := make([]int, len(open))
	for variable := range open {
		values[variable] = open[variable].first()
	}
	i := slices.IndexFunc(n.constraints, func(c *Constraint) bool { return c.brokenBy(values) })
	if i < 0 {
		return values
	}
	// The variable with more constraints settles more.
	variable, other := n.constraints[i].Owner, n.constraints[i].Target
	if settled(open[variable]) || !settled(open[other]) && len(n.touching[other]) > len(n.touching[variable]) {
		variable = other
	}
	best := open[variable].only(values[variable])
	if solution := n.solveWith(open, variable, best); solution != nil {
		return solution
	}
	return n.solveWith(open, variable, open[variable].without(best))
}

func settled(values Set) bool { return values.within(values.only(values.first())) }

func (n network) solveWith(open []Set, variable int, values Set) []int {
	open = slices.Clone(open)
	open[variable] = values
	if !n.propagate(open, variable) {
		return nil
	}
	return n.solve(open)
}

// propagate drops the values that changes have made impossible. It fails if a variable has none left.
func (n network) propagate(open []Set, changed ...int) bool {
	queued := make([]bool, len(open))
	for _, variable := range changed {
		queued[variable] = true
	}
	narrow := func(variable int, values Set) bool {
		if !open[variable].within(values) {
			open[variable] = open[variable].and(values)
			if !queued[variable] {
				queued[variable], changed = true, append(changed, variable)
			}
		}
		return open[variable].first() >= 0
	}
	for len(changed) > 0 {
		variable := changed[0]
		queued[variable], changed = false, changed[1:]
		for _, c := range n.touching[variable] {
			if owner, target := c.supported(open[c.Owner], open[c.Target]); !narrow(c.Owner, owner) || !narrow(c.Target, target) {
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

func (c *Constraint) brokenBy(values []int) bool {
	return slices.ContainsFunc(c.Clauses, func(clause Clause) bool {
		return clause.If.Has(values[c.Owner]) && !clause.Then.Has(values[c.Target])
	})
}
