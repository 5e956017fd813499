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
	source
	// lines maps a field's path to its line; the empty path is the document.
	lines map[string]int
	// unread holds the fields whose values the reader refused.
	unread map[string]bool
}

// With returns the reader's findings and later ones about its documents, sorted
// by file and line. It drops a later finding about a value that the reader
// refused, since "is missing" would only echo "is not a number".
func (r *Reader) With(later finding.List) finding.List {
	located := slices.Clone(r.Findings)
	for _, f := range later {
		if from, ok := r.origins[f.Object]; ok {
			if from.isUnread(f.Field) {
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
	return shorten(slices.Compact(located))
}

// shorten keeps a list to what a person would read, dropping warnings first.
func shorten(findings finding.List) finding.List {
	if len(findings) <= maxReported {
		return findings
	}
	total := len(findings)
	if findings.Refused() {
		findings = findings.Errors()
	}
	findings = findings[:min(len(findings), maxReported)]
	more := findings[len(findings)-1]
	more.Severity, more.Field = v1.SeverityWarning, ""
	more.Problem, more.Cure = finding.Count(total-len(findings), "more finding")+" left out", "fix these, and run the command again"
	return append(findings, more)
}

// line finds a field's line or, for a field left out, that of its nearest parent.
func (o origin) line(field string) int {
	for ; field != ""; field = parentOf(field) {
		if line, ok := o.lines[field]; ok {
			return line
		}
	}
	return o.lines[""]
}

// isUnread reports whether the reader refused a field or one that holds it.
func (o origin) isUnread(field string) bool {
	for ; field != ""; field = parentOf(field) {
		if o.unread[field] {
			return true
		}
	}
	return o.unread[""]
}

func parentOf(field string) string {
	// A label's key can be of any length, and all dots.
	field = field[:min(len(field), maxPath)]
	return field[:max(0, strings.LastIndexAny(field, ".["))]
}
