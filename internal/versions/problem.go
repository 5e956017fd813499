package versions

import (
	"fmt"
	"maps"
	"slices"

	"github.com/slipway-k8s/slipway/internal/versions/search"
)

// absent is every variable's first and best value: what nobody needs is left out.
const absent = 0

// variable is a component that is asked for, or that one might need.
type variable struct {
	name string
	// releases are its values from 1, newest first.
	releases []Version
	// asked is the requested release or series. The zero Version stands for any.
	asked Version
	// fitting are the releases that the request means.
	fitting []Version
	// installed is set where asked is only where the component starts from.
	installed bool
}

func (v variable) where(test func(Version) bool, orAbsent bool) search.Set {
	return search.Where(len(v.releases)+1, func(value int) bool {
		return value == absent && orAbsent || value != absent && test(v.releases[value-1])
	})
}

// problem is a request, put as variables and constraints.
type problem struct {
	search.Problem
	catalogue *Catalogue
	policy    Policy
	// variables start with the requested ones, each of which has an entry in requests.
	variables []variable
	requests  []*search.Constraint
	// rules has a constraint for each kind of limit between two components, with a clause for each limit.
	rules   []*search.Constraint
	limits  map[*search.Constraint][]limit
	allowed map[demand]search.Set
}

func (c *Catalogue) newProblem(request Request, policy Policy) (*problem, error) {
	if policy != PolicyDeclared && policy != PolicyContract {
		return nil, fmt.Errorf("there is no policy %q; use %s or %s", policy, PolicyDeclared, PolicyContract)
	}
	p := &problem{catalogue: c, policy: policy, limits: map[*search.Constraint][]limit{}, allowed: map[demand]search.Set{}}
	for _, name := range c.inOrder(roles, maps.Keys(request)) {
		v, err := c.requested(name, request[name])
		if err != nil {
			return nil, err
		}
		p.variables = append(p.variables, v)
	}
	for _, name := range c.inOrder(roles, maps.Keys(c.dependencies(request))) {
		p.variables = append(p.variables, variable{name: name, releases: c.offered(name, Version{})})
	}

	sizes, position := make([]int, len(p.variables)), map[string]int{}
	for i, v := range p.variables {
		sizes[i], position[v.name] = len(v.releases)+1, i
	}
	p.Problem = search.NewProblem(sizes)
	for i, v := range p.variables {
		if i < len(request) {
			p.requests = append(p.requests, p.Restrict(i, v.where(v.fits, false)))
		}
		p.addRules(i, position)
	}
	return p, nil
}

func (c *Catalogue) requested(name, text string) (variable, error) {
	if problem, cure := c.unknownComponent(name); problem != "" {
		return variable{}, fmt.Errorf("%s; %s", problem, cure)
	}
	v := variable{name: name, releases: c.offered(name, Version{})}
	if text == "" {
		v.fitting = v.releases
		return v, nil
	}
	var err error
	if v.asked, err = parseVersion(text); err != nil {
		return variable{}, fmt.Errorf("%s: %w", name, err)
	}
	if c.isRelease(name, v.asked) {
		v.asked = c.spell(name, v.asked)
		v.fitting = []Version{v.asked}
	} else {
		v.fitting = c.offered(name, v.asked)
	}
	v.releases = slices.SortedFunc(slices.Values(slices.Concat(v.releases, v.fitting)), newestFirst)
	v.releases = slices.CompactFunc(v.releases, func(a, b Version) bool { return a.order(b) == 0 })
	return v, nil
}

func (v variable) fits(release Version) bool {
	_, found := slices.BinarySearchFunc(v.fitting, release, newestFirst)
	return found
}

// dependencies returns what any release of the requested components might bring in.
func (c *Catalogue) dependencies(request Request) map[string]bool {
	found := map[string]bool{}
	for queue := slices.Collect(maps.Keys(request)); len(queue) > 0; queue = queue[1:] {
		var needed []string
		if c.IsProvider(queue[0]) {
			needed = slices.Clone(c.cores)
		}
		for _, rule := range c.components[queue[0]].Requires {
			needed = append(needed, rule.Component)
		}
		for _, name := range needed {
			if _, asked := request[name]; !asked && !found[name] {
				found[name], queue = true, append(queue, name)
			}
		}
	}
	return found
}

func (p *problem) addRules(owner int, position map[string]int) {
	v := p.variables[owner]
	constraints := map[topic]*search.Constraint{}
	holders := map[limit]search.Set{}
	for i, release := range v.releases {
		for _, l := range p.catalogue.limitsOf(v.name, release) {
			target, takesPart := position[l.target]
			if !takesPart || !l.binds(p.policy) {
				continue
			}
			if holders[l] == nil {
				holders[l] = search.None(len(v.releases) + 1)
				constraint := constraints[l.topic()]
				if constraint == nil {
					constraint = &search.Constraint{Owner: owner, Target: target}
					constraints[l.topic()], p.rules = constraint, append(p.rules, constraint)
				}
				constraint.Clauses = append(constraint.Clauses, search.Clause{If: holders[l], Then: p.allowedBy(l, target)})
				p.limits[constraint] = append(p.limits[constraint], l)
			}
			holders[l].Add(i + 1)
		}
	}
}

// demand is a limit apart from who sets it. Many components make the same few demands of the core.
type demand struct {
	limit
	same, versions string
}

func (p *problem) allowedBy(l limit, target int) search.Set {
	d := demand{limit: l}
	if d.owner, d.rule = "", nil; l.rule != nil {
		d.same, d.versions = l.rule.Same, l.rule.Versions.words()
	}
	if p.allowed[d] == nil {
		p.allowed[d] = p.variables[target].where(p.catalogue.test(l), !l.needsTarget())
	}
	return p.allowed[d]
}

func (p *problem) exactly(variable int, release Version) *search.Constraint {
	return p.Restrict(variable, p.variables[variable].where(func(v Version) bool { return v.text == release.text }, false))
}

// best returns the newest pins that keep to the requests, or nil.
func (p *problem) best(requests []*search.Constraint) state {
	constraints := slices.Concat(requests, p.rules)
	values := p.Best(slices.Concat(constraints, p.Keep(constraints, p.documented())))
	if values == nil {
		return nil
	}
	s := state{}
	for i, value := range values {
		if v := p.variables[i]; value != absent {
			s[v.name] = v.releases[value-1]
		}
	}
	return s
}

// documented returns the wish that no component takes a release whose support is unknown.
func (p *problem) documented() []*search.Constraint {
	var wishes []*search.Constraint
	for i, v := range p.variables {
		component := p.catalogue.components[v.name]
		if p.policy == PolicyDeclared && slices.ContainsFunc(v.releases, component.undocumented) {
			wishes = append(wishes, p.Restrict(i, v.where(func(r Version) bool { return !component.undocumented(r) }, true)))
		}
	}
	return wishes
}
