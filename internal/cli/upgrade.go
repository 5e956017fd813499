package cli

import (
	"context"

	"github.com/spf13/cobra"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/names"
	"github.com/slipway-k8s/slipway/internal/spec"
)

type upgradeOptions struct {
	to, image, group string
	refresh          bool
}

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
	var o upgradeOptions
	cmd.Flags().StringVar(&o.to, "to", "", "Kubernetes minor or patch")
	cmd.Flags().StringVar(&o.image, "image", "", "NodeImage to use (default: the newest of the version)")
	cmd.Flags().StringVar(&o.group, "group", "", "give this node group a version or image of its own")
	cmd.Flags().BoolVar(&o.refresh, "refresh", false, "take the updates that wait")
	return a.editing(cmd, func(_ context.Context, _ *manager, cluster *v1.ManagedCluster) error {
		if err := o.edit(cluster); err != nil || !o.refresh {
			return err
		}
		return a.request(cluster, v1.Request{Refresh: true})
	})
}

func (o upgradeOptions) edit(cluster *v1.ManagedCluster) error {
	switch _, ok := spec.ParseVersion(o.to); {
	case o.to != "" && !ok:
		return refuse("--to %s is not a Kubernetes version; give one such as 1.34 or 1.34.3", finding.Quote(o.to))
	case o.to == "" && o.image == "" && !o.refresh:
		return refuse("say what to upgrade to: --to VERSION, --image NAME or --refresh")
	case o.group != "" && o.refresh:
		return refuse("a refresh is of the whole cluster; leave out --group")
	case o.group == names.ControlPlane:
		return refuse("the control plane has the cluster's version; leave out --group, after giving groups that should stay a version of their own")
	}
	version, image := &cluster.Spec.Version, &cluster.Spec.Image
	if o.group != "" {
		if err := checkGroup(cluster, o.group); err != nil {
			return err
		}
		listGroups(cluster)
		group := &cluster.Spec.NodeGroups[spec.FindGroup(&cluster.Spec, o.group)]
		version, image = &group.Version, &group.Image
	}
	if o.to != "" && o.to != *version {
		// An image that was named holds the old version.
		*version, *image = o.to, ""
	}
	if o.image != "" {
		*image = o.image
	}
	return nil
}
