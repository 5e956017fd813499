package versions

import (
	"maps"
	"slices"

	"github.com/slipway-k8s/slipway/internal/versions/search"
)

// destination gives the requested components their newest releases, and then holds the others close to the start.
func (c *Catalogue) destination(start state, to Request, policy Policy) (state, error) {
	request, err := c.requestFrom(start, to, policy)
	if err != nil {
		return nil, err
	}
	p, err := c.newProblem(request, policy)
	if err != nil {
		return nil, err
	}
	var named, others []int
	var forwards []*search.Constraint
	for i := range p.requests {
		v := &p.variables[i]
		forward := p.Restrict(i, v.where(func(r Version) bool { return r.order(start[v.name]) >= 0 }, false))
		if _, isNamed := to[v.name]; isNamed {
			named, forwards = append(named, i), append(forwards, forward)
		} else {
			others, p.requests[i], v.installed = append(others, i), forward, true
		}
	}
	held := slices.Concat(p.requests, p.rules)
	if !p.Solvable(held) {
		return nil, &Blocked{Reasons: p.sayConflict(p.Conflict(held)).Rules}
	}
	held = append(held, p.Keep(held, forwards)...)
	held = append(held, p.Keep(held, slices.DeleteFunc(p.documented(), func(wish *search.Constraint) bool { return slices.Contains(others, wish.Owner) }))...)

	var chosen []*search.Constraint
	for _, i := range slices.Concat(named, others) {
		v, possible := p.variables[i], p.Possible(slices.Concat(held, chosen), i)
		release := v.releases[possible[0]-1]
		if oldest := v.releases[possible[len(possible)-1]-1]; v.installed && oldest.order(v.asked) == 0 {
			release = oldest
		} else if v.installed {
			release = v.closest(possible)
		}
		chosen = append(chosen, p.exactly(i, release))
	}
	return p.best(chosen), nil
}

// requestFrom adds the start's other components to a request, unless that clashes by itself.
func (c *Catalogue) requestFrom(start state, to Request, policy Policy) (Request, error) {
	request := Request{}
	for _, name := range slices.Sorted(maps.Keys(to)) {
		v, err := c.requested(name, to[name])
		if err != nil {
			return nil, err
		}
		request[name] = to[name]
		// A series is no reason to go back from a release that the catalogue does not list yet.
		if now, pinned := start[name]; pinned && v.asked.names(now) && (len(v.fitting) == 0 || now.order(v.fitting[0]) > 0) {
			request[name] = now.text
		}
	}
	p, err := c.newProblem(request, policy)
	if err != nil {
		return nil, err
	}
	if !p.Solvable(p.requests, p.rules) {
		return nil, p.clash(request)
	}
	whole := Request(start.pins())
	maps.Copy(whole, request)
	return whole, nil
}
