package versions

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/slipway-k8s/slipway/internal/versions/search"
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

// destination gives the requested components their newest releases, and then holds the others close to the start.
func (c *Catalogue) destination(start state, to Request, policy Policy) (state, error) {
	request := Request{}
	for name, text := range to {
		v, err := c.requested(name, text)
		if err != nil {
			return nil, err
		}
		// A series is no reason to go back from a release that the catalogue does not list yet.
		if now, pinned := start[name]; pinned && v.asked.names(now) && (len(v.fitting) == 0 || now.order(v.fitting[0]) > 0) {
			text = now.text
		}
		request[name] = text
	}
	alone, err := c.newProblem(request, policy)
	if err != nil {
		return nil, err
	}
	if !alone.Solvable(alone.requests, alone.rules) {
		return nil, alone.clash(request)
	}

	whole := Request(start.pins())
	maps.Copy(whole, request)
	p, err := c.newProblem(whole, policy)
	if err != nil {
		return nil, err
	}
	var named, others []int
	for i := range p.requests {
		v := &p.variables[i]
		if _, isNamed := to[v.name]; isNamed {
			named = append(named, i)
			continue
		}
		others, v.installed = append(others, i), true
		v.fitting = slices.DeleteFunc(slices.Clone(v.releases), func(r Version) bool { return r.order(v.asked) < 0 })
		p.requests[i] = p.Restrict(i, v.where(v.fits, false))
	}
	held := slices.Concat(p.requests, p.rules)
	if !p.Solvable(held) {
		return nil, &Blocked{Reasons: p.clash(whole).Rules}
	}
	wishes := slices.DeleteFunc(p.documented(), func(wish *search.Constraint) bool { return slices.Contains(others, wish.Owner) })
	chosen := p.Keep(held, wishes)
	for _, i := range slices.Concat(named, others) {
		v, possible := p.variables[i], p.Possible(slices.Concat(held, chosen), i)
		release := v.releases[possible[0]-1]
		if oldest := v.releases[possible[len(possible)-1]-1]; v.installed && oldest.text == v.asked.text {
			release = oldest
		} else if v.installed {
			release = v.closest(possible)
		}
		chosen = append(chosen, p.exactly(i, release))
	}
	return p.best(chosen), nil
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
