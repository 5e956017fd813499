package versions

import (
	"errors"
	"fmt"
	"regexp"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-k8s/slipway/internal/finding"
)

// Date is a day such as 2026-08-22. Dates sort as text.
type Date string

// VersionList is a list of releases, with runs of patches written out.
type VersionList []Version

const maxReleasesInList = 2000

const monthPattern = `^\d{4}-(0[1-9]|1[0-2])`

var (
	dayPattern  = regexp.MustCompile(monthPattern + `-(0[1-9]|[12]\d|3[01])$`)
	readPattern = regexp.MustCompile(dayPattern.String() + `|` + monthPattern + `$|^unknown$`)
)

// UnmarshalYAML reads a day.
func (d *Date) UnmarshalYAML(node *yaml.Node) error {
	if !dayPattern.MatchString(node.Value) {
		return at(node, fmt.Errorf("%s is not a date; write one like 2026-08-22", finding.Quote(node.Value)))
	}
	*d = Date(node.Value)
	return nil
}

// UnmarshalYAML reads the characters as typed, so that 1.30 is minor 30.
func (r *Range) UnmarshalYAML(node *yaml.Node) (err error) {
	*r, err = parseRange(node.Value)
	return at(node, err)
}

// UnmarshalYAML reads releases and runs of them.
func (l *VersionList) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind != yaml.SequenceNode {
		return at(node, errors.New("releases come as a list; write one like [v0.7.0..v0.7.7, v0.8.0]"))
	}
	for _, item := range node.Content {
		releases, err := parseReleases(item.Value)
		if err != nil {
			return at(item, err)
		}
		if *l = append(*l, releases...); len(*l) > maxReleasesInList {
			return at(item, fmt.Errorf("a list holds at most %d releases; leave out old ones", maxReleasesInList))
		}
	}
	return nil
}

// at gives an error its line, as the type that lets the decoder carry on and find more.
func at(node *yaml.Node, err error) error {
	if err == nil {
		return nil
	}
	return &yaml.TypeError{Errors: []string{fmt.Sprintf("line %d: %v", node.Line, err)}}
}
