package cli

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/versions"
)

const formatMarkdown format = "markdown"

// tableFormat is a format that may also be Markdown.
type tableFormat struct{ format }

func (f *tableFormat) Type() string { return "json|yaml|markdown" }

func (f *tableFormat) Set(value string) error {
	if f.format.Set(value) != nil && f.format != formatMarkdown {
		return errors.New("use json, yaml or markdown")
	}
	return nil
}

func (a *app) versionsSolve() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "solve NAME[@VERSION]...",
		Short: "Find the newest versions that fit together, and say why",
		Long: `Pins each named component, and whatever it needs, to the newest release that
fits the others. A version is a minor or an exact release. "kubernetes" is the
workload clusters' version, and "k3s" or "management-kubernetes" the management
cluster's.

If nothing fits, it exits with 2 and names the rules that clash and the nearest
request that works.`,
		Example: `  slipway versions solve proxmox kubernetes@1.35 cluster-autoscaler cilium
  slipway versions solve proxmox --policy contract -o yaml > stack.yaml`,
		Args:              cobra.MinimumNArgs(1),
		ValidArgsFunction: a.completeComponents,
	}
	policy, output := policyFlag(cmd), new(tableFormat)
	cmd.Flags().VarP(output, "output", "o", "print a Stack, or the table as Markdown")
	choices := []string{string(formatJSON), string(formatYAML), string(formatMarkdown)}
	_ = cmd.RegisterFlagCompletionFunc("output", cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp))

	cmd.RunE = func(_ *cobra.Command, args []string) error {
		request, err := parseComponents(args)
		if err != nil {
			return err
		}
		catalogue, err := a.localCatalogue()
		if err != nil {
			return err
		}
		solution, err := catalogue.Solve(request, policy.Policy)
		if err != nil {
			return refuseUnsolved(err)
		}
		if err := a.printSolution(output.format, solution); err != nil {
			return err
		}
		pins := versions.Pins{}
		for _, pin := range solution {
			pins[pin.Name] = pin.Version
		}
		var findings finding.List
		catalogue.Check(unplaced(&findings), pins, utcDate())
		return a.showFindings(findings)
	}
	return cmd
}

func (a *app) printSolution(as format, solution []v1.Pin) error {
	switch as {
	case "":
		a.printTable(solutionRows(solution, "COMPONENT", "PINNED", "NEWEST", "WHY"))
	case formatMarkdown:
		rows := solutionRows(solution, "Component", "Pinned", "Newest", "Why")
		for _, row := range slices.Insert(rows, 1, slices.Repeat([]string{"---"}, len(rows[0]))) {
			for i, cell := range row {
				row[i] = markdownEscaper.Replace(finding.Printable(cell))
			}
			a.printf("| %s |", strings.Join(row, " | "))
		}
	default:
		stack := v1.Stack{
			TypeMeta:   metav1.TypeMeta{APIVersion: v1.GroupVersion.String(), Kind: v1.KindStack},
			ObjectMeta: metav1.ObjectMeta{Name: v1.StackName},
			Spec:       v1.StackSpec{Components: map[string]v1.StackComponent{}},
			Status:     v1.StackStatus{Components: solution},
		}
		for _, pin := range solution {
			stack.Spec.Components[pin.Name] = v1.StackComponent{Version: pin.Version}
		}
		return a.encode(as, stack)
	}
	return nil
}

func solutionRows(solution []v1.Pin, header ...string) [][]string {
	rows := [][]string{header}
	for _, pin := range solution {
		rows = append(rows, []string{pin.Name, pin.Version, cmp.Or(pin.Newest, "unknown"), pin.Why})
	}
	return rows
}

// markdownEscaper keeps a catalogue's text from ending a cell or becoming markup.
var markdownEscaper = strings.NewReplacer(
	`\`, `\\`, `|`, `\|`, "`", "\\`", `*`, `\*`, `_`, `\_`, `[`, `\[`, `]`, `\]`, `<`, `\<`, `>`, `\>`, `&`, `\&`, `~`, `\~`, `$`, `\$`,
)
