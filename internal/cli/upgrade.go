package cli

import (
	"context"

	"github.com/spf13/cobra"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/operate"
)

func (a *app) upgrade() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "upgrade CLUSTER (--to VERSION | --image NAME | --refresh)",
		Short: "Move a cluster to a newer Kubernetes, image or settings",
		Long: `Replaces the control plane's machines, one minor at a time, and then each node
group's. Every minor on the way needs a NodeImage. The manager does the work, so
the command need not wait.

--refresh takes the newest patch and image of the cluster's version, and the
present values of its Site and template.`,
		Example: `  slipway upgrade demo --to 1.34 --dry-run
  slipway upgrade demo --to 1.34 --wait
  slipway upgrade demo --refresh`,
	}
	var o operate.Upgrade
	cmd.Flags().StringVar(&o.To, "to", "", "Kubernetes minor or patch")
	cmd.Flags().StringVar(&o.Image, "image", "", "NodeImage to use (default: the newest of the version)")
	cmd.Flags().StringVar(&o.Group, "group", "", "give this node group a version or image of its own")
	cmd.Flags().BoolVar(&o.Refresh, "refresh", false, "take the updates that wait")
	return a.editing(cmd, func(_ context.Context, _ *manager, cluster *v1.ManagedCluster) error {
		if err := o.Edit(cluster); err != nil || !o.Refresh {
			return err
		}
		return a.request(cluster, v1.Request{Refresh: true})
	})
}
