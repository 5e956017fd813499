package spec

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
)

// Version is a Kubernetes minor, such as 1.34, or an exact patch of one.
type Version struct {
	Minor, Patch int
	// Exact is false for a bare minor.
	Exact bool
}

var versionPattern = regexp.MustCompile(`^[vV]?1\.(0|[1-9]\d{0,2})(?:\.(0|[1-9]\d{0,2}))?$`)

// ParseVersion reads "1.34" or "1.34.3", with or without a leading v.
func ParseVersion(text string) (Version, bool) {
	parts := versionPattern.FindStringSubmatch(text)
	if parts == nil {
		return Version{}, false
	}
	minor, _ := strconv.Atoi(parts[1])
	patch, _ := strconv.Atoi(parts[2])
	return Version{Minor: minor, Patch: patch, Exact: parts[2] != ""}, true
}

// String writes the version without a leading v.
func (v Version) String() string {
	if v.Exact {
		return fmt.Sprintf("1.%d.%d", v.Minor, v.Patch)
	}
	return fmt.Sprintf("1.%d", v.Minor)
}

// Allows reports whether an exact version satisfies v.
func (v Version) Allows(exact Version) bool {
	return v.Minor == exact.Minor && (!v.Exact || v.Patch == exact.Patch)
}

// Compare orders versions from old to new.
func (v Version) Compare(other Version) int {
	return cmp.Or(cmp.Compare(v.Minor, other.Minor), cmp.Compare(v.Patch, other.Patch))
}
