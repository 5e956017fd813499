package versions

import (
	"cmp"
	"maps"
	"slices"
)

// index works out, once, what every question to the catalogue needs.
func (c *Catalogue) index() {
	c.releases, c.managers, c.cores = map[string][]Version{}, map[string][]string{}, nil
	for _, name := range c.Names() {
		var all []Version
		for _, releases := range c.listsOf(name) {
			all = append(all, releases.Versions...)
		}
		slices.SortStableFunc(all, newestFirst)
		c.releases[name] = slices.CompactFunc(all, func(a, b Version) bool { return a.order(b) == 0 })

		for _, rule := range c.components[name].Declared {
			if rule.Cluster == managementCluster && rule.Same != "" && !slices.Contains(c.managers[rule.Component], name) {
				c.managers[rule.Component] = append(c.managers[rule.Component], name)
			}
		}
		if c.Role(name) == roleCore {
			c.cores = append(c.cores, name)
		}
	}
}

func newestFirst(a, b Version) int { return b.order(a) }

// Names lists the components.
func (c *Catalogue) Names() []string { return slices.Sorted(maps.Keys(c.components)) }

func (c *Catalogue) listsOf(name string) []Releases {
	component := c.components[name]
	other := c.components[component.ReleasedWith]
	return slices.Concat(component.Releases, other.Releases, []Releases{component.refreshed, other.refreshed})
}

// Spell returns a version as the catalogue writes that component's, with or without the "v".
func (c *Catalogue) Spell(component, version string) string {
	v, err := parseVersion(version)
	if err != nil || !c.isRelease(component, v) {
		return version
	}
	return c.spell(component, v).text
}

func (c *Catalogue) spell(name string, v Version) Version {
	releases := c.releases[name]
	if i := slices.IndexFunc(releases, func(r Version) bool { return len(r.numbers) == len(v.numbers) && v.names(r) }); i >= 0 {
		return releases[i]
	}
	if len(releases) > 0 {
		v.text = releases[0].prefix() + v.text[len(v.prefix()):]
	}
	return v
}

// isRelease tells a release from a series. A few projects number theirs like 9.2.
func (c *Catalogue) isRelease(name string, v Version) bool {
	releases := c.releases[name]
	return v.exact() || len(releases) > 0 && len(v.numbers) >= len(releases[0].numbers)
}

// offered returns the releases in a series that may be picked unasked, newest first:
// pre-releases only where there is nothing else. The zero Version is the series of all.
func (c *Catalogue) offered(name string, series Version) []Version {
	var stable, early []Version
	for _, release := range c.releases[name] {
		switch {
		case release.compare(series) != 0:
		case release.prerelease == "":
			stable = append(stable, release)
		default:
			early = append(early, release)
		}
	}
	if len(stable) == 0 {
		return early
	}
	return stable
}

func (c *Catalogue) newestOf(name string, series Version) (newest Version, known bool) {
	if releases := c.offered(name, series); len(releases) > 0 {
		return releases[0], true
	}
	return Version{}, false
}

func (f Fact) covers(v Version) bool { return f.Releases.holds(v) }

// factOf returns the first of the facts that is about a release.
func factOf[F interface{ covers(Version) bool }](facts []F, v Version) (fact F, known bool) {
	for _, fact := range facts {
		if fact.covers(v) {
			return fact, true
		}
	}
	return fact, false
}

// datesOf gathers what is said of a release's end.
func (c *Catalogue) datesOf(name string, v Version) (dates Lifecycle) {
	component := c.components[name]
	for _, entry := range slices.Concat(component.Lifecycle, c.components[component.ReleasedWith].Lifecycle) {
		if entry.covers(v) {
			dates.Planned = cmp.Or(dates.Planned, entry.Planned)
			dates.EndOfLife = cmp.Or(dates.EndOfLife, entry.EndOfLife)
			dates.EndsWith = cmp.Or(dates.EndsWith, entry.EndsWith)
		}
	}
	return dates
}

// undocumented reports whether a project declares what it supports, but the catalogue
// has no such word for this release. That is how a freshly found minor looks.
func (c Component) undocumented(v Version) bool {
	return len(c.Declared) > 0 && !slices.ContainsFunc(c.Declared, func(r Rule) bool { return r.covers(v) })
}
