package versions

import (
	"fmt"
	"maps"
	"slices"

	"github.com/slipway-k8s/slipway/internal/finding"
)

const refreshCure = `run "slipway versions refresh"`

// Check reports errors for pins that cannot work together, and warnings for those that may not.
// At gives the place of a component's findings. Today is a date such as 2026-12-25, or empty to skip dates.
func (c *Catalogue) Check(at func(component string) finding.Report, pins Pins, today string) {
	c.check(at, pins, today, false)
}

// CheckInventory is Check for pins from a list of providers, which cannot show what else is
// installed, and may hold somebody's own builds.
func (c *Catalogue) CheckInventory(at func(component string) finding.Report, pins Pins, today string) {
	c.check(at, pins, today, true)
}

func (c *Catalogue) check(at func(string) finding.Report, pins Pins, today string, inventory bool) {
	s := c.known(pins)
	for _, name := range c.inOrder(installOrder, maps.Keys(pins)) {
		v, problem, cure := c.readPin(name, pins[name])
		if problem != "" && inventory {
			at(name).Warn("not checked: "+problem, "give the release that it was built from as NAME@VERSION")
			continue
		} else if problem != "" {
			at(name).Error(problem, cure)
			continue
		}
		for _, l := range c.limitsOf(name, v) {
			_, given := pins[l.target]
			switch _, read := s[l.target]; {
			case !l.binds(PolicyContract) || !c.breaks(l, s) || given && !read:
			case !given && l.kind == coreRequirement:
				at(name).Warn(fmt.Sprintf("not checked: %s against %s, which is not pinned", name, l.target), "add "+l.target)
			case !given && inventory && !c.runsInManager(l.target):
				at(name).Warn(fmt.Sprintf("not checked: %s, which is no provider", c.say([]Version{v}, l)), "make sure that it is installed")
			default:
				at(name).Error(c.sayBroken(l, s), c.cure(l, s))
			}
		}
		for _, sentence := range c.undeclaredBy(name, s) {
			at(name).Warn(sentence, `try it on a spare cluster first, or take the pins of "slipway versions solve"`)
		}
		c.warnOfDefects(at(name), name, s)
		c.warnIfUnlisted(at(name), name, v)
		c.warnOfEnd(at(name), name, v, Date(today))
	}
	c.warnIfOld(at, s, today)
}

// cure offers the newest release of either side that the owner declares, or else that it does not rule out.
func (c *Catalogue) cure(l limit, s state) string {
	sides := []string{l.target}
	if _, pinned := s[l.target]; pinned {
		sides = append(sides, l.owner)
	}
	var ways []string
	for _, name := range sides {
		releases := c.offered(name, Version{})
		for _, policy := range []Policy{PolicyDeclared, PolicyContract} {
			fit := slices.IndexFunc(releases, func(v Version) bool {
				moved := s.with(name, v)
				return !slices.ContainsFunc(c.limitsOf(l.owner, moved[l.owner]), func(other limit) bool {
					return other.target == l.target && other.binds(policy) && c.breaks(other, moved)
				})
			})
			if fit >= 0 {
				ways = append(ways, name+" "+releases[fit].text)
				break
			}
		}
	}
	if len(ways) == 0 {
		return `"slipway versions solve" finds pins that fit`
	}
	return "pin " + series(ways, "or")
}

func (c *Catalogue) warnOfDefects(r finding.Report, name string, s state) {
	for _, defect := range c.components[name].Defects {
		if defect.shows(s[name], s) {
			r.Warn(fmt.Sprintf("%s %s has a known defect: %s", name, s[name], defect.Problem), defect.Cure)
		}
	}
}

// warnIfUnlisted lets pass a patch below a listed one, since the catalogue does not list them all.
func (c *Catalogue) warnIfUnlisted(r finding.Report, name string, v Version) {
	if !slices.ContainsFunc(c.releases[name], func(listed Version) bool { return listed.sameMinor(v) && listed.compare(v) >= 0 }) {
		r.Warn(fmt.Sprintf("the catalogue does not list %s %s", name, v), "check that it exists, or "+refreshCure)
	}
}

// APINeeds returns the API versions that the pins need one component to serve.
func (c *Catalogue) APINeeds(pins Pins, component string) []string {
	var needs []string
	for name, v := range c.known(pins) {
		for _, l := range c.limitsOf(name, v) {
			if l.kind == apiLimit && l.target == component {
				needs = append(needs, l.api)
			}
		}
		// Code that was built against a release with one API version can speak no other.
		for _, rule := range c.components[name].BuiltAgainst {
			if rule.Component != component || !rule.covers(v) || rule.Versions.highest == nil {
				continue
			}
			if api, _ := factOf(c.components[component].APIs, *rule.Versions.highest); len(api.Served) == 1 {
				needs = append(needs, api.Served[0])
			}
		}
	}
	slices.Sort(needs)
	return slices.Compact(needs)
}
