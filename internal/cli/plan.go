package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/slipway-k8s/slipway/internal/spec"
)

func (a *app) plan() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "plan -f FILE...",
		Short: "Show what applying files would do",
		Long: `Has the manager run every check that apply runs. It then lists, in order, each
machine that would be replaced or removed, the number added, and the field that
causes it. Nothing is changed.`,
		Example: `  slipway plan -f cluster.yaml
  slipway plan -f cluster.yaml --exit-code -o json`,
		Args: cobra.NoArgs,
	}
	paths, output := documentsFlag(cmd), outputFlag(cmd, "print the findings and changes as data")
	exitCode := cmd.Flags().Bool("exit-code", false, "exit 3 if anything would change")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		_, _, answer, err := a.planFiles(cmd.Context(), *paths)
		switch {
		case *output != "" && (err == nil || answer.Findings.Refused()):
			err = a.encodeVerdict(*output, answer, answer.Findings)
		case answer.Findings.Refused() || err == nil:
			if err = a.showFindings(answer.Findings); err == nil {
				showPlan(a.printf, answer, true)
			}
		}
		if err == nil && *exitCode && len(answer.Edits)+len(answer.Clusters) > 0 {
			return exitError(exitChanges)
		}
		return err
	}
	return cmd
}

// planFiles reads files and asks the manager about them. If there is no manager
// to ask, the answer still has the mistakes that show without one.
func (a *app) planFiles(ctx context.Context, paths []string) (*manager, *spec.Set, answer, error) {
	m, unreachable := a.connect()
	var namespace string
	if m != nil {
		namespace = m.namespace
	}
	reader, err := a.read(paths, namespace)
	if err != nil {
		return nil, nil, answer{}, err
	}
	_, findings := a.judge(reader, true)
	if unreachable != nil || reader.Partial {
		return m, &reader.Set, newAnswer(findings), unreachable
	}
	answer, err := m.ask(ctx, &reader.Set)
	if err != nil {
		return m, &reader.Set, newAnswer(findings), err
	}
	answer.Findings = orEmpty(reader.With(answer.Findings))
	return m, &reader.Set, answer, nil
}
