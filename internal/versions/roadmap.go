package versions

import (
	"fmt"
	"maps"
	"slices"
)

// roadmap has a lane for each component. A position is an index into each lane's stops.
type roadmap struct {
	*Catalogue
	policy Policy
	lanes  []lane
}

type lane struct {
	name string
	// stops run from the start to the goal. The first is the zero Version for what is not installed yet.
	stops []stop
}

type stop struct {
	Version
	// next are the stops that one upgrade reaches and that lead to the goal, furthest first.
	next []int
	// remaining is the fewest upgrades to the goal, if this lane were alone.
	remaining int
	gates     []gate
}

// gate is a limit, worked out for each stop of its target's lane.
type gate struct {
	limit
	// lane is -1 for a target that is needed on the way, but not at the goal.
	lane int
	open []bool
}

func (c *Catalogue) newRoadmap(start, goal state, policy Policy) (*roadmap, error) {
	m := &roadmap{Catalogue: c, policy: policy}
	var reasons []string
	for _, name := range c.inOrder(installOrder, maps.Keys(goal)) {
		l := lane{name: name, stops: c.stops(name, start[name], goal[name])}
		reasons = append(reasons, l.link(c.components[name])...)
		m.lanes = append(m.lanes, l)
	}
	if len(reasons) > 0 {
		return nil, &Blocked{Reasons: reasons}
	}
	for _, l := range m.lanes {
		for i := range l.stops {
			if s := &l.stops[i]; s.text != "" {
				s.gates = m.gates(c.limitsOf(l.name, s.Version))
			}
		}
	}
	return m, nil
}

// stops returns both ends, and between them the newest patch of each minor.
func (c *Catalogue) stops(name string, from, to Version) []stop {
	stops := []stop{{Version: to}}
	if from.text == to.text {
		return stops
	}
	for _, v := range c.offered(name, Version{}) {
		if last := stops[len(stops)-1]; v.order(last.Version) < 0 && !v.sameMinor(last.Version) && v.order(from) > 0 {
			stops = append(stops, stop{Version: v})
		}
	}
	stops = append(stops, stop{Version: from})
	slices.Reverse(stops)
	return stops
}

// link finds the upgrades between stops. It says why, if none lead from the start to the goal.
func (l lane) link(c Component) []string {
	last := len(l.stops) - 1
	reaches := func(i, j int) bool {
		return l.stops[i].text == "" || len(c.barriers(l.stops[i].Version, l.stops[j].Version)) == 0
	}
	for i := last - 1; i >= 0; i-- {
		s := &l.stops[i]
		for j := last; j > i; j-- {
			if next := l.stops[j]; (j == last || len(next.next) > 0) && reaches(i, j) {
				if s.next = append(s.next, j); s.remaining == 0 || next.remaining+1 < s.remaining {
					s.remaining = next.remaining + 1
				}
			}
		}
	}
	if last == 0 || len(l.stops[0].next) > 0 {
		return nil
	}
	reached := []int{0}
	for j := 1; j < last; j++ {
		if slices.ContainsFunc(reached, func(i int) bool { return reaches(i, j) }) {
			reached = append(reached, j)
		}
	}
	furthest := reached[len(reached)-1]
	from, to := l.stops[furthest].Version, l.stops[furthest+1].Version
	var reasons []string
	for _, b := range c.barriers(from, to) {
		reasons = append(reasons, b.problem)
	}
	if from.order(to) < 0 {
		reasons = append(reasons, fmt.Sprintf("the catalogue lists no release of %s that bridges the two", l.name))
	}
	return reasons
}

func (m *roadmap) gates(limits []limit) []gate {
	var gates []gate
	for _, l := range limits {
		g := gate{limit: l, lane: slices.IndexFunc(m.lanes, func(other lane) bool { return other.name == l.target })}
		if !l.binds(m.policy) || g.lane < 0 && !l.needsTarget() {
			continue
		}
		if g.lane >= 0 {
			for _, s := range m.lanes[g.lane].stops {
				g.open = append(g.open, s.text == "" && !l.needsTarget() || s.text != "" && m.test(l)(s.Version))
			}
		}
		gates = append(gates, g)
	}
	return gates
}

// closedGate returns the first limit that a position breaks, and the lane that it comes from.
func (m *roadmap) closedGate(at []int) (owner int, closed *gate) {
	for i, l := range m.lanes {
		gates := l.stops[at[i]].gates
		for j := range gates {
			if g := &gates[j]; g.lane < 0 || !g.open[at[g.lane]] {
				return i, g
			}
		}
	}
	return 0, nil
}

func (m *roadmap) state(at []int) state {
	s := state{}
	for i, l := range m.lanes {
		if v := l.stops[at[i]].Version; v.text != "" {
			s[l.name] = v
		}
	}
	return s
}
