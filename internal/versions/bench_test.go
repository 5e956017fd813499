package versions

import (
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

const (
	solveTarget    = 50 * time.Millisecond
	slowdownTarget = 20
	growth         = 10
)

// BenchmarkSolve asks for every component at once, and fails if a target is missed. Under the
// declared policy they clash, so that case includes finding the rules and the nearest request.
func BenchmarkSolve(b *testing.B) {
	sizes := []struct {
		name      string
		catalogue *Catalogue
	}{
		{"builtin", Builtin()},
		{"10x-components", grown(b, isHub)},
		{"10x-releases", grown(b, anyComponent)},
	}
	for _, policy := range []Policy{PolicyContract, PolicyDeclared} {
		var builtin time.Duration
		for _, size := range sizes {
			b.Run(fmt.Sprintf("%s/%s", policy, size.name), func(b *testing.B) {
				request, releases := everything(size.catalogue)
				var err error
				for b.Loop() {
					_, err = size.catalogue.Solve(request, policy)
				}
				require.Equal(b, policy == PolicyDeclared, errors.As(err, new(*Clash)), "%v", err)
				each := b.Elapsed() / time.Duration(b.N)
				b.ReportMetric(float64(len(request)), "components")
				b.ReportMetric(float64(releases), "releases")
				if size.catalogue == Builtin() {
					builtin = each
					require.Less(b, each, solveTarget, "target missed")
				} else if builtin > 0 {
					slowdown := float64(each) / float64(builtin)
					b.ReportMetric(slowdown, "x-builtin")
					require.LessOrEqual(b, slowdown, float64(slowdownTarget), "target missed")
				}
			})
		}
	}
}

// The benchmark is run seldom, so this tells of a rule that its catalogues break.
func TestTheBenchmarksCataloguesAreValid(t *testing.T) {
	_, builtin := everything(Builtin())
	for _, deepen := range []func(Component) bool{isHub, anyComponent} {
		_, releases := everything(grown(t, deepen))
		require.Greater(t, releases, (growth-1)*builtin)
	}
}

func isHub(c Component) bool {
	return slices.Contains([]string{roleCore, "kubernetes", "distribution"}, c.Role)
}

func anyComponent(Component) bool { return true }

func everything(c *Catalogue) (request Request, releases int) {
	request = Request{}
	for name, listed := range c.releases {
		if len(listed) > 0 {
			request[name], releases = "", releases+len(listed)
		}
	}
	return request, releases
}

// grown returns a catalogue with ten times the releases. Components that
// are to deepen get more patches, and the others get copies with their rules.
func grown(tb testing.TB, deepen func(Component) bool) *Catalogue {
	tb.Helper()
	f := file{Sources: Builtin().sources}
	for _, c := range Builtin().components {
		if deepen(c) {
			f.Components = append(f.Components, withMorePatches(c))
			continue
		}
		for n := range growth {
			rename := func(name string) string {
				if n == 0 || deepen(Builtin().components[name]) {
					return name
				}
				return fmt.Sprintf("%s-%d", name, n)
			}
			f.Components = append(f.Components, renamed(c, rename))
		}
	}
	c, err := new(Catalogue).with(f)
	require.NoError(tb, err)
	return c
}

func withMorePatches(c Component) Component {
	c.Releases = slices.Clone(c.Releases)
	for i, list := range c.Releases {
		c.Releases[i].Versions, c.Releases[i].SHA256 = nil, ""
		for _, v := range list.Versions {
			for n := range growth {
				if v.exact() {
					c.Releases[i].Versions = append(c.Releases[i].Versions, v.withPatch(v.numbers[2]+100*n))
				} else {
					c.Releases[i].Versions = append(c.Releases[i].Versions, v)
				}
			}
		}
	}
	return c
}

func renamed(c Component, rename func(string) string) Component {
	c.Name = rename(c.Name)
	for _, rules := range []*[]Rule{&c.Requires, &c.Declared, &c.BuiltAgainst, &c.Reported, &c.Ships} {
		*rules = slices.Clone(*rules)
		for i := range *rules {
			(*rules)[i].Component = rename((*rules)[i].Component)
		}
	}
	if c.ReleasedWith != "" {
		c.Releases, c.ReleasedWith = Builtin().components[c.ReleasedWith].Releases, ""
	}
	return c
}
