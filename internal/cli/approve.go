package cli

import (
	"context"

	"github.com/spf13/cobra"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/spec"
)

func (a *app) approve() *cobra.Command {
	var o changeOptions
	cmd := &cobra.Command{
		Use:   "approve CLUSTER PLAN",
		Short: "Let a held plan go ahead",
		Long: `With approval: Manual, the manager holds a change that replaces or removes
machines, or uninstalls an add-on. This lets one such plan go ahead, by its ID. If the
cluster or its machines have changed since, the plan has another ID and the approval is refused.

Without PLAN, the held plan is shown and nothing is approved.`,
		Example:           `  slipway approve prod 3fa9c1d2e4b5 --wait`,
		Args:              cobra.RangeArgs(1, 2),
		ValidArgsFunction: a.completeOne(v1.KindManagedCluster),
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.runApprove(cmd.Context(), args[0], append(args, "")[1], o)
		},
	}
	o.addWaitFlags(cmd)
	return cmd
}

func (a *app) runApprove(ctx context.Context, name, id string, o changeOptions) error {
	m, cluster, err := a.namedCluster(ctx, []string{name})
	if err != nil {
		return err
	}
	// The status may be older than the machines, so the plan is made afresh.
	answer, err := m.ask(ctx, &spec.Set{Clusters: []*v1.ManagedCluster{cluster}})
	if err != nil {
		return err
	}
	if err := a.showFindings(answer.Findings); err != nil {
		return err
	}
	if answer.HeldID() == "" {
		return refuse("cluster %s has no plan that waits for approval", cluster.Name)
	}
	showPlan(a.sayf, answer, false)
	switch held := answer.HeldID(); {
	case id == "":
		return refuse("nothing was approved; name the plan above, %s", held)
	case id != held:
		return refuse("plan %s is stale or mistyped, and nothing was approved; the plan that waits is the one above, %s", finding.Quote(id), held)
	}

	if err := m.Approve(ctx, cluster, id); err != nil {
		return err
	}
	a.printf("%s plan %s approved", label(spec.Ref(cluster)), id)
	if !o.wait {
		return nil
	}
	return a.awaitReady(ctx, m, []*v1.ManagedCluster{cluster}, o.timeout)
}
