package versions

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	utilversion "k8s.io/apimachinery/pkg/util/version"

	"github.com/slipway-k8s/slipway/internal/finding"
)

// Version is a release, or the series that starts with its numbers. It is looser
// than a semantic version, since projects also write 24.04.4, edge-26.2.5 and 26.8.2-edge.
type Version struct {
	text       string
	numbers    []int
	prerelease string
	build      string
}

const (
	maxVersionLength = 64
	exactNumbers     = 3
)

var versionPattern = regexp.MustCompile(`^(?:v|edge-)?(\d{1,6}(?:\.\d{1,6}){0,2})(?:-edge|(-[a-z]+(?:\.(?:0|[1-9]\d{0,5}))?))?(\+[0-9a-z.]+)?$`)

func parseVersion(text string) (Version, error) {
	parts := versionPattern.FindStringSubmatch(text)
	if parts == nil || len(text) > maxVersionLength {
		return Version{}, notAVersion(text)
	}
	v := Version{text: text, prerelease: parts[2], build: parts[3]}
	for digits := range strings.SplitSeq(parts[1], ".") {
		number, _ := strconv.Atoi(digits)
		v.numbers = append(v.numbers, number)
	}
	if !v.exact() && parts[2]+parts[3] != "" {
		return Version{}, notAVersion(text)
	}
	return v, nil
}

func notAVersion(text string) error {
	return fmt.Errorf("%s is not a version; write one like 1.35, v1.12.8 or v1.1.0-rc.2", finding.Quote(text))
}

// String returns the version as it was written.
func (v Version) String() string { return v.text }

func (v Version) exact() bool { return len(v.numbers) == exactNumbers }

// number returns the major, minor or patch, or 0 where the version stops short of it.
func (v Version) number(i int) int {
	if i >= len(v.numbers) {
		return 0
	}
	return v.numbers[i]
}

func (v Version) sameMinor(other Version) bool {
	return v.number(0) == other.number(0) && v.number(1) == other.number(1)
}

// series returns the minor of a version.
func (v Version) series() Version {
	if len(v.numbers) < 2 {
		return v
	}
	return Version{text: fmt.Sprintf("%d.%d", v.numbers[0], v.numbers[1]), numbers: v.numbers[:2]}
}

// compare orders versions from old to new. A series is equal to each version in it.
func (v Version) compare(other Version) int {
	shared := min(len(v.numbers), len(other.numbers))
	order := slices.Compare(v.numbers[:shared], other.numbers[:shared])
	if order != 0 || shared < exactNumbers || v.prerelease == other.prerelease {
		return order
	}
	// The pattern lets through only prereleases that parse.
	order, _ = utilversion.MustParseSemantic("0.0.0" + v.prerelease).Compare("0.0.0" + other.prerelease)
	return order
}

// order is a total order, in which +k3s2 follows +k3s1 and a series comes before its releases.
func (v Version) order(other Version) int {
	return cmp.Or(v.compare(other), len(v.numbers)-len(other.numbers), len(v.build)-len(other.build), strings.Compare(v.build, other.build))
}

// names reports whether a user who writes v means the release. The build may be left out.
func (v Version) names(release Version) bool {
	return v.compare(release) == 0 && (v.build == "" || v.build == release.build)
}

// Compare orders two versions from old to new. Text that is no version comes first.
func Compare(a, b string) int {
	first, firstErr := parseVersion(a)
	second, secondErr := parseVersion(b)
	switch {
	case firstErr != nil && secondErr != nil:
		return strings.Compare(a, b)
	case firstErr != nil:
		return -1
	case secondErr != nil:
		return 1
	}
	return cmp.Compare(first.order(second), 0)
}

// SameRelease reports whether two texts spell one version, as 1.12.11 and v1.12.11 do.
func SameRelease(a, b string) bool { return Compare(a, b) == 0 }

// withPatch returns another patch of an exact version's minor, spelt the same way.
func (v Version) withPatch(patch int) Version {
	parts := strings.SplitN(v.text, ".", exactNumbers)
	parts[2] = strconv.Itoa(patch) + strings.TrimLeft(parts[2], "0123456789")
	return Version{text: strings.Join(parts, "."), numbers: []int{v.numbers[0], v.numbers[1], patch}, prerelease: v.prerelease, build: v.build}
}

// prefix returns what comes before the numbers.
func (v Version) prefix() string { return v.text[:strings.IndexAny(v.text, "0123456789")] }
