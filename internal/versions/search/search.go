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
	_, _, solution := p.start(slices.Concat(constraints...))
	return solution != nil
}

// Best returns the solution in which each variable in turn has the lowest value it can, or nil.
func (p Problem) Best(constraints []*Constraint) []int {
	n, open, best := p.start(constraints)
	if best == nil {
		return nil
	}
	for variable := range open {
		for open[variable].first() < best[variable] {
			better := n.solveWith(open, variable, open[variable].below(best[variable]))
			if better == nil {
				break
			}
			best = better
		}
		if chosen := open[variable].only(best[variable]); !open[variable].within(chosen) {
			open[variable] = chosen
			n.propagate(open, variable)
		}
	}
	return best
}

// Possible returns the values that a variable has in any solution, lowest first.
func (p Problem) Possible(constraints []*Constraint, variable int) []int {
	n, open, solution := p.start(constraints)
	if solution == nil {
		return nil
	}
	var values []int
	for rest := open[variable]; rest.first() >= 0; {
		one := rest.only(rest.first())
		if n.solveWith(open, variable, one) != nil {
			values = append(values, one.first())
		}
		rest = rest.without(one)
	}
	return values
}

// start returns the values that are left open by the constraints, and any solution.
func (p Problem) start(constraints []*Constraint) (n network, open []Set, solution []int) {
	n = network{constraints: constraints, touching: make([][]*Constraint, len(p))}
	for _, c := range constraints {
		n.touching[c.Owner] = append(n.touching[c.Owner], c)
		if c.Target != c.Owner {
			n.touching[c.Target] = append(n.touching[c.Target], c)
		}
	}
	open = slices.Clone(p)
	all := make([]int, len(p))
	for variable := range all {
		all[variable] = variable
	}
	if !n.propagate(open, all...) {
		return n, nil, nil
	}
	return n, open, n.solve(open)
}
