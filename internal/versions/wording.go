package versions

import (
	"fmt"
	"slices"
	"strings"
)

// say puts limits of one kind between two components into words. They are those of the
// owner's releases, newest first, and what any of them allows counts as allowed.
func (c *Catalogue) say(releases []Version, limits ...limit) string {
	l := limits[0]
	who := l.owner + " " + releases[0].text
	if len(releases) > 1 {
		who = fmt.Sprintf("%s (%s to %s)", l.owner, releases[len(releases)-1], releases[0])
	}
	switch l.kind {
	case contractLimit:
		return fmt.Sprintf("%s implements the %s contract, %s", who, apisOf(limits), c.whoHas(limits, "accepts"))
	case presumedContract:
		return fmt.Sprintf("the contract of %s is unknown, but earlier releases implement %s, %s", who, apisOf(limits), c.whoHas(limits, "accepts"))
	case apiLimit:
		return fmt.Sprintf("%s needs the %s API, %s", who, apisOf(limits), c.whoHas(limits, "serves"))
	case coreRequirement:
		return fmt.Sprintf("%s needs %s", l.owner, l.target)
	case requirement:
		return fmt.Sprintf("%s needs %s", who, allowedBy(limits))
	case exclusiveSupport:
		return fmt.Sprintf("%s works only with %s", who, allowedBy(limits))
	case presumedCeiling:
		return fmt.Sprintf("what %s supports is unknown, but the nearest release that says declares only %s", who, allowedBy(limits))
	}
	return fmt.Sprintf("%s declares only %s", who, allowedBy(limits))
}

// sayBroken also names the pin that is at odds with the limit.
func (c *Catalogue) sayBroken(l limit, s state) string {
	text := c.say([]Version{s[l.owner]}, l)
	if v, pinned := s[l.target]; pinned {
		if l.rule != nil && l.rule.Component != l.target {
			return fmt.Sprintf("%s, not %s %s", text, l.target, v)
		}
		return fmt.Sprintf("%s, not %s", text, v)
	}
	return text + ", which is not pinned"
}

func apisOf(limits []limit) string {
	var apis []string
	for _, l := range limits {
		apis = append(apis, l.api)
	}
	slices.Sort(apis)
	return series(slices.Compact(apis), "or")
}

// whoHas names the target's releases that have a contract or an API.
func (c *Catalogue) whoHas(limits []limit, verb string) string {
	target := c.components[limits[0].target]
	var ranges []Range
	for _, l := range limits {
		for _, api := range target.APIs {
			if l.kind == apiLimit && slices.Contains(api.Served, l.api) {
				ranges = append(ranges, api.Releases)
			}
		}
		for _, contract := range target.Contracts {
			if l.kind != apiLimit && contract.takes(l.api) {
				ranges = append(ranges, contract.Releases)
			}
		}
	}
	if len(ranges) == 0 {
		return fmt.Sprintf("which no known %s %s", target.Name, verb)
	}
	return fmt.Sprintf("which only %s %s %s", target.Name, rangeWords(ranges), verb)
}

// allowedBy names the target and the versions of it that rules allow.
func allowedBy(limits []limit) string {
	l := limits[0]
	var ranges []Range
	for _, l := range limits {
		ranges = append(ranges, l.versions())
	}
	text := l.rule.Component
	switch {
	case l.follows() && !slices.ContainsFunc(limits, func(other limit) bool { return other.rule.Same != l.rule.Same }):
		text = fmt.Sprintf("the same %s of %s", l.rule.Same, text)
	case !slices.Contains(ranges, Range{}):
		text += " " + rangeWords(ranges)
	case l.kind != requirement:
		text = "certain versions of " + text
	}
	if l.rule.Cluster == managementCluster {
		text += " for the management cluster"
	}
	return text
}

// versions returns the range that a rule's limit allows.
func (l limit) versions() Range {
	if l.kind == presumedCeiling {
		return Range{highest: l.rule.Versions.highest}
	}
	return l.rule.Versions
}

func rangeWords(ranges []Range) string {
	var words []string
	for _, r := range joined(ranges) {
		words = append(words, r.words())
	}
	return strings.Join(words, ", or ")
}

// series writes "a, b and c".
func series(items []string, conjunction string) string {
	if len(items) < 2 {
		return strings.Join(items, "")
	}
	return strings.Join(items[:len(items)-1], ", ") + " " + conjunction + " " + items[len(items)-1]
}
