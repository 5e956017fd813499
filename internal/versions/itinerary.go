package versions

import (
	"fmt"
	"slices"
)

// tidy swaps neighbouring steps into the order of the lanes, wherever the state between them stays valid.
// So Cluster API goes first, then the management cluster, then the workload clusters.
func (m *roadmap) tidy(positions [][]int) [][]int {
	for i := 1; i < len(positions)-1; i++ {
		before, between, after := positions[i-1], positions[i], positions[i+1]
		if m.firstUpgraded(between, after) >= m.firstUpgraded(before, between) {
			continue
		}
		swapped, apart := slices.Clone(before), true
		for lane := range swapped {
			if between[lane] != after[lane] {
				swapped[lane], apart = after[lane], apart && before[lane] == between[lane]
			}
		}
		if apart && m.valid(swapped) {
			positions[i], i = swapped, max(i-2, 0)
		}
	}
	return positions
}

func (m *roadmap) valid(at []int) bool {
	_, closed := m.closedGate(at)
	return closed == nil
}

// firstUpgraded returns the first lane that a step upgrades. A step that only installs comes after all lanes.
func (m *roadmap) firstUpgraded(from, to []int) int {
	for i, l := range m.lanes {
		if from[i] != to[i] && l.stops[from[i]].text != "" {
			return i
		}
	}
	return len(m.lanes)
}

// deadEnd says what the shortest upgrade of each component breaks, from the position that came closest.
func (m *roadmap) deadEnd(at []int) []string {
	s := m.state(at)
	reasons := []string{"it gets no further than " + series(Request(s.pins()).Items(), "and")}
	for i, l := range m.lanes {
		if _, installed := s[l.name]; !installed {
			continue
		}
		for _, next := range slices.Backward(l.stops[at[i]].next) {
			moved := s.with(l.name, l.stops[next].Version)
			broken := m.broken(moved, m.policy)
			if own := slices.IndexFunc(broken, func(b limit) bool { return b.owner == l.name || b.target == l.name }); own >= 0 {
				reasons = append(reasons, fmt.Sprintf("%s cannot go on to %s: %s", l.name, moved[l.name], m.sayBroken(broken[own], moved)))
				break
			}
		}
	}
	return reasons
}
