package versions

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/slipway-k8s/slipway/internal/finding"
)

// Range is "A..B" with both ends included and either left out, or one version
// or series. The zero Range holds everything.
type Range struct {
	lowest, highest *Version
}

const maxPatchesInRun = 200

func parseRange(text string) (Range, error) {
	from, to, twoEnds := strings.Cut(text, "..")
	if !twoEnds {
		to = from
	}
	lowest, lowErr := parseEnd(from)
	highest, highErr := parseEnd(to)
	if lowErr != nil || highErr != nil || from+to == "" {
		return Range{}, fmt.Errorf("%s is not a range; write one like 1.35, 1.31..1.37, v1.12.8..1.12 or 1.9.. (with no end)", finding.Quote(text))
	}
	if lowest != nil && highest != nil && lowest.compare(*highest) > 0 {
		return Range{}, fmt.Errorf("the range %s is empty; put the older version first", finding.Quote(text))
	}
	return Range{lowest, highest}, nil
}

func parseEnd(text string) (*Version, error) {
	if text == "" {
		return nil, nil
	}
	v, err := parseVersion(text)
	return &v, err
}

func (r Range) given() bool { return r != Range{} }

func (r Range) tooOld(v Version) bool { return r.lowest != nil && v.compare(*r.lowest) < 0 }

func (r Range) tooNew(v Version) bool { return r.highest != nil && v.compare(*r.highest) > 0 }

func (r Range) holds(v Version) bool { return !r.tooOld(v) && !r.tooNew(v) }

// words puts a range as people say it.
func (r Range) words() string {
	low, high := r.lowest, r.highest
	switch {
	case !r.given():
		return "any version"
	case high == nil:
		return low.text + " or later"
	case low == nil:
		return "up to " + high.text
	case low.text == high.text:
		return low.text
	case len(low.numbers) == 2 && len(high.numbers) == 2 && low.number(0) == high.number(0) && low.number(1)+1 == high.number(1):
		return low.text + " and " + high.text
	}
	return low.text + " to " + high.text
}

// joined merges ranges that overlap or touch, and orders the rest from old to new.
func joined(ranges []Range) []Range {
	start := func(r Range) Version { return *cmp.Or(r.lowest, &Version{}) }
	var merged []Range
	for _, next := range slices.SortedFunc(slices.Values(ranges), func(a, b Range) int { return start(a).order(start(b)) }) {
		if len(merged) == 0 || !merged[len(merged)-1].reaches(start(next)) {
			merged = append(merged, next)
		} else if last := &merged[len(merged)-1]; last.highest != nil && (next.highest == nil || last.tooNew(*next.highest)) {
			last.highest = next.highest
		}
	}
	return merged
}

// reaches reports whether there is no gap between the range's end and v.
func (r Range) reaches(v Version) bool {
	return !r.tooNew(v) || len(v.numbers) == 2 && len(r.highest.numbers) == 2 && v.number(0) == r.highest.number(0) && v.number(1) == r.highest.number(1)+1
}

// parseReleases reads one release, or a run of patches such as v0.7.0..v0.7.7.
func parseReleases(text string) ([]Version, error) {
	if !strings.Contains(text, "..") {
		v, err := parseVersion(text)
		return []Version{v}, err
	}
	notARun := fmt.Errorf("%s is not a run of releases; give the first and last of at most %d patches of one minor, like v0.7.0..v0.7.7",
		finding.Quote(text), maxPatchesInRun)
	run, err := parseRange(text)
	if err != nil || run.lowest == nil || run.highest == nil || !run.lowest.exact() || !run.highest.exact() {
		return nil, notARun
	}
	first, last := run.lowest.numbers[2], run.highest.numbers[2]
	if last-first >= maxPatchesInRun {
		return nil, notARun
	}
	var releases []Version
	for patch := first; patch <= last; patch++ {
		releases = append(releases, run.lowest.withPatch(patch))
	}
	// Only the patch may differ between the two ends.
	if len(releases) == 0 || releases[len(releases)-1].text != run.highest.text {
		return nil, notARun
	}
	return releases, nil
}
