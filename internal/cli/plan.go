package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/slipway-k8s/slipway/internal/operate"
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
	offer := offerFlag(cmd)
	exitCode := cmd.Flags().Bool("exit-code", false, "exit 3 if anything would change")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		_, _, answer, err := a.planFiles(cmd.Context(), *paths, a.takeNamed(*offer))
		return a.showAnswer(*output, answer, err, *exitCode)
	}
	return cmd
}

// showAnswer is the end of a command that only plans. The error is why the manager gave no answer.
func (a *app) showAnswer(as format, answer operate.Answer, err error, exitCode bool) error {
	switch {
	case as != "" && (err == nil || answer.Findings.Refused()):
		err = a.encodeVerdict(as, answer, answer.Findings)
	case answer.Findings.Refused() || err == nil:
		if err = a.showFindings(answer.Findings); err == nil {
			showPlan(a.printf, answer, true)
		}
	}
	if err == nil && exitCode && answer.ChangesAnything() {
		return exitError(exitChanges)
	}
	return err
}

// planFiles reads files and asks the manager about them. If there is no manager
// to ask, the answer still has the mistakes that show without one.
func (a *app) planFiles(ctx context.Context, paths []string, choose chooser) (*manager, *spec.Set, operate.Answer, error) {
	m, unreachable := a.connect()
	var namespace string
	if m != nil {
		namespace = m.Namespace
	}
	reader, err := a.read(paths, namespace)
	if err != nil {
		return nil, nil, operate.Answer{}, err
	}
	_, findings := a.judge(reader, true)
	if unreachable != nil || reader.Partial {
		return m, &reader.Set, operate.NewAnswer(findings), unreachable
	}
	answer, err := m.ask(ctx, &reader.Set)
	if err == nil {
		answer, err = m.takeOffer(ctx, &reader.Set, answer, choose)
	}
	if err != nil {
		return m, &reader.Set, operate.NewAnswer(findings), err
	}
	answer.Findings = orEmpty(reader.With(answer.Findings))
	return m, &reader.Set, answer, nil
}
