package spec

import (
	"cmp"
	"slices"
	"strings"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
)

// origin remembers where a document was read.
type origin struct {
	file string
	// lines maps a field's path to its line; the empty path is the document.
	lines map[string]int
	// unread holds the fields whose values the reader refused.
	unread []string
}

// With returns the reader's findings and later ones about its documents, sorted
// by file and line. It drops a later finding about a value that the reader
// refused, since "is missing" would only echo "is not a number".
func (r *Reader) With(later finding.List) finding.List {
	located := slices.Clone(r.Findings)
	for _, f := range later {
		if from, ok := r.origins[f.Object]; ok {
			if slices.ContainsFunc(from.unread, func(field string) bool { return within(f.Field, field) }) {
				continue
			}
			f.File, f.Line = from.file, int32(from.line(f.Field))
		}
		located = append(located, f)
	}
	for i := range located {
		if located[i].File == "" {
			// A line in an API request means nothing to its sender.
			located[i].Line = 0
		}
	}
	slices.SortStableFunc(located, func(a, b v1.Finding) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line))
	})
	return slices.Compact(located)
}

// line finds a field's line or, for a field left out, that of its nearest parent.
func (o origin) line(field string) int {
	for field != "" {
		if line, ok := o.lines[field]; ok {
			return line
		}
		field = field[:max(0, strings.LastIndexAny(field, ".["))]
	}
	return o.lines[""]
}

func within(field, parent string) bool {
	rest, ok := strings.CutPrefix(field, parent)
	return ok && (rest == "" || rest[0] == '.' || rest[0] == '[')
}
