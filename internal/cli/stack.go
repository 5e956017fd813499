package cli

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/operate"
	"github.com/slipway-k8s/slipway/internal/spec"
	"github.com/slipway-k8s/slipway/internal/stack"
)

var stackKey = client.ObjectKey{Name: v1.StackName}

const stackInput = `The Stack is that of -f, or else the stored one. Each NAME, with or without a
version or minor, is solved into it, along with what that requires.`

func (a *app) stack() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "stack",
		Short: "Install and upgrade Cluster API and its providers",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(a.stackPlan(), a.stackApply(), a.stackResume())
	return cmd
}

func (a *app) stackPlan() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "plan [NAME[@VERSION]...] [-f FILE]",
		Short: "Show what a Stack would install, replace and remove",
		Long:  "Has the manager check a Stack against the catalogue, what runs and the clusters.\nNothing is fetched or changed.\n\n" + stackInput,
		Example: `  slipway stack plan proxmox
  slipway versions solve proxmox -o yaml | slipway stack plan -f -`,
	}
	paths, offer := filesFlag(cmd, "a file with a Stack, or - for standard input"), offerFlag(cmd)
	output := outputFlag(cmd, "print the findings and changes as data")
	exitCode := cmd.Flags().Bool("exit-code", false, "exit 3 if anything would change")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		_, _, answer, err := a.planStack(cmd.Context(), *paths, args, orTheOnly(*offer, a.takeNamed(*offer)))
		return a.showAnswer(*output, answer, err, *exitCode)
	}
	return cmd
}

func (a *app) stackApply() *cobra.Command {
	var o changeOptions
	cmd := &cobra.Command{
		Use:   "apply [NAME[@VERSION]...] [-f FILE]",
		Short: "Make the manager run what a Stack pins",
		Long: `Checks and stores a Stack, and waits until its providers run. If a download or a
start fails, what ran before still does; run it with no arguments to try again.

Replacing a component pauses the clusters, and needs a yes. One is resumed first,
and the change stops if a machine appears that nobody asked for.

` + stackInput,
		Example: `  slipway stack apply proxmox --providers declared
  slipway stack apply -f stack.yaml`,
	}
	paths, offer := filesFlag(cmd, "a file with a Stack, or - for standard input"), offerFlag(cmd)
	o.output = outputFlag(cmd, "print the findings, changes and outcome as data")
	cmd.Flags().BoolVarP(&o.yes, "yes", "y", false, "pause clusters, and take the first offer, without asking")
	timeoutFlag(cmd, &o.timeout)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		m, set, answer, unanswered := a.planStack(cmd.Context(), *paths, args, orTheOnly(*offer, a.takeOrAsk(*offer, o.yes)))
		if err := cmp.Or(a.refuseOrWarn(*o.output, answer), unanswered); err != nil {
			return err
		}
		return a.carryOut(cmd.Context(), m, set, answer, o)
	}
	return cmd
}

// orTheOnly spares a choice where what was asked for by name can be had in one way.
func orTheOnly(name offerName, choose chooser) chooser {
	return func(offers []v1.StackOffer) (*v1.StackOffer, error) {
		if name == "" && len(offers) == 1 && offers[0].Name == stack.Keep {
			return &offers[0], nil
		}
		return choose(offers)
	}
}

// planStack asks the manager about a Stack, with some components solved into it.
func (a *app) planStack(ctx context.Context, paths, args []string, choose chooser) (*manager, *spec.Set, operate.Answer, error) {
	request, err := parseComponents(args)
	if err != nil {
		return nil, nil, operate.Answer{}, err
	}
	reader := &spec.Reader{}
	if len(paths) > 0 {
		if reader, err = a.read(paths, ""); err != nil {
			return nil, nil, operate.Answer{}, err
		} else if reader.Findings.Refused() {
			return nil, nil, operate.NewAnswer(reader.With(nil)), nil
		} else if len(reader.Set.Objects()) != len(reader.Set.Stacks) {
			return nil, nil, operate.Answer{}, refuse("the files hold more than a Stack; give them to \"slipway plan\" or \"slipway apply\"")
		}
	}
	m, err := a.connect()
	if err != nil {
		return nil, nil, operate.Answer{}, err
	}
	set := &reader.Set
	if len(set.Stacks) == 0 {
		stored, err := m.stackDocument(ctx)
		if err != nil {
			return nil, nil, operate.Answer{}, err
		}
		set.Add(stored)
	}
	result, err := m.askForStack(ctx, set, request, choose)
	result.Findings = orEmpty(reader.With(result.Findings))
	return m, set, result, err
}

func (m *manager) askForStack(ctx context.Context, set *spec.Set, request map[string]string, choose chooser) (operate.Answer, error) {
	result := operate.NewAnswer(nil)
	status, err := m.Plan(ctx, m.Namespace, set, request)
	if err != nil {
		return result, err
	}
	result.Add(m.Namespace, status)
	return m.takeOffer(ctx, set, result, choose)
}
