package cli

import (
	"context"

	"github.com/spf13/cobra"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/operate"
)

func (a *app) scale() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "scale CLUSTER (--replicas N | --remove NODE...)",
		Short: "Resize a node group or the control plane",
		Long: `Sets the number of machines in a group. When it shrinks, the nodes named with
--remove go first, then unhealthy ones, then the oldest. Without --replicas, it
shrinks by just the nodes named. A group that autoscales is refused.`,
		Example: `  slipway scale demo --replicas 5
  slipway scale demo --group control-plane --replicas 3
  slipway scale demo --remove demo-default-kqtwd`,
	}
	var o operate.Scale
	replicas := cmd.Flags().Int32("replicas", 0, "number of machines")
	cmd.Flags().StringVar(&o.Group, "group", "", "node group, or control-plane (default: the only node group, or that of --remove)")
	cmd.Flags().StringSliceVar(&o.Remove, "remove", nil, "`node` to remove; repeatable")
	return a.editing(cmd, func(ctx context.Context, m *manager, cluster *v1.ManagedCluster) error {
		if cmd.Flags().Changed("replicas") {
			o.Replicas = replicas
		}
		return o.Edit(ctx, m.Manager, cluster)
	})
}
