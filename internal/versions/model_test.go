package versions

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// model is a random catalogue, together with what its rules mean. The meaning is written
// a second time here, on plain numbers, so that it shares no mistake with the solver.
type model struct {
	random *rand.Rand
	parts  []*part
	laws   []law
}

// A release 1.M.P is the number 10M+P. None is 0.
const lastMinor = 4

type part struct {
	name, role string
	releases   []int
	// documented has the minors that some declared rule is about.
	documented map[int]bool
	maxMinors  int
	lists      map[string][]string
}

// law is one rule, as a test of a whole choice of releases.
type law struct {
	topic
	holds func(choice []int) bool
}

func spelt(release int) string { return fmt.Sprintf("v1.%d.%d", release/10, release%10) }

func newModel(seed uint64, patches int) *model {
	m := &model{random: rand.New(rand.NewPCG(seed, 1))}
	for i, role := range []string{roleCore, "infrastructure", m.pick("ipam", "infrastructure"), "kubernetes", m.pick("addon", "bootstrap")} {
		p := &part{name: fmt.Sprintf("%c%d", 'a'+m.random.IntN(3), i), role: role, documented: map[int]bool{}, lists: map[string][]string{}}
		for _, n := range m.random.Perm(lastMinor * patches)[:2+m.random.IntN(3)] {
			p.releases = append(p.releases, 10*(1+n/patches)+n%patches)
			p.add("releases", "versions: [%s]", spelt(p.releases[len(p.releases)-1]))
		}
		slices.Sort(p.releases)
		if p.maxMinors = m.random.IntN(3); p.maxMinors > 0 {
			p.add("upgrades", "maxMinors: %d", p.maxMinors)
		}
		m.parts = append(m.parts, p)
	}
	m.addContracts()
	for owner := range m.parts {
		for target := range m.parts {
			if owner != target && m.random.IntN(5) == 0 {
				m.addDeclared(owner, target)
			}
			if owner != target && m.random.IntN(10) == 0 {
				m.addRequirement(owner, target)
			}
		}
	}
	return m
}

func (m *model) pick(choices ...string) string { return choices[m.random.IntN(len(choices))] }

func (m *model) span() (low, high int) {
	low = 1 + m.random.IntN(lastMinor)
	return low, low + m.random.IntN(lastMinor-low+1)
}

func (p *part) add(list, format string, args ...any) {
	p.lists[list] = append(p.lists[list], "{source: s, "+fmt.Sprintf(format, args...)+"}")
}

// addLaw says that while the owner is of a minor from first to last, the target's minor passes a test.
func (m *model) addLaw(kind limitKind, owner, target, first, last int, passes func(own, other int) bool) {
	needed := kind == requirement || kind == coreRequirement
	m.laws = append(m.laws, law{topic{kind, m.parts[owner].name, m.parts[target].name}, func(choice []int) bool {
		own, other := choice[owner]/10, choice[target]/10
		return own < first || own > last || other == 0 && !needed || other != 0 && passes(own, other)
	}})
}

// addContracts has the core take the old contract and API up to one minor, and the new ones from another.
func (m *model) addContracts() {
	firstNew, lastOld := m.span()
	for minor := 1; minor <= lastMinor; minor++ {
		served := slices.DeleteFunc([]string{"old", "new"}, func(api string) bool { return api == "old" && minor > lastOld || api == "new" && minor < firstNew })
		m.parts[0].add("contracts", "releases: 1.%d, implements: %s, accepts: [%s]", minor, served[0], served[len(served)-1])
		m.parts[0].add("apis", "releases: 1.%d, served: [%s, always]", minor, strings.Join(served, ", "))
	}
	takesOld, takesNew := func(_, core int) bool { return core <= lastOld }, func(_, core int) bool { return core >= firstNew }
	for i, p := range m.parts {
		if !slices.Contains(providerRoles, p.role) {
			continue
		}
		m.addLaw(coreRequirement, i, 0, 1, lastMinor, func(int, int) bool { return true })
		switched, lastKnown := m.span()
		p.add("contracts", "releases: 1.0..1.%d, implements: old", switched-1)
		p.add("contracts", "releases: 1.%d..1.%d, implements: new", switched, lastKnown)
		m.addLaw(contractLimit, i, 0, 1, switched-1, takesOld)
		m.addLaw(contractLimit, i, 0, switched, lastKnown, takesNew)
		m.addLaw(presumedContract, i, 0, lastKnown+1, lastMinor, takesNew)
		if first, last := m.span(); m.random.IntN(4) == 0 {
			p.add("needsAPI", "releases: 1.%d..1.%d, component: %s, api: new", first, last, m.parts[0].name)
			m.addLaw(apiLimit, i, 0, first, last, takesNew)
		}
	}
}

func (m *model) addDeclared(owner, target int) {
	p, other := m.parts[owner], m.parts[target].name
	ceiling := 0
	for minor := lastMinor; minor >= 1; minor-- {
		low, high := m.span()
		switch roll := m.random.IntN(8); {
		case roll < 2:
			if limit := ceiling; limit > 0 {
				m.addLaw(presumedCeiling, owner, target, minor, minor, func(_, other int) bool { return other <= limit })
			}
			continue
		case roll == 2:
			p.add("declared", "releases: 1.%d, component: %s, same: minor", minor, other)
			m.addLaw(declaredSupport, owner, target, minor, minor, func(own, other int) bool { return own == other })
			ceiling = 0
		default:
			kind := map[bool]limitKind{true: exclusiveSupport, false: declaredSupport}[roll == 3]
			p.add("declared", "releases: 1.%d, component: %s, versions: 1.%d..1.%d, only: %t", minor, other, low, high, roll == 3)
			m.addLaw(kind, owner, target, minor, minor, func(_, other int) bool { return low <= other && other <= high })
			ceiling = high
		}
		p.documented[minor] = true
	}
}

func (m *model) addRequirement(owner, target int) {
	first, last := m.span()
	low, _ := m.span()
	m.parts[owner].add("requires", "releases: 1.%d..1.%d, component: %s, versions: 1.%d..", first, last, m.parts[target].name, low)
	m.addLaw(requirement, owner, target, first, last, func(_, other int) bool { return other >= low })
}

func (m *model) String() string {
	var text strings.Builder
	text.WriteString("format: 1\nsources: {s: {document: d, read: unknown, evidence: first-hand}}\ncomponents:\n")
	for _, p := range m.parts {
		fmt.Fprintf(&text, "- name: %s\n  role: %s\n", p.name, p.role)
		for list, entries := range p.lists {
			fmt.Fprintf(&text, "  %s: [%s]\n", list, strings.Join(entries, ", "))
		}
	}
	return text.String()
}

func (m *model) catalogue(t *testing.T) *Catalogue {
	t.Helper()
	c, err := new(Catalogue).Override([]byte(m.String()))
	require.NoError(t, err)
	return c
}

// lawsUnder returns those that a policy enforces.
func (m *model) lawsUnder(policy Policy) []law {
	return slices.DeleteFunc(slices.Clone(m.laws), func(l law) bool {
		return policy == PolicyContract && slices.Contains([]limitKind{declaredSupport, presumedContract, presumedCeiling}, l.kind)
	})
}

// choices returns every way to give each part a release or none that keeps to the laws.
func (m *model) choices(laws []law) (valid [][]int) {
	choice := make([]int, len(m.parts))
	var fill func(i int)
	fill = func(i int) {
		if i == len(choice) {
			if !slices.ContainsFunc(laws, func(l law) bool { return !l.holds(choice) }) {
				valid = append(valid, slices.Clone(choice))
			}
			return
		}
		for _, choice[i] = range append([]int{0}, m.parts[i].releases...) {
			fill(i + 1)
		}
	}
	fill(0)
	return valid
}

func (m *model) pins(choice []int) Pins {
	pins := Pins{}
	for i, release := range choice {
		if release != 0 {
			pins[m.parts[i].name] = spelt(release)
		}
	}
	return pins
}
