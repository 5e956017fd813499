package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
)

// format is the value of -o. The zero value is text for people.
type format string

const (
	formatJSON format = "json"
	formatYAML format = "yaml"
)

func (f *format) String() string { return string(*f) }
func (f *format) Type() string   { return "json|yaml" }

func (f *format) Set(value string) error {
	if *f = format(value); *f != formatJSON && *f != formatYAML {
		return errors.New("use json or yaml")
	}
	return nil
}

func outputFlag(cmd *cobra.Command, usage string) *format {
	value := new(format)
	cmd.Flags().VarP(value, "output", "o", usage)
	_ = cmd.RegisterFlagCompletionFunc("output", cobra.FixedCompletions([]string{string(formatJSON), string(formatYAML)}, cobra.ShellCompDirectiveNoFileComp))
	return value
}

// encode prints data on stdout, as YAML unless JSON was asked for.
func (a *app) encode(as format, value any) error {
	if as == formatJSON {
		encoder := json.NewEncoder(a.Stdout)
		encoder.SetIndent("", "  ")
		encoder.SetEscapeHTML(false)
		return encoder.Encode(value)
	}
	data, err := yaml.Marshal(value)
	if err == nil {
		_, err = a.Stdout.Write(data)
	}
	return err
}

// list is Kubernetes' List, which kubectl and "slipway apply" both read.
type list[T any] struct {
	metav1.TypeMeta `json:",inline"`
	Items           []T `json:"items"`
}

func listOf[T any](items []T) list[T] {
	return list[T]{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "List"}, Items: orEmpty(items)}
}

// orEmpty makes JSON say [] and not null.
func orEmpty[S ~[]E, E any](items S) S { return append(S{}, items...) }

// sayf prints a line for the person, on stderr.
func (a *app) sayf(format string, args ...any) {
	_, _ = fmt.Fprintf(a.Stderr, format+"\n", args...)
}

// printf prints a line of the result, on stdout.
func (a *app) printf(format string, args ...any) {
	_, _ = fmt.Fprintf(a.Stdout, format+"\n", args...)
}

// table aligns rows. Cells are escaped, since they may hold anyone's text.
func table(rows [][]string) []string {
	var aligned strings.Builder
	writer := tabwriter.NewWriter(&aligned, 0, 0, 3, ' ', 0)
	for _, row := range rows {
		cells := make([]string, len(row))
		for i, cell := range row {
			cells[i] = finding.Printable(cell)
		}
		_, _ = io.WriteString(writer, strings.Join(cells, "\t")+"\n")
	}
	_ = writer.Flush()

	lines := make([]string, 0, len(rows))
	for line := range strings.Lines(aligned.String()) {
		lines = append(lines, strings.TrimRight(line, " \n"))
	}
	return lines
}

func (a *app) printTable(rows [][]string) {
	for _, line := range table(rows) {
		a.printf("%s", line)
	}
}

// label names an object as kubectl does.
func label(ref v1.ObjectRef) string {
	return strings.ToLower(ref.Kind) + "/" + ref.Name
}

// showFindings prints findings as a compiler would, and fails if they refuse.
func (a *app) showFindings(findings finding.List) error {
	for _, f := range findings {
		var parts []string
		if f.File != "" {
			parts = append(parts, fmt.Sprintf("%s:%d", f.File, f.Line))
		}
		parts = append(parts, string(f.Severity))
		if f.File == "" && f.Object.Kind != "" {
			parts = append(parts, label(f.Object))
		}
		if f.Field != "" {
			parts = append(parts, f.Field)
		}
		a.sayf("%s\n  fix: %s", finding.Printable(strings.Join(append(parts, f.Problem), ": ")), finding.Printable(f.Cure))
	}
	if findings.Refused() {
		return refuse("refused for %s; nothing was changed", finding.Count(len(findings.Errors()), "error"))
	}
	return nil
}
