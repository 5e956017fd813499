package versions

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	v1 "github.com/slipway-k8s/slipway/api/v1"
)

// maxReasons keeps a pin that many components hold to a line.
const maxReasons = 3

// Explain returns each pin with the newest release and what keeps it from that.
func (c *Catalogue) Explain(pins Pins) []v1.Pin {
	explained := c.newExplainer(c.known(pins), nil).pins()
	for _, name := range slices.Sorted(maps.Keys(pins)) {
		if _, problem, _ := c.readPin(name, pins[name]); problem != "" {
			newest, _ := c.newestOf(name, Version{})
			explained = append(explained, v1.Pin{Name: name, Version: pins[name], Newest: newest.text, Why: problem})
		}
	}
	return explained
}

type explainer struct {
	*Catalogue
	state state
	// problem is what the pins are the solution of, if they were solved.
	problem *problem
	policy  Policy
	// on has the limits that the pins put on each component.
	on map[string][]limit
	// namedBy has, for each component, the pinned ones that ship it or whose chart it is.
	namedBy map[string][]string
}

func (c *Catalogue) newExplainer(s state, p *problem) explainer {
	e := explainer{Catalogue: c, state: s, problem: p, policy: PolicyDeclared, on: map[string][]limit{}, namedBy: map[string][]string{}}
	if p != nil {
		e.policy = p.policy
	}
	for _, l := range c.limitsIn(s) {
		e.on[l.target] = append(e.on[l.target], l)
	}
	for _, name := range slices.Sorted(maps.Keys(s)) {
		named := c.chartsOf(name)
		for _, rule := range c.components[name].Ships {
			named = append(named, rule.Component)
		}
		for _, other := range slices.Compact(slices.Sorted(slices.Values(named))) {
			e.namedBy[other] = append(e.namedBy[other], name)
		}
	}
	return e
}

func (e explainer) pins() []v1.Pin {
	var pins []v1.Pin
	for _, name := range e.inOrder(installOrder, maps.Keys(e.state)) {
		newest, _ := e.newestOf(name, Version{})
		held := e.held(name)
		why := slices.Concat(held, e.broughtIn(name, held), e.remarks(name))
		pins = append(pins, v1.Pin{Name: name, Version: e.state[name].text, Newest: newest.text, Why: strings.Join(why, "; ")})
	}
	return pins
}

// request returns what was asked of a component.
func (e explainer) request(name string) (v variable, asked bool) {
	if e.problem != nil {
		if i := slices.IndexFunc(e.problem.variables[:len(e.problem.requests)], func(v variable) bool { return v.name == name }); i >= 0 {
			return e.problem.variables[i], true
		}
	}
	return variable{}, false
}

// held says what keeps a pin from being newer.
func (e explainer) held(name string) []string {
	newer := slices.DeleteFunc(e.offered(name, Version{}), func(v Version) bool { return v.order(e.state[name]) <= 0 })
	var why []string
	if v, _ := e.request(name); v.asked.text != "" {
		why = []string{"asked for " + v.asked.text}
		if better := slices.DeleteFunc(slices.Clone(newer), func(r Version) bool { return !v.fits(r) }); len(better) > 0 {
			return append(why, e.obstacles(name, better)...)
		}
	} else if e.problem != nil {
		return e.obstacles(name, newer)
	}
	// Somebody chose this pin, so say how far it could go.
	fit := slices.IndexFunc(newer, func(v Version) bool {
		return !e.avoided(name, v) && !slices.ContainsFunc(e.against(name, v), func(l limit) bool { return !e.canFollow(l, name, v) })
	})
	if fit >= 0 {
		return append(why, fmt.Sprintf("the rules allow %s", newer[fit]))
	}
	return append(why, e.obstacles(name, newer)...)
}

func (e explainer) avoided(name string, v Version) bool {
	return e.policy == PolicyDeclared && e.components[name].undocumented(v)
}

// canFollow reports whether a limit comes from a companion that has a release to go with v.
func (e explainer) canFollow(l limit, name string, v Version) bool {
	asked, _ := e.request(l.owner)
	return l.follows() && l.target == name && slices.ContainsFunc(e.offered(l.owner, asked.asked), func(r Version) bool { return r.number(1) == v.number(1) })
}

// against returns the limits that would break if one pin alone moved to v.
func (e explainer) against(name string, v Version) []limit {
	var limits []limit
	for _, l := range e.on[name] {
		if l.binds(e.policy) && !e.test(l)(v) {
			limits = append(limits, l)
		}
	}
	for _, l := range e.limitsOf(name, v) {
		if l.binds(e.policy) && e.breaks(l, e.state) {
			limits = append(limits, l)
		}
	}
	return limits
}

// obstacles names the rules that each keep out all the newer releases, or else one for each release.
func (e explainer) obstacles(name string, newer []Version) []string {
	type obstacle struct {
		limit
		release Version
		count   int
	}
	var all, firsts []*obstacle
	var unknown Version
	byTopic, tried := map[topic]*obstacle{}, 0
	for _, v := range slices.Backward(newer) {
		if e.avoided(name, v) {
			unknown = v
			continue
		}
		tried++
		for i, l := range e.against(name, v) {
			o := byTopic[l.topic()]
			if o == nil {
				o = &obstacle{limit: l, release: v}
				byTopic[l.topic()], all = o, append(all, o)
			}
			if o.count++; i == 0 && !slices.Contains(firsts, o) {
				firsts = append(firsts, o)
			}
		}
	}
	if all = slices.DeleteFunc(all, func(o *obstacle) bool { return o.count < tried }); len(all) == 0 {
		all = firsts
	}
	slices.SortStableFunc(all, func(a, b *obstacle) int { return cmp.Compare(a.kind, b.kind) })

	var why []string
	for _, o := range all[:min(len(all), maxReasons)] {
		switch {
		case o.owner != name && e.breaks(o.limit, e.state):
			why = append(why, e.sayBroken(o.limit, e.state))
		case o.owner != name:
			why = append(why, e.say([]Version{e.state[o.owner]}, o.limit))
		case o.follows():
			why = append(why, fmt.Sprintf("same %s as %s", o.rule.Same, o.target))
		default:
			why = append(why, e.say([]Version{o.release}, o.limit))
		}
	}
	if unknown.text != "" {
		why = append(why, sayUndocumented(name, unknown))
	}
	return why
}
