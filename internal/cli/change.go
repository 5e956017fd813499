package cli

import (
	"context"
	"time"

	"github.com/spf13/cobra"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/operate"
	"github.com/slipway-k8s/slipway/internal/spec"
)

// changeOptions are those of every command that changes machines.
type changeOptions struct {
	output            *format
	wait, yes, dryRun bool
	timeout           time.Duration
}

func (o *changeOptions) addFlags(cmd *cobra.Command) {
	o.output = outputFlag(cmd, "print the findings, changes and outcomes as data")
	cmd.Flags().BoolVarP(&o.yes, "yes", "y", false, "replace and remove machines without asking")
	o.addWaitFlags(cmd)
}

func (o *changeOptions) addWaitFlags(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&o.wait, "wait", false, "show each machine's progress until all is ready")
	timeoutFlag(cmd, &o.timeout)
}

// edit changes a stored cluster in memory, or refuses.
type edit func(ctx context.Context, m *manager, cluster *v1.ManagedCluster) error

// editing makes a command that takes one cluster through an edit, its plan and a yes.
func (a *app) editing(cmd *cobra.Command, change edit) *cobra.Command {
	var o changeOptions
	o.addFlags(cmd)
	cmd.Flags().BoolVar(&o.dryRun, "dry-run", false, "show the plan, and change nothing")
	cmd.ValidArgsFunction = a.completeOne(v1.KindManagedCluster)
	cmd.RunE = func(cmd *cobra.Command, args []string) error { return a.runEdit(cmd.Context(), args, o, change) }
	return cmd
}

func (a *app) runEdit(ctx context.Context, args []string, o changeOptions, change edit) error {
	m, stored, err := a.namedCluster(ctx, args)
	if err != nil {
		return err
	}
	next := stored.DeepCopy()
	if err := change(ctx, m, next); err != nil {
		return err
	}
	if err := a.warnOfGitOps(ctx, m, stored, next); err != nil {
		return err
	}
	set := &spec.Set{Clusters: []*v1.ManagedCluster{next}}
	answer, err := m.ask(ctx, set)
	if err != nil {
		return err
	}
	if err := a.refuseOrWarn(*o.output, answer); err != nil {
		return err
	}
	if err := operate.CheckRemovals(stored, next, answer); err != nil {
		return err
	}
	if o.dryRun && *o.output == "" {
		showPlan(a.printf, answer, true)
		return nil
	} else if o.dryRun {
		return a.encode(*o.output, application{answer, []storedObject{}})
	}
	if err := a.consent(ctx, m, set, answer, o.yes); err != nil {
		return err
	}

	outcome, err := m.StoreEdit(ctx, stored, next, answer)
	if err != nil {
		return err
	}
	if *o.output == "" {
		a.printf("%s %s", label(spec.Ref(next)), outcome)
	}
	return a.finish(ctx, m, o, application{answer, []storedObject{{spec.Ref(next), outcome}}}, next)
}

// refuseOrWarn shows an answer's findings, and fails if they refuse.
func (a *app) refuseOrWarn(as format, answer operate.Answer) error {
	if as != "" && answer.Findings.Refused() {
		return a.encodeVerdict(as, application{answer, []storedObject{}}, answer.Findings)
	}
	return a.showFindings(answer.Findings)
}

// finish prints the data and waits, as far as either was asked for.
func (a *app) finish(ctx context.Context, m *manager, o changeOptions, result application, clusters ...*v1.ManagedCluster) error {
	if *o.output != "" {
		if err := a.encode(*o.output, result); err != nil {
			return err
		}
	}
	if !o.wait {
		return nil
	}
	return a.awaitReady(ctx, m, clusters, o.timeout)
}

func (a *app) request(cluster *v1.ManagedCluster, next v1.Request) error {
	if operate.PendingRequest(cluster).Serial > 0 {
		a.sayf("The earlier request, which had not begun, is withdrawn.")
	}
	return operate.Request(cluster, next)
}
