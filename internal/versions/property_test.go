package versions

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	v1 "github.com/slipway-k8s/slipway/api/v1"
)

func (m *model) request() Request {
	request := Request{}
	for _, i := range m.random.Perm(len(m.parts))[:1+m.random.IntN(4)] {
		p := m.parts[i]
		release := p.releases[m.random.IntN(len(p.releases))]
		request[p.name] = m.pick("", "", spelt(release), fmt.Sprintf("1.%d", release/10), fmt.Sprintf("1.%d", 1+m.random.IntN(lastMinor)))
	}
	return request
}

func (m *model) lawsOf(request Request) (laws []law) {
	for i, p := range m.parts {
		if version, asked := request[p.name]; asked {
			fitting := slices.DeleteFunc(slices.Clone(p.releases), func(r int) bool { return !strings.HasPrefix(spelt(r), "v"+strings.TrimPrefix(version, "v")) })
			laws = append(laws, law{topic{owner: p.name}, func(choice []int) bool { return slices.Contains(fitting, choice[i]) }})
		}
	}
	return laws
}

// best picks as the manual says: documented releases first, then the newest, in the order of request, role and name.
func (m *model) best(choices [][]int, request Request, policy Policy) []int {
	order := []int{0, 1, 2, 3, 4}
	rank := func(i int) string {
		_, asked := request[m.parts[i].name]
		return fmt.Sprintf("%t %d %s", !asked, slices.Index([]string{"infrastructure", "bootstrap", "ipam", "core", "kubernetes", "addon"}, m.parts[i].role), m.parts[i].name)
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(rank(a), rank(b)) })
	score := func(choice []int) []int {
		scores := make([]int, 2*len(order))
		for place, i := range order {
			if p := m.parts[i]; policy == PolicyDeclared && choice[i] != 0 && len(p.documented) > 0 && !p.documented[choice[i]/10] {
				scores[place] = -1
			}
			scores[len(order)+place] = cmp.Or(choice[i], 100)
		}
		return scores
	}
	return slices.MaxFunc(choices, func(a, b []int) int { return slices.Compare(score(a), score(b)) })
}

func pinsOf(solution []v1.Pin) Pins {
	pins := Pins{}
	for _, pin := range solution {
		pins[pin.Name] = pin.Version
	}
	return pins
}

func TestSolverAgreesWithBruteForceAndClashesAreMinimal(t *testing.T) {
	t.Parallel()
	solved, clashes, largest := 0, 0, 0
	for seed := range uint64(400) {
		m := newModel(seed, 2)
		c, request := m.catalogue(t), m.request()
		for _, policy := range []Policy{PolicyDeclared, PolicyContract} {
			about := []any{"seed %d, %s, %v\n%s", seed, policy, request, m}
			laws := slices.Concat(m.lawsOf(request), m.lawsUnder(policy))
			solution, err := c.Solve(request, policy)
			if choices := m.choices(laws); len(choices) > 0 {
				solved++
				require.NoError(t, err, about...)
				require.Equal(t, m.pins(m.best(choices, request, policy)), pinsOf(solution), about...)
				require.Empty(t, checked(c, pinsOf(solution), "").Errors(), about...)
				for _, pin := range solution {
					require.True(t, pin.Version == pin.Newest || pin.Why != "", about...)
				}
				continue
			}

			clash, isClash := errors.AsType[*Clash](err)
			require.True(t, isClash, about...)
			clashes, largest = clashes+1, max(largest, len(clash.Rules))
			require.Len(t, clash.Rules, len(clash.topics), about...)
			named := slices.DeleteFunc(laws, func(l law) bool { return !slices.Contains(clash.topics, l.topic) })
			require.Empty(t, m.choices(named), about...)
			for _, spared := range clash.topics {
				require.NotEmpty(t, m.choices(slices.DeleteFunc(slices.Clone(named), func(l law) bool { return l.topic == spared })), about...)
			}
			require.Equal(t, len(m.choices(slices.Concat(m.lawsOf(request), m.lawsUnder(PolicyContract)))) > 0, clash.ContractFits, about...)
			m.requireNearest(t, request, clash.Nearest, policy, about)
		}
	}
	t.Logf("%d solved, %d clashes of up to %d rules", solved, clashes, largest)
	require.Greater(t, solved, 200)
	require.Greater(t, clashes, 200)
	require.GreaterOrEqual(t, largest, 5)
}

// requireNearest holds that the nearest request works, and changes one version where that is enough.
func (m *model) requireNearest(t *testing.T, request, nearest Request, policy Policy, about []any) {
	t.Helper()
	require.NotEmpty(t, m.choices(slices.Concat(m.lawsOf(nearest), m.lawsUnder(policy))), about...)
	for name, version := range request {
		loosened := Request(Pins(request).with(name, ""))
		if version != "" && len(m.choices(slices.Concat(m.lawsOf(loosened), m.lawsUnder(policy)))) > 0 {
			require.Len(t, nearest, len(request), about...)
			require.Equal(t, len(request)-1, unchanged(nearest, request), about...)
		}
	}
}

func TestCheckAgreesWithBruteForce(t *testing.T) {
	t.Parallel()
	for seed := range uint64(200) {
		m := newModel(seed, 2)
		c := m.catalogue(t)
		for range 5 {
			var choice []int
			for _, p := range m.parts {
				choice = append(choice, p.releases[m.random.IntN(len(p.releases))])
			}
			broken := func(l law) bool { return !l.holds(choice) }
			refused := checked(c, m.pins(choice), "").Refused()
			require.Equal(t, slices.ContainsFunc(m.lawsUnder(PolicyContract), broken), refused, "seed %d, %v", seed, choice)
			if !refused && slices.ContainsFunc(m.laws, broken) {
				require.NotEmpty(t, c.Undeclared(m.pins(choice)), "seed %d, %v", seed, choice)
			}
		}
	}
}

// follows reports whether one step, of any number of parts, leads from a choice to another.
func (m *model) follows(from, to []int) bool {
	for i, p := range m.parts {
		if to[i] < from[i] || p.maxMinors > 0 && to[i]/10-from[i]/10 > p.maxMinors {
			return false
		}
	}
	return true
}

func TestAPathIsFoundExactlyWhereThereIsOneAndEachStepIsValid(t *testing.T) {
	t.Parallel()
	found, blocked := 0, 0
	for seed := range uint64(400) {
		m := newModel(seed, 1)
		valid := slices.DeleteFunc(m.choices(m.laws), func(choice []int) bool { return slices.Contains(choice, 0) })
		if len(valid) < 2 {
			continue
		}
		start, goal := valid[0], valid[len(valid)-1]
		if slices.ContainsFunc([]int{0, 1, 2, 3, 4}, func(i int) bool { return goal[i] < start[i] }) {
			continue
		}
		// The choices are in order, so each comes after all that could lead to it.
		reached := [][]int{start}
		for _, choice := range valid[1:] {
			if slices.ContainsFunc(reached, func(from []int) bool { return m.follows(from, choice) }) {
				reached = append(reached, choice)
			}
		}
		steps, err := m.catalogue(t).Path(m.pins(start), Request(m.pins(goal)), PolicyDeclared)
		if !slices.Equal(reached[len(reached)-1], goal) {
			blocked++
			require.ErrorAs(t, err, new(*Blocked), "seed %d", seed)
			continue
		}
		found++
		require.NoError(t, err, "seed %d", seed)
		at := start
		for _, step := range steps {
			next := slices.IndexFunc(valid, func(choice []int) bool { return fmt.Sprint(m.pins(choice)) == fmt.Sprint(step.Pins) })
			require.True(t, next >= 0 && m.follows(at, valid[next]), "seed %d: %v", seed, step)
			at = valid[next]
		}
		require.Equal(t, goal, at, "seed %d", seed)
	}
	t.Logf("%d found, %d blocked", found, blocked)
	require.Greater(t, found, 40)
	require.Greater(t, blocked, 40)
}
