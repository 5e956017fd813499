package versions

import (
	"maps"
	"slices"

	v1 "github.com/slipway-k8s/slipway/api/v1"
)

// Request gives each wanted component a series such as 1.35, an exact release, or "" for any.
type Request map[string]string

// Items returns the request as NAME or NAME@VERSION, by name.
func (r Request) Items() []string {
	var items []string
	for _, name := range slices.Sorted(maps.Keys(r)) {
		if r[name] != "" {
			name += "@" + r[name]
		}
		items = append(items, name)
	}
	return items
}

// Solve returns the newest releases that fit together, with what they need. Requested
// components choose first, in the order of their roles. Where nothing fits, the error is a
// *Clash; any other error is a mistake in the request. An exact version need not be listed.
func (c *Catalogue) Solve(request Request, policy Policy) ([]v1.Pin, error) {
	p, err := c.newProblem(request, policy)
	if err != nil {
		return nil, err
	}
	s := p.best(p.requests)
	if s == nil {
		return nil, p.clash(request)
	}
	c.addCharts(s, policy)
	return c.newExplainer(s, p).pins(), nil
}

// addCharts adds the charts that pinned components name. They come last, so that none holds anything back.
func (c *Catalogue) addCharts(s state, policy Policy) {
	for _, name := range c.inOrder(roles, maps.Keys(s)) {
		for _, chart := range c.chartsOf(name) {
			if _, pinned := s[chart]; pinned {
				continue
			}
			releases := c.offered(chart, Version{})
			if i := slices.IndexFunc(releases, func(v Version) bool { return len(c.broken(s.with(chart, v), policy)) == 0 }); i >= 0 {
				s[chart] = releases[i]
			}
		}
	}
}

func (c *Catalogue) chartsOf(name string) []string {
	var charts []string
	for _, rule := range c.components[name].Declared {
		if c.Role(rule.Component) == roleChart && !slices.Contains(charts, rule.Component) {
			charts = append(charts, rule.Component)
		}
	}
	return charts
}
