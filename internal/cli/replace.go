package cli

import (
	"context"

	"github.com/spf13/cobra"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/operate"
)

func (a *app) replace() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "replace CLUSTER [--group GROUP | --node NODE]...",
		Short: "Replace nodes, groups or a whole cluster with new machines",
		Long: `Replaces machines with new ones of the same settings: all of the cluster's, unless
groups or nodes are named. A group gets each new machine before it loses an old
one. A single node is drained and deleted first, unless it is the only one of
the control plane.`,
		Example: `  slipway replace demo --node demo-default-kqtwd
  slipway replace demo --group control-plane --wait`,
	}
	groups := cmd.Flags().StringSlice("group", nil, "node `group`, or control-plane; repeatable")
	nodes := cmd.Flags().StringSlice("node", nil, "`node` to replace; repeatable")
	cancel := cmd.Flags().Bool("cancel", false, "withdraw a replacement or refresh that has not begun")
	return a.editing(cmd, func(ctx context.Context, m *manager, cluster *v1.ManagedCluster) error {
		switch {
		case *cancel && len(*groups)+len(*nodes) > 0:
			return refuse("--cancel withdraws the whole request; leave out --group and --node")
		case *cancel && operate.PendingRequest(cluster).Serial == 0:
			return refuse("cluster %s has no request that waits; one that has begun can only be paused", cluster.Name)
		case *cancel:
			return a.request(cluster, v1.Request{})
		}
		asked := v1.Request{ReplaceGroups: *groups, ReplaceMachines: *nodes}
		if len(*groups)+len(*nodes) == 0 {
			// A script's empty variable must not mean everything.
			if cmd.Flags().Changed("group") || cmd.Flags().Changed("node") {
				return refuse("--group or --node is empty; give it a name, or leave it out to replace every machine")
			}
			asked.ReplaceGroups = operate.GroupsOf(cluster)
		}
		for _, group := range *groups {
			if err := operate.CheckGroup(cluster, group); err != nil {
				return err
			}
		}
		if _, err := m.NamedMachines(ctx, cluster, *nodes); err != nil {
			return err
		}
		return a.request(cluster, asked)
	})
}
