package versions

import (
	"fmt"
	"maps"
	"slices"

	"github.com/slipway-k8s/slipway/internal/finding"
)

const pathCure = `go in steps, which "slipway versions path" lists`

// CheckStep reports errors for pins that cannot be reached from others in one upgrade.
// It does not judge the new pins themselves, which is for Check.
func (c *Catalogue) CheckStep(at func(component string) finding.Report, from, to Pins) {
	before, after := c.known(from), c.known(to)
	for _, name := range c.inOrder(installOrder, maps.Keys(after)) {
		if old, installed := before[name]; installed {
			for _, b := range c.components[name].barriers(old, after[name]) {
				at(name).Error(b.problem, b.cure)
			}
		}
	}
}

// barrier is a reason why one release cannot follow another.
type barrier struct{ problem, cure string }

func (c Component) barriers(from, to Version) []barrier {
	var barriers []barrier
	add := func(cure, reason string, args ...any) {
		barriers = append(barriers, barrier{fmt.Sprintf("%s cannot go from %s to %s: %s", c.Name, from, to, fmt.Sprintf(reason, args...)), cure})
	}
	down, cure := to.order(from) < 0, pathCure
	if down {
		cure = fmt.Sprintf("keep %s, or take a later release", from)
	}
	minors := to.number(1) - from.number(1)
	for _, rule := range c.Upgrades {
		switch {
		case down && rule.NoDowngrade && (rule.covers(from) || rule.covers(to)):
			add(cure, "it does not support downgrades")
			return barriers
		case !rule.covers(to) || from.sameMinor(to):
		case rule.MaxMinors > 0 && from.number(0) == to.number(0) && max(minors, -minors) > rule.MaxMinors:
			add(cure, "it moves at most %s at a time", finding.Count(rule.MaxMinors, "minor"))
		case !down && !rule.From.holds(from):
			add(cure, "%s is reached only from %s", to.series(), rule.From.words())
		}
	}
	old, oldKnown := factOf(c.APIs, from)
	next, nextKnown := factOf(c.APIs, to)
	switch {
	case !oldKnown || !nextKnown:
	case !slices.ContainsFunc(old.Served, func(api string) bool { return slices.Contains(next.Served, api) }):
		add(cure, "they serve no API version in common (%s, then %s)", series(old.Served, "and"), series(next.Served, "and"))
	case old.Storage != "" && !slices.Contains(next.Served, old.Storage) && !slices.Contains(next.Unserved, old.Storage):
		add(cure, "objects are stored as %s, which %s does not define", old.Storage, to)
	}
	return barriers
}
