package versions

import (
	"fmt"
	"slices"
	"strings"

	"github.com/slipway-k8s/slipway/internal/versions/search"
)

// Clash says why a request has no solution.
type Clash struct {
	// Rules cannot all hold, though they can without any one of them.
	Rules []string `json:"rules"`
	// Nearest is the closest request that has a solution. It is empty if nothing is left of it.
	Nearest Request `json:"nearest"`
	// ContractFits is set if the request has a solution under PolicyContract.
	ContractFits bool `json:"contractFits"`

	// topics has the subject of each of Rules. That of a request has no target.
	topics []topic
}

func (c *Clash) Error() string {
	text := "no versions fit: " + strings.Join(c.Rules, "; ")
	if len(c.Nearest) > 0 {
		text += ". The nearest request that works is " + strings.Join(c.Nearest.Items(), " ")
	}
	return text
}

func (p *problem) clash(request Request) *Clash {
	conflict := p.Conflict(slices.Concat(p.requests, p.rules))
	clash := p.sayConflict(conflict)
	clash.Nearest = p.nearest(request, conflict)
	firm := slices.DeleteFunc(slices.Clone(p.rules), func(c *search.Constraint) bool { return !p.limits[c][0].binds(PolicyContract) })
	clash.ContractFits = p.Solvable(p.requests, firm)
	return clash
}

// sayConflict words the requests first, and then the rules.
func (p *problem) sayConflict(conflict []*search.Constraint) *Clash {
	clash := new(Clash)
	for _, constraint := range slices.Concat(p.requests, p.rules) {
		if !slices.Contains(conflict, constraint) {
			continue
		}
		if limits, isRule := p.limits[constraint]; isRule {
			clash.Rules, clash.topics = append(clash.Rules, p.sayRule(constraint, conflict)), append(clash.topics, limits[0].topic())
		} else {
			v := p.variables[constraint.Owner]
			clash.Rules, clash.topics = append(clash.Rules, v.sayRequest()), append(clash.topics, topic{owner: v.name})
		}
	}
	return clash
}

func (v variable) sayRequest() string {
	if v.installed {
		return fmt.Sprintf("%s is at %s, and goes back only if that is asked for", v.name, v.asked)
	}
	text := strings.TrimSpace(v.name+" "+v.asked.text) + " is asked for"
	if len(v.fitting) == 0 {
		text += ", but the catalogue lists no release of it"
	}
	return text
}

// sayRule speaks only of the owner's releases that the rest of the conflict leaves open.
func (p *problem) sayRule(rule *search.Constraint, conflict []*search.Constraint) string {
	others := slices.DeleteFunc(slices.Clone(conflict), func(c *search.Constraint) bool { return c == rule })
	var releases []Version
	var limits []limit
	for _, value := range p.Possible(others, rule.Owner) {
		for i, clause := range rule.Clauses {
			if clause.If.Has(value) {
				releases, limits = append(releases, p.variables[rule.Owner].releases[value-1]), append(limits, p.limits[rule][i])
			}
		}
	}
	text := p.catalogue.say(slices.CompactFunc(releases, func(a, b Version) bool { return a.text == b.text }), limits...)
	if target := p.variables[rule.Target]; len(target.releases) == 0 {
		return fmt.Sprintf("%s, and the catalogue lists no release of %s", text, target.name)
	}
	return text
}
