package versions

import (
	"maps"
	"slices"
)

// Policy says which rules bind.
type Policy string

const (
	// PolicyDeclared holds each component to what it declares that it supports.
	PolicyDeclared Policy = "declared"
	// PolicyContract allows whatever is not ruled out.
	PolicyContract Policy = "contract"
)

type limitKind int

// The kinds of limit, strongest first.
const (
	contractLimit limitKind = iota
	apiLimit
	requirement
	// coreRequirement is the core that every provider needs.
	coreRequirement
	exclusiveSupport
	declaredSupport
	// Without the presumed kinds, the release of which least is known would fit the most.
	presumedContract
	presumedCeiling
)

// limit is what some releases of one component ask of another. Solving, checking and
// explaining all read the catalogue through limits, so they cannot disagree.
type limit struct {
	kind          limitKind
	owner, target string
	// rule is set for requirements, support and ceilings.
	rule *Rule
	// api is a contract or an API version.
	api string
	// minor and patch are the owner's, as far as the rule wants them the same.
	minor, patch int
}

// topic is what a person would call one rule: a kind of limit between two components, across releases.
type topic struct {
	kind          limitKind
	owner, target string
}

func (l limit) topic() topic { return topic{l.kind, l.owner, l.target} }

func (l limit) binds(policy Policy) bool { return policy != PolicyContract || l.kind < declaredSupport }

func (l limit) needsTarget() bool { return l.kind == requirement || l.kind == coreRequirement }

func (l limit) follows() bool { return l.rule != nil && l.rule.Same != "" }

// limitsOf returns all that one release asks of others.
func (c *Catalogue) limitsOf(name string, v Version) []limit {
	component := c.components[name]
	var limits []limit
	if slices.Contains(providerRoles, component.Role) {
		for _, core := range c.cores {
			limits = append(limits, limit{kind: coreRequirement, owner: name, target: core})
			if contract, kind := component.contractOf(v); contract != "" {
				limits = append(limits, limit{kind: kind, owner: name, target: core, api: contract})
			}
		}
	}
	for _, need := range component.NeedsAPI {
		if need.covers(v) {
			limits = append(limits, limit{kind: apiLimit, owner: name, target: need.Component, api: need.API})
		}
	}
	for i := range component.Requires {
		if rule := &component.Requires[i]; rule.covers(v) {
			limits = c.appendRule(limits, requirement, name, v, rule)
		}
	}
	for i := range component.Declared {
		switch rule := &component.Declared[i]; {
		case !rule.covers(v):
		case rule.Only:
			limits = c.appendRule(limits, exclusiveSupport, name, v, rule)
		default:
			limits = c.appendRule(limits, declaredSupport, name, v, rule)
		}
	}
	for _, rule := range component.ceilingsOf(v) {
		limits = c.appendRule(limits, presumedCeiling, name, v, rule)
	}
	return limits
}

// appendRule adds a limit for each component that a rule is about. Kubernetes is
// the workload clusters' version, and a distribution is the management cluster's.
func (c *Catalogue) appendRule(limits []limit, kind limitKind, owner string, v Version, rule *Rule) []limit {
	l := limit{kind: kind, owner: owner, target: rule.Component, rule: rule}
	if rule.Same != "" {
		l.minor = v.number(1)
	}
	if rule.Same == samePatch {
		l.patch = v.number(2)
	}
	if rule.Cluster != managementCluster && l.target != owner {
		limits = append(limits, l)
	}
	if rule.Cluster == workloadCluster {
		return limits
	}
	// Any one distribution will do, so none of them is required.
	l.kind = max(kind, exclusiveSupport)
	for _, l.target = range c.managers[rule.Component] {
		if l.target != owner {
			limits = append(limits, l)
		}
	}
	return limits
}

// test returns the test of whether a release of the limit's target keeps to it.
func (c *Catalogue) test(l limit) func(Version) bool {
	switch {
	case l.kind == coreRequirement:
		return Range{}.holds
	case l.kind == apiLimit:
		apis := c.components[l.target].APIs
		return func(v Version) bool {
			api, known := factOf(apis, v)
			return !known || slices.Contains(api.Served, l.api)
		}
	case l.rule == nil:
		contracts := c.components[l.target].Contracts
		return func(v Version) bool {
			contract, known := factOf(contracts, v)
			return !known || contract.takes(l.api)
		}
	case l.follows():
		return func(v Version) bool {
			return v.number(1) == l.minor && (l.rule.Same != samePatch || v.number(2) == l.patch)
		}
	}
	return l.versions().holds
}

func (c Contract) takes(contract string) bool {
	return c.Implements == contract || slices.Contains(c.Accepts, contract)
}

func (c *Catalogue) breaks(l limit, s state) bool {
	if v, pinned := s[l.target]; pinned {
		return !c.test(l)(v)
	}
	return l.needsTarget()
}

// limitsIn returns the limits of all the pins.
func (c *Catalogue) limitsIn(s state) []limit {
	var limits []limit
	for _, name := range c.inOrder(installOrder, maps.Keys(s)) {
		limits = append(limits, c.limitsOf(name, s[name])...)
	}
	return limits
}

// broken returns the limits that the pins do not keep to.
func (c *Catalogue) broken(s state, policy Policy) []limit {
	return slices.DeleteFunc(c.limitsIn(s), func(l limit) bool { return !l.binds(policy) || !c.breaks(l, s) })
}
