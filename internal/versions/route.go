package versions

import (
	"cmp"
	"container/heap"
	"fmt"
	"slices"
)

const (
	// Moving two components at once passes through a state that breaks a rule, so it costs many single moves.
	jointCost = 10
	// In such a step, each minor that is skipped costs more than the step that would avoid it.
	jointSkipCost = 2
	// The search for the cheapest route gets this many tries, and then the search for any route gets more.
	cheapestTries = 100_000
	anyRouteTries = 300_000
)

// waypoint is a position, and how it was reached.
type waypoint struct {
	at       []int
	previous *waypoint
	cost     int
	// remaining is a lower bound on the moves to the goal.
	remaining int
	// Waypoints are visited by rank, and equal ones in the order in which they were found.
	rank, serial int
	// depth is counted only where any route will do. It comes before rank, so that such a search presses on.
	depth int
}

// journey is one best-first search of a roadmap.
type journey struct {
	*roadmap
	cheapest bool
	tries    int
	queue    waypoints
	visited  map[string]bool
}

func (m *roadmap) route() (*waypoint, error) {
	j := &journey{roadmap: m, cheapest: true, tries: cheapestTries}
	closest := j.run()
	if closest.remaining > 0 && j.tries <= 0 {
		j = &journey{roadmap: m, tries: anyRouteTries}
		closest = j.run()
	}
	switch {
	case closest.remaining == 0:
		return closest, nil
	case j.tries <= 0:
		return nil, &Blocked{Reasons: []string{fmt.Sprintf("none was found in %d tries; ask for fewer components at once", anyRouteTries)}}
	}
	return nil, &Blocked{Reasons: m.deadEnd(closest.at)}
}

// run returns the goal, or else the waypoint that came closest.
func (j *journey) run() *waypoint {
	j.visited = map[string]bool{}
	j.add(nil, make([]int, len(j.lanes)), 0, 0)
	closest := j.queue[0]
	for len(j.queue) > 0 && j.tries > 0 && closest.remaining > 0 {
		w := heap.Pop(&j.queue).(*waypoint)
		if j.visited[key(w.at)] {
			continue
		}
		j.visited[key(w.at)] = true
		if w.remaining < closest.remaining {
			closest = w
		}
		j.expand(w)
	}
	return closest
}

func (j *journey) expand(w *waypoint) {
	upgrading := false
	for i, l := range j.lanes {
		upgrading = upgrading || l.stops[w.at[i]].text != "" && l.stops[w.at[i]].remaining > 0
	}
	for i, l := range j.lanes {
		// What is new is installed when another component needs it, or else last.
		if !upgrading || l.stops[w.at[i]].text != "" {
			j.move(w, w.at, i, 0, 0)
		}
	}
}

// move tries each upgrade in one lane. Where that breaks a limit, the other side of the limit moves too.
func (j *journey) move(from *waypoint, at []int, lane, moves, joint int) {
	for _, next := range j.lanes[lane].stops[at[lane]].next {
		if j.tries--; j.tries < 0 {
			return
		}
		moved := slices.Clone(at)
		moved[lane] = next
		owner, closed := j.closedGate(moved)
		if closed == nil {
			j.add(from, moved, moves+1, joint)
			continue
		}
		for _, other := range []int{owner, closed.lane} {
			switch {
			case other < 0 || moved[other] != from.at[other]:
			case closed.follows() || j.lanes[other].stops[moved[other]].text == "":
				j.move(from, moved, other, moves+1, joint)
			default:
				j.move(from, moved, other, moves+1, joint+1)
			}
		}
	}
}

func (j *journey) add(from *waypoint, at []int, moves, joint int) {
	if j.visited[key(at)] {
		return
	}
	w := &waypoint{at: at, previous: from, serial: -j.tries}
	if from != nil {
		if !j.cheapest {
			w.depth = from.depth + 1
		}
		w.cost = from.cost + moves + joint*jointCost
		for i := range at {
			w.cost += min(joint, 1) * jointSkipCost * max(at[i]-from.at[i]-1, 0)
		}
	}
	for i, l := range j.lanes {
		w.remaining += l.stops[at[i]].remaining
	}
	w.rank = w.cost + w.remaining
	heap.Push(&j.queue, w)
}

func key(at []int) string {
	runes := make([]rune, len(at))
	for i, stop := range at {
		runes[i] = rune(stop)
	}
	return string(runes)
}

// positions returns the way to a waypoint from the start.
func (w *waypoint) positions() [][]int {
	if w == nil {
		return nil
	}
	return append(w.previous.positions(), w.at)
}

// waypoints is a heap.
type waypoints []*waypoint

func (q waypoints) Len() int      { return len(q) }
func (q waypoints) Swap(i, j int) { q[i], q[j] = q[j], q[i] }
func (q *waypoints) Push(w any)   { *q = append(*q, w.(*waypoint)) }

func (q waypoints) Less(i, j int) bool {
	return cmp.Or(q[j].depth-q[i].depth, q[i].rank-q[j].rank, q[i].remaining-q[j].remaining, q[i].serial-q[j].serial) < 0
}

func (q *waypoints) Pop() any {
	last := (*q)[len(*q)-1]
	*q = (*q)[:len(*q)-1]
	return last
}
