package versions

import (
	"fmt"
	"maps"
	"slices"
)

// Undeclared returns a sentence for each pair of pins that nothing rules out, but nobody vouches for.
func (c *Catalogue) Undeclared(pins Pins) []string {
	s := c.known(pins)
	var sentences []string
	for _, name := range c.inOrder(installOrder, maps.Keys(s)) {
		sentences = append(sentences, c.undeclaredBy(name, s)...)
	}
	return sentences
}

func (c *Catalogue) undeclaredBy(name string, s state) []string {
	component, v := c.components[name], s[name]
	var sentences []string
	for _, l := range c.limitsOf(name, v) {
		if !l.binds(PolicyContract) && c.breaks(l, s) {
			sentences = append(sentences, c.sayBroken(l, s))
		}
	}
	if len(sentences) == 0 && component.undocumented(v) && slices.ContainsFunc(component.Declared, func(r Rule) bool { return c.concerns(r, s) }) {
		sentences = append(sentences, sayUndocumented(name, v))
	}
	// A provider may use what its core does not have yet. The other way round is the usual case.
	for _, rule := range c.hints(name, s) {
		if pinned := s[rule.Component]; c.Role(rule.Component) == roleCore && rule.Versions.tooOld(pinned) {
			sentences = append(sentences, fmt.Sprintf("%s %s declares no %s and was built against %s, so %s is undeclared, not forbidden%s",
				name, v, rule.Component, rule.Versions.words(), pinned, component.contractRemark(v)))
		}
	}
	return sentences
}

// concerns reports whether a rule is about any of the pins.
func (c *Catalogue) concerns(rule Rule, s state) bool {
	return slices.ContainsFunc(c.appendRule(nil, declaredSupport, "", Version{}, &rule), func(l limit) bool { return s[l.target].text != "" })
}

func sayUndocumented(name string, v Version) string {
	return fmt.Sprintf("the catalogue does not know what %s %s supports", name, v)
}

func (c Component) contractRemark(v Version) string {
	if contract, kind := c.contractOf(v); contract != "" && kind == presumedContract {
		return fmt.Sprintf(" (its contract is unknown; earlier releases implement %s)", contract)
	}
	return ""
}

// hints returns what a pin was built against, where it declares nothing and another minor is pinned.
func (c *Catalogue) hints(name string, s state) []Rule {
	component, v := c.components[name], s[name]
	var hints []Rule
	for _, rule := range component.BuiltAgainst {
		pinned, isPinned := s[rule.Component]
		if !isPinned || !rule.covers(v) || rule.Versions.holds(pinned.series()) {
			continue
		}
		about := func(other Rule) bool { return other.Component == rule.Component && other.covers(v) }
		if !slices.ContainsFunc(component.Declared, about) && !slices.ContainsFunc(hints, about) {
			hints = append(hints, rule)
		}
	}
	return hints
}

// builtAgainstOthers words the hints that Undeclared leaves out.
func (c *Catalogue) builtAgainstOthers(name string, s state) []string {
	var sentences []string
	for _, rule := range c.hints(name, s) {
		if c.Role(rule.Component) != roleCore || !rule.Versions.tooOld(s[rule.Component]) {
			sentences = append(sentences, fmt.Sprintf("%s %s was built against %s %s", name, s[name], rule.Component, rule.Versions.words()))
		}
	}
	return sentences
}
