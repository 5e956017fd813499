// Package search gives variables values that keep to constraints between pairs of them.
// It knows nothing of versions. Lower values are better, and earlier variables matter more.
package search

import "slices"

// Clause says that if a constraint's owner takes a value in If, its target must take one in Then.
type Clause struct{ If, Then Set }

// Constraint ties two variables. With the same variable twice, it restricts that one.
type Constraint struct {
	Owner, Target int
	Clauses       []Clause
}

// Problem holds all the values of each variable.
type Problem []Set

// NewProblem takes the number of values of each variable.
func NewProblem(sizes []int) Problem {
	p := make(Problem, len(sizes))
	for i, size := range sizes {
		p[i] = Where(size, func(int) bool { return true })
	}
	return p
}

// Restrict returns the constraint that a variable takes one of the values.
func (p Problem) Restrict(variable int, values Set) *Constraint {
	return &Constraint{Owner: variable, Target: variable, Clauses: []Clause{{If: p[variable], Then: values}}}
}

// Solvable reports whether the constraints can all hold.
func (p Problem) Solvable(constraints ...[]*Constraint) bool {
	_, solution := p.start(slices.Concat(constraints...))
	return solution != nil
}

// Best returns the solution in which each variable in turn has the lowest value it can, or nil.
func (p Problem) Best(constraints []*Constraint) []int {
	n, best := p.start(constraints)
	if best == nil {
		return nil
	}
	for variable := range p {
		for better := best; better != nil; better = n.solveWith(variable, n.open[variable].below(best[variable]), 0) {
			best = better
		}
		n.narrow(variable, n.open[variable].only(best[variable]))
		n.propagate()
	}
	return best
}

// Possible returns the values that a variable has in any solution, lowest first.
func (p Problem) Possible(constraints []*Constraint, variable int) []int {
	n, solution := p.start(constraints)
	if solution == nil {
		return nil
	}
	var values []int
	for rest := n.open[variable]; rest.first() >= 0; {
		one := rest.only(rest.first())
		if n.solveWith(variable, one, 0) != nil {
			values = append(values, one.first())
		}
		rest = rest.without(one)
	}
	return values
}

// start returns a search in which the constraints have been heard, and any solution.
func (p Problem) start(constraints []*Constraint) (n *network, solution []int) {
	n = &network{constraints: constraints, touching: make([][]*Constraint, len(p)), open: slices.Clone(p), queued: make([]bool, len(p))}
	for _, c := range constraints {
		n.enqueue(c.Owner)
		n.touching[c.Owner] = append(n.touching[c.Owner], c)
		if c.Target != c.Owner {
			n.touching[c.Target] = append(n.touching[c.Target], c)
		}
	}
	if !n.propagate() {
		return n, nil
	}
	return n, n.solve(0)
}
