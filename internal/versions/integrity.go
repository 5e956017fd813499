package versions

import (
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/slipway-k8s/slipway/internal/finding"
)

const (
	workloadCluster   = "workload"
	managementCluster = "management"
	samePatch         = "patch"
)

var (
	evidences   = []string{string(FirstHand), string(PinList), string(SecondHand)}
	skewedParts = []string{"api-server", kubelet, "kube-proxy", "controller-manager", "scheduler", "cloud-controller-manager", "kubectl"}
)

// checker finds facts that are incomplete or that point at nothing.
type checker struct {
	sources, components []string
	problems            []string
}

func (c *Catalogue) problems() []string {
	check := &checker{sources: slices.Sorted(maps.Keys(c.sources)), components: slices.Sorted(maps.Keys(c.components))}
	for _, name := range check.sources {
		source, where := c.sources[name], "source "+finding.Quote(name)
		check.that(source.Document != "", where, "it names no document; add one")
		check.that(readPattern.MatchString(source.Read), where, `"read" is no date; write one like 2026-08-22, 2026-08 or unknown`)
		check.among(evidences, where, "evidence", string(source.Evidence))
	}
	for _, name := range check.components {
		check.component(c.components[name])
	}
	return check.problems
}

func (k *checker) component(c Component) {
	where := "component " + finding.Quote(c.Name)
	k.that(len(validation.IsDNS1123Label(c.Name)) == 0, where, "that is no name; use lower-case letters, digits and hyphens")
	k.among(roles, where, "role", c.Role)
	if c.ReleasedWith != "" {
		k.among(k.components, where+": releasedWith", "component", c.ReleasedWith)
	}
	c.Upstream.check(k, where+": upstream")
	for i, releases := range c.Releases {
		entry := where + ": " + finding.Element("releases", i)
		k.among(k.sources, entry, "source", releases.Source)
		k.that(len(releases.Versions) > 0, entry, `it names no release; add "versions"`)
		k.that(releases.SHA256 == "" || len(releases.Versions) == 1, entry, `a checksum is of one release; list the others apart`)
	}
	checkFacts(k, where+": lifecycle", c.Lifecycle)
	checkFacts(k, where+": contracts", c.Contracts)
	checkFacts(k, where+": apis", c.APIs)
	checkFacts(k, where+": needsAPI", c.NeedsAPI)
	checkFacts(k, where+": requires", c.Requires)
	checkFacts(k, where+": declared", c.Declared)
	checkFacts(k, where+": builtAgainst", c.BuiltAgainst)
	checkFacts(k, where+": reported", c.Reported)
	checkFacts(k, where+": ships", c.Ships)
	checkFacts(k, where+": upgrades", c.Upgrades)
	checkFacts(k, where+": skew", c.Skew)
	checkFacts(k, where+": defects", c.Defects)
}

type checkable interface {
	source() string
	check(k *checker, where string)
}

func checkFacts[F checkable](k *checker, list string, facts []F) {
	for i, fact := range facts {
		where := finding.Element(list, i)
		k.among(k.sources, where, "source", fact.source())
		fact.check(k, where)
	}
}

func (k *checker) that(holds bool, where, problem string) {
	if !holds {
		k.problems = append(k.problems, where+": "+problem)
	}
}

func (k *checker) among(known []string, where, what, value string) {
	if slices.Contains(known, value) {
		return
	}
	problem := fmt.Sprintf("unknown %s %s", what, finding.Quote(value))
	// Looking for a likely slip is slow, and later problems are only counted.
	if len(k.problems) < maxProblems {
		problem += "; " + finding.Pick(value, known)
	}
	k.that(false, where, problem)
}

func (f Fact) source() string { return f.Source }

func (l Lifecycle) check(k *checker, where string) {
	k.that(l.Releases.given(), where, `dates belong to a series; add "releases"`)
}

func (c Contract) check(k *checker, where string) {
	k.that(c.Implements != "", where, `it names no contract; add "implements"`)
}

func (a API) check(k *checker, where string) {
	k.that(len(a.Served) > 0, where, `it names no API version; add "served"`)
	k.that(a.Storage == "" || slices.Contains(a.Served, a.Storage), where, `the storage version is not served; add it to "served"`)
}

func (n APINeed) check(k *checker, where string) {
	k.among(k.components, where, "component", n.Component)
	k.that(n.API != "", where, `it names no API version; add "api"`)
}

func (r Rule) check(k *checker, where string) {
	k.among(k.components, where, "component", r.Component)
	k.that(!r.Versions.given() || r.Same == "", where, `it has both "versions" and "same"; keep one`)
	if r.Same != "" {
		k.among([]string{"minor", samePatch}, where, `value of "same"`, r.Same)
	}
	if r.Cluster != "" {
		k.among([]string{workloadCluster, managementCluster}, where, "cluster", r.Cluster)
	}
}

func (u Upgrade) check(k *checker, where string) {
	k.that(u.MaxMinors >= 0, where, `"maxMinors" is negative; give 1 or more`)
	k.that(u.From.given() || u.MaxMinors != 0 || u.NoDowngrade, where, `it limits nothing; add "from", "maxMinors" or "noDowngrade"`)
}

func (s Skew) check(k *checker, where string) {
	k.that(s.Behind >= 0 && s.Ahead >= 0, where, "a count of minors is negative; give 0 or more")
	k.that(len(s.Parts) > 0, where, `it names no part; add "parts"`)
	for _, part := range s.Parts {
		k.among(skewedParts, where, "part", part)
	}
}

func (d Defect) check(k *checker, where string) {
	k.that(d.Problem != "" && d.Cure != "", where, `give both "problem" and "cure"`)
	if d.Component != "" || d.Versions.given() {
		k.among(k.components, where, "component", d.Component)
	}
}
