package versions

import (
	"fmt"
	"slices"
)

// broughtIn says who needs a component that nobody asked for, unless that is said already.
func (e explainer) broughtIn(name string, said []string) []string {
	if _, asked := e.request(name); asked {
		return nil
	}
	var why, providers []string
	for _, l := range e.on[name] {
		switch l.kind {
		case coreRequirement:
			providers = append(providers, l.owner)
		case requirement:
			if text := e.say([]Version{e.state[l.owner]}, l); !slices.Contains(said, text) {
				why = append(why, text)
			}
		}
	}
	if len(providers) > 0 && len(said) == 0 {
		why = append(why, "needed by "+series(providers, "and"))
	}
	for _, owner := range e.namedBy[name] {
		if slices.Contains(e.chartsOf(owner), name) {
			why = append(why, "the chart of "+owner)
		}
	}
	return why[:min(len(why), maxReasons)]
}

// remarks are what else an operator would note beside a pin.
func (e explainer) remarks(name string) []string {
	var remarks, brings []string
	v := e.state[name]
	for _, rule := range e.components[name].Ships {
		pinned, isPinned := e.state[rule.Component]
		switch {
		case !rule.covers(v) || !rule.Versions.given():
		case isPinned && !rule.Versions.holds(pinned) && !e.runsInManager(name):
			remarks = append(remarks, fmt.Sprintf("it defaults to %s %s, so set %s", rule.Component, rule.Versions.words(), pinned))
		case !isPinned && !e.runsInManager(name):
			brings = append(brings, rule.Component+" "+rule.Versions.words())
		}
	}
	if len(brings) > 0 {
		remarks = append(remarks, "it comes with "+series(brings, "and"))
	}
	// What a provider ships is an example or a default, and matters only to that component's own pin.
	for _, owner := range e.namedBy[name] {
		for _, rule := range e.components[owner].Ships {
			if e.runsInManager(owner) && rule.Component == name && rule.covers(e.state[owner]) && !rule.Versions.holds(v) {
				remarks = append(remarks, fmt.Sprintf("%s %s comes with %s", owner, e.state[owner], rule.Versions.words()))
			}
		}
	}
	return slices.Concat(remarks, e.undeclaredBy(name, e.state), e.builtAgainstOthers(name, e.state))
}

func (c *Catalogue) runsInManager(name string) bool {
	return c.IsProvider(name) || c.Role(name) == roleCore
}
