package versions

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/slipway-k8s/slipway/internal/finding"
)

// VersionPlaceholder stands for a release in Upstream.Metadata.
const VersionPlaceholder = "{version}"

// Upstream says where a component's releases are listed: by GoModule, Image, or HelmRepository and Chart.
type Upstream struct {
	// GoModule is a path without its major version.
	GoModule string `yaml:"goModule"`
	// Image is a repository in a registry, which may also hold a chart.
	Image          string `yaml:"image"`
	HelmRepository string `yaml:"helmRepository"`
	Chart          string `yaml:"chart"`
	// Metadata is the URL of a provider's metadata.yaml.
	Metadata string `yaml:"metadata"`
	// Manifest is the URL of the objects of an add-on that has no chart.
	Manifest string `yaml:"manifest"`
}

// String names the list of releases. It is empty if there is none.
func (u Upstream) String() string {
	switch {
	case u.GoModule != "":
		return "Go module " + u.GoModule
	case u.Image != "":
		return "tags of " + u.Image
	case u.Chart != "":
		return fmt.Sprintf("chart %s in %s", u.Chart, u.HelmRepository)
	}
	return ""
}

// Found is what was read from a component's upstream. It holds no rules, so it cannot outdate a later catalogue's.
type Found struct {
	// From is the Upstream's name. What was found elsewhere than the catalogue now says is not used.
	From     string   `yaml:"from"`
	Read     Date     `yaml:"read"`
	Releases []string `yaml:"releases,omitempty"`
	// Contracts gives the contract of each minor.
	Contracts map[string]string `yaml:"contracts,omitempty"`
}

var (
	// Registries also have tags such as v1.2.3-arm, which are not pre-releases.
	prereleasePattern = regexp.MustCompile(`^-(alpha|beta|rc|pre)\b`)
	contractPattern   = regexp.MustCompile(`^v\d{1,3}((alpha|beta)\d{1,3})?$`)
)

// Upstream returns where a component's releases are listed, or the zero value.
func (c *Catalogue) Upstream(component string) Upstream { return c.components[component].Upstream }

// Newest returns a component's newest release, or "".
func (c *Catalogue) Newest(component string) string {
	newest, _ := c.newestOf(component, Version{})
	return newest.text
}

// Unlisted returns the releases among tags that the catalogue lacks, oldest first. It leaves out
// minors before the catalogue's first, and pre-releases that a release has overtaken.
func (c *Catalogue) Unlisted(component string, tags []string) []string {
	listed := c.releases[component]
	var found []Version
	for _, tag := range tags {
		if v, isRelease := releaseOfTag(tag, listed); isRelease {
			found = append(found, v)
		}
	}
	slices.SortFunc(found, newestFirst)
	newest, _ := c.newestOf(component, Version{})
	var unlisted []string
	overtaken := false
	for _, v := range found {
		overtaken = overtaken || v.prerelease == "" || newest.prerelease == "" && v.order(newest) < 0
		_, isListed := slices.BinarySearchFunc(listed, v, newestFirst)
		if !isListed && (v.prerelease == "" || !overtaken) && len(unlisted) < maxReleasesInList {
			unlisted = append(unlisted, c.spell(component, v).text)
		}
	}
	slices.Reverse(unlisted)
	return slices.Compact(unlisted)
}

// IsReleaseTag reports whether a tag names a release of a component, listed or not.
func (c *Catalogue) IsReleaseTag(component, tag string) bool {
	_, isRelease := releaseOfTag(tag, c.releases[component])
	return isRelease
}

func releaseOfTag(tag string, listed []Version) (Version, bool) {
	var oldest Version
	if len(listed) > 0 {
		oldest = listed[len(listed)-1]
	}
	tag = strings.TrimSuffix(tag, "+incompatible")
	build := strings.TrimRight(oldest.build, "0123456789")
	if build != "" {
		// An image's tag cannot hold a plus, so v1.35.8+k3s1 is v1.35.8-k3s1 there.
		tag = strings.Replace(tag, "-"+build[1:], build, 1)
	}
	v, err := parseVersion(tag)
	return v, err == nil && v.exact() && v.compare(oldest.series()) >= 0 && strings.TrimRight(v.build, "0123456789") == build &&
		(v.prerelease == "" || prereleasePattern.MatchString(v.prerelease))
}

// WithoutContract returns a provider's releases, listed or among more, whose contract is unknown, newest first.
func (c *Catalogue) WithoutContract(component string, more []string) []string {
	releases := slices.Clone(c.releases[component])
	for _, text := range more {
		if v, err := parseVersion(text); err == nil {
			releases = append(releases, v)
		}
	}
	slices.SortFunc(releases, newestFirst)
	var without []string
	for _, v := range releases {
		if _, known := factOf(c.components[component].Contracts, v); !known && c.IsProvider(component) {
			without = append(without, v.text)
		}
	}
	return without
}

// Undocumented reports whether the catalogue lacks the declared support of a release, while it has that of others.
func (c *Catalogue) Undocumented(component, release string) bool {
	v, err := parseVersion(release)
	return err == nil && c.components[component].undocumented(v)
}

// Minor returns the series of a release, such as 1.35 for v1.35.9.
func Minor(release string) string {
	v, _ := parseVersion(release)
	return v.series().text
}

// IsContract reports whether text has the form of a contract's name.
func IsContract(text string) bool { return contractPattern.MatchString(text) }

// WithFound returns a catalogue with more releases, and with contracts where it had none.
func (c *Catalogue) WithFound(found map[string]Found) (*Catalogue, error) {
	more := file{Sources: map[string]Source{}}
	for _, name := range slices.Sorted(maps.Keys(found)) {
		component, f := c.components[name], found[name]
		if f.From == "" || f.From != component.Upstream.String() {
			continue
		}
		source := "refreshed/" + name
		more.Sources[source] = Source{Document: f.From, Read: string(cmp.Or(f.Read, "unknown")), Evidence: FirstHand}
		releases := Releases{Source: source}
		for _, text := range f.Releases {
			v, err := parseVersion(text)
			if err != nil || !v.exact() {
				return nil, fmt.Errorf("%s: %s is not a release", name, finding.Quote(text))
			}
			releases.Versions = append(releases.Versions, v)
		}
		component.refreshed = releases
		for _, minor := range slices.Sorted(maps.Keys(f.Contracts)) {
			v, err := parseVersion(minor)
			if err != nil || len(v.numbers) != 2 || !IsContract(f.Contracts[minor]) {
				return nil, fmt.Errorf("%s: %s has no contract %s", name, finding.Quote(minor), finding.Quote(f.Contracts[minor]))
			}
			if _, known := factOf(component.Contracts, v); !known && c.IsProvider(name) {
				contract := Contract{Fact: Fact{Releases: Range{&v, &v}, Source: source}, Implements: f.Contracts[minor]}
				component.Contracts = append(slices.Clip(component.Contracts), contract)
			}
		}
		more.Components = append(more.Components, component)
	}
	return c.with(more)
}

func (u Upstream) check(k *checker, where string) {
	lists := slices.DeleteFunc([]string{u.GoModule, u.Image, u.HelmRepository}, func(list string) bool { return list == "" })
	k.that(len(lists) == 1 || u == Upstream{}, where, `give one of "goModule", "image" and "helmRepository"`)
	k.that((u.HelmRepository == "") == (u.Chart == ""), where, `give both "helmRepository" and "chart"`)
	for _, address := range []string{u.HelmRepository, u.Metadata, u.Manifest} {
		k.that(address == "" || addressPattern.MatchString(address), where, "an address must start with https:// or http://, and hold no user or password")
	}
}

var addressPattern = regexp.MustCompile(`^https?://[^/@\s]+(/\S*)?$`)
