package versions

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Step is one change on a path. Its moves are made together, in their order.
type Step struct {
	Moves []Move   `json:"moves"`
	Notes []string `json:"notes,omitempty"`
	// Pins are the state after the step.
	Pins Pins `json:"pins"`
}

// Move is an upgrade of one component, or with no From, its installation.
type Move struct {
	Name string `json:"name"`
	From string `json:"from,omitempty"`
	To   string `json:"to"`
}

// Blocked says why there is no path.
type Blocked struct {
	Reasons []string `json:"reasons"`
	// ContractFits is set if there is one under PolicyContract.
	ContractFits bool `json:"contractFits"`
}

func (b *Blocked) Error() string { return "there is no path: " + strings.Join(b.Reasons, "; ") }

// Path returns the steps from pins to a request. Each passes CheckStep, and ends in a state that
// keeps to the policy. A component that the request leaves out moves only as far as it must.
// The error is a *Clash if the request has no solution, and a *Blocked if it cannot be reached.
func (c *Catalogue) Path(from Pins, to Request, policy Policy) ([]Step, error) {
	for _, name := range slices.Sorted(maps.Keys(from)) {
		if _, problem, cure := c.readPin(name, from[name]); problem != "" {
			return nil, fmt.Errorf("%s; %s", problem, cure)
		}
	}
	steps, err := c.path(c.known(from), to, policy)
	if blocked, ok := errors.AsType[*Blocked](err); ok && policy == PolicyDeclared {
		_, looser := c.path(c.known(from), to, PolicyContract)
		blocked.ContractFits = looser == nil
	}
	return steps, err
}

func (c *Catalogue) path(start state, to Request, policy Policy) ([]Step, error) {
	goal, err := c.destination(start, to, policy)
	if err != nil {
		return nil, err
	}
	m, err := c.newRoadmap(start, goal, policy)
	if err != nil {
		return nil, err
	}
	end, err := m.route()
	if err != nil {
		return nil, err
	}
	positions := m.tidy(end.positions())
	var steps []Step
	for i := 1; i < len(positions); i++ {
		steps = append(steps, c.step(m.state(positions[i-1]), m.state(positions[i]), policy))
	}
	return steps, nil
}

// step describes the change between two states, and what to see to around it.
func (c *Catalogue) step(before, after state, policy Policy) Step {
	step := Step{Pins: after.pins()}
	for _, name := range c.inOrder(installOrder, maps.Keys(after)) {
		if old := before[name]; old.text != after[name].text {
			step.Moves = append(step.Moves, Move{Name: name, From: old.text, To: after[name].text})
			step.Notes = append(step.Notes, c.components[name].upgradeNotes(old, after[name])...)
			step.Notes = append(step.Notes, c.builtAgainstOthers(name, after)...)
		}
	}
	// What is new comes first, since the rest of the step needs it.
	slices.SortStableFunc(step.Moves, func(a, b Move) int { return min(len(a.From), 1) - min(len(b.From), 1) })
	if first := slices.IndexFunc(step.Moves, func(m Move) bool { return m.From != "" }); first >= 0 && len(step.Moves) > 1 {
		alone := before.with(step.Moves[first].Name, after[step.Moves[first].Name])
		if broken := c.broken(alone, policy); len(broken) > 0 {
			step.Notes = slices.Insert(step.Notes, 0, "together, because "+c.say([]Version{alone[broken[0].owner]}, broken[0]))
		}
	}
	old := c.Undeclared(before.pins())
	for _, sentence := range c.Undeclared(step.Pins) {
		if !slices.Contains(old, sentence) {
			step.Notes = append(step.Notes, sentence)
		}
	}
	return step
}

func (c Component) upgradeNotes(from, to Version) []string {
	if from.text == "" {
		return nil
	}
	var notes []string
	if to.order(from) < 0 {
		notes = append(notes, fmt.Sprintf("this is a downgrade, and the catalogue does not know whether %s supports one", c.Name))
	}
	old, _ := factOf(c.APIs, from)
	next, known := factOf(c.APIs, to)
	if gone := slices.DeleteFunc(slices.Clone(old.Served), func(api string) bool { return slices.Contains(next.Served, api) }); known && len(gone) > 0 {
		notes = append(notes, fmt.Sprintf("first move %s's manifests off %s, which %s does not serve", c.Name, series(gone, "and"), to))
	}
	if old.Storage != "" && next.Storage != "" && old.Storage != next.Storage {
		notes = append(notes, fmt.Sprintf("afterwards rewrite %s's stored objects from %s to %s", c.Name, old.Storage, next.Storage))
	}
	return notes
}
