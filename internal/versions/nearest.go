package versions

import (
	"slices"

	"github.com/slipway-k8s/slipway/internal/versions/search"
)

// nearest returns a request with a solution, changed as little as it finds a way to.
// Each request in the conflict gets a turn at being the first to give way.
func (p *problem) nearest(request Request, conflict []*search.Constraint) Request {
	var best Request
	for i, yielding := range slices.Backward(p.requests) {
		if !slices.Contains(conflict, yielding) {
			continue
		}
		relaxed := p.relax(request, slices.Concat(p.requests[:i], p.requests[i+1:], []*search.Constraint{yielding}))
		if best == nil || len(relaxed) > len(best) || len(relaxed) == len(best) && unchanged(relaxed, request) > unchanged(best, request) {
			best = relaxed
		}
	}
	return best
}

func unchanged(relaxed, request Request) (count int) {
	for name, version := range relaxed {
		if request[name] == version {
			count++
		}
	}
	return count
}

// relax keeps as many components as it can, then as many of their versions, and moves the other versions.
func (p *problem) relax(request Request, inOrder []*search.Constraint) Request {
	var present, versions []*search.Constraint
	for _, wish := range inOrder {
		present = append(present, p.Restrict(wish.Owner, p.variables[wish.Owner].where(Range{}.holds, false)))
	}
	present = p.Keep(p.rules, present)
	for _, wish := range present {
		versions = append(versions, p.requests[wish.Owner])
	}
	held := slices.Concat(p.rules, present)
	kept := map[*search.Constraint]bool{}
	for _, wish := range p.Keep(held, versions) {
		kept[wish], held = true, append(held, wish)
	}

	relaxed := Request{}
	for _, wish := range versions {
		v := p.variables[wish.Owner]
		if kept[wish] {
			relaxed[v.name] = request[v.name]
			continue
		}
		closest := v.closest(p.Possible(held, wish.Owner))
		held = append(held, p.exactly(wish.Owner, closest))
		if !v.asked.exact() && closest.prerelease == "" {
			closest = closest.series()
		}
		relaxed[v.name] = closest.text
	}
	return relaxed
}

// closest returns the possible release that is fewest minors from the one asked for, and the newer of two.
func (v variable) closest(possible []int) Version {
	distance := func(value int) []int {
		release := v.releases[value-1]
		majors, minors := release.number(0)-v.asked.number(0), release.number(1)-v.asked.number(1)
		if majors != 0 {
			// Of another major, the end that faces the request is closest.
			return []int{max(majors, -majors), majors * release.number(1)}
		}
		return []int{0, max(minors, -minors)}
	}
	return v.releases[slices.MinFunc(possible, func(a, b int) int { return slices.Compare(distance(a), distance(b)) })-1]
}
