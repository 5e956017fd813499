package versions

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"
)

// Companion is the release of an add-on for one Kubernetes minor, and where it is.
type Companion struct {
	Version string
	// Source is a chart's repository, with Chart, a manifest's URL, with SHA256, or an image's repository.
	Source, Chart, SHA256 string
	// Undeclared is set when no release that can be reached says that it supports that minor.
	Undeclared bool
}

// Companion picks the newest release of an add-on that is made for workload clusters
// of Kubernetes 1.<minor>, and that can be reached from the one that runs, if any does.
// Where none is, it picks the newest that is not made only for later ones.
func (c *Catalogue) Companion(name string, minor int, running string) (Companion, error) {
	component, kubernetes := c.components[name], Version{numbers: []int{1, minor}}
	releases := slices.DeleteFunc(c.offered(name, Version{}), func(v Version) bool {
		return component.Upstream.Manifest != "" && c.checksumOf(name, v) == ""
	})
	if from, err := parseVersion(running); err == nil {
		releases = slices.DeleteFunc(releases, func(v Version) bool { return v.order(from) <= 0 || !component.reaches(from, v) })
		releases = append(releases, from)
	}
	if len(releases) == 0 {
		return Companion{}, fmt.Errorf("the catalogue has no release of %s", name)
	}
	fits := func(v Version) bool { return component.ageBeside(v, kubernetes) == 0 && !component.undocumented(v) }
	i := slices.IndexFunc(releases, fits)
	if i < 0 {
		i = slices.IndexFunc(releases, func(v Version) bool { return component.ageBeside(v, kubernetes) <= 0 })
	}
	if i < 0 {
		i = len(releases) - 1
	}
	chosen := releases[i]
	companion := Companion{Version: chosen.text, Undeclared: !fits(chosen)}
	switch from := component.Upstream; {
	case from.Manifest != "":
		companion.Source, companion.SHA256 = strings.ReplaceAll(from.Manifest, "{version}", chosen.text), c.checksumOf(name, chosen)
	case from.HelmRepository != "":
		companion.Source, companion.Chart = from.HelmRepository, from.Chart
	case from.Image != "" && component.Role == roleChart:
		companion.Source, companion.Chart = "oci://"+path.Dir(from.Image), path.Base(from.Image)
	case from.Image != "":
		companion.Source = from.Image
	default:
		return Companion{}, fmt.Errorf("the catalogue does not say where the chart of %s is", name)
	}
	return companion, nil
}

func (c *Catalogue) checksumOf(name string, v Version) string {
	for _, releases := range c.components[name].Releases {
		if releases.SHA256 != "" && releases.Versions[0].order(v) == 0 {
			return releases.SHA256
		}
	}
	return ""
}

// reaches reports whether one upgrade may go from a release to a later one.
func (c Component) reaches(from, to Version) bool {
	return !slices.ContainsFunc(c.Upgrades, func(rule Upgrade) bool {
		return rule.covers(to) && rule.MaxMinors > 0 && (to.number(0) != from.number(0) || to.number(1)-from.number(1) > rule.MaxMinors)
	})
}

// ageBeside is negative if a release is made only for older workload clusters, and positive if only for newer ones.
func (c Component) ageBeside(v, kubernetes Version) int {
	for _, rule := range c.Declared {
		switch {
		case !rule.covers(v) || rule.Component != kubernetesName || rule.Cluster == managementCluster:
		case rule.Same != "":
			return cmp.Compare(v.number(1), kubernetes.number(1))
		case rule.Versions.tooNew(kubernetes):
			return -1
		case rule.Versions.tooOld(kubernetes):
			return 1
		}
	}
	return 0
}
