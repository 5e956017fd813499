// Package finding collects mistakes with their cures, so that one run reports all of them.
package finding

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	v1 "github.com/slipway-k8s/slipway/api/v1"
)

// List holds the findings of one run.
type List []v1.Finding

// Refused reports whether any finding is an error.
func (l List) Refused() bool {
	return slices.ContainsFunc(l, isError)
}

// Errors returns the findings that refuse a change.
func (l List) Errors() List {
	return slices.DeleteFunc(slices.Clone(l), func(f v1.Finding) bool { return !isError(f) })
}

// Unchecked returns the findings of checks that could not run, which all say so in the same words.
func (l List) Unchecked() (unchecked List) {
	for _, f := range l {
		if strings.Contains(f.Problem, " not checked") {
			unchecked = append(unchecked, f)
		}
	}
	return unchecked
}

// Summary puts the first error and its cure on one line, for a condition.
func (l List) Summary() string {
	errs := l.Errors()
	switch len(errs) {
	case 0:
		return ""
	case 1:
		return Sentence(errs[0])
	}
	return fmt.Sprintf("%s (and %d more)", Sentence(errs[0]), len(errs)-1)
}

// About returns a Report that adds findings about one object to the list.
func (l *List) About(object v1.ObjectRef) Report {
	return Report{list: l, object: object}
}

func isError(f v1.Finding) bool { return f.Severity == v1.SeverityError }

// Report adds findings about one field of one object.
type Report struct {
	list   *List
	object v1.ObjectRef
	field  string
	gentle bool
}

// Gently returns a report whose errors are only warnings.
func (r Report) Gently() Report {
	r.gentle = true
	return r
}

// Field narrows the report to a field below the current one.
func (r Report) Field(name string) Report {
	r.field = Join(r.field, name)
	return r
}

// Index narrows the report to an element of the current list field.
func (r Report) Index(i int) Report {
	r.field = Element(r.field, i)
	return r
}

// Error adds a finding that refuses the change.
func (r Report) Error(problem, cure string) {
	if r.gentle {
		r.Warn(problem, cure)
		return
	}
	r.add(v1.SeverityError, problem, cure)
}

// Warn adds a finding that lets the change go ahead.
func (r Report) Warn(problem, cure string) { r.add(v1.SeverityWarning, problem, cure) }

func (r Report) add(severity v1.Severity, problem, cure string) {
	*r.list = append(*r.list, v1.Finding{Severity: severity, Object: r.object, Field: r.field, Problem: problem, Cure: cure})
}

// Join returns the path of a field below parent.
func Join(parent, name string) string {
	if parent == "" {
		return name
	}
	return parent + "." + name
}

// Element returns the path of a list's element.
func Element(list string, i int) string {
	return list + "[" + strconv.Itoa(i) + "]"
}

// Sentence puts a finding's field, problem and cure on one line.
func Sentence(f v1.Finding) string {
	text := f.Problem + "; " + f.Cure
	if f.Field != "" {
		text = f.Field + ": " + text
	}
	return Printable(text)
}

// Printable escapes control characters, so that text from a file or a machine
// can neither break a line nor drive the terminal.
func Printable(text string) string {
	var out strings.Builder
	for _, r := range text {
		if unicode.IsPrint(r) {
			out.WriteRune(r)
			continue
		}
		quoted := strconv.QuoteRune(r)
		out.WriteString(quoted[1 : len(quoted)-1])
	}
	return out.String()
}
