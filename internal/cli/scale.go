package cli

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/spec"
)

type scaleOptions struct {
	group string
	// replicas is nil unless it was given.
	replicas *int32
	remove   []string
}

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
	var o scaleOptions
	replicas := cmd.Flags().Int32("replicas", 0, "number of machines")
	cmd.Flags().StringVar(&o.group, "group", "", "node group, or control-plane (default: the only node group, or that of --remove)")
	cmd.Flags().StringSliceVar(&o.remove, "remove", nil, "`node` to remove; repeatable")
	return a.editing(cmd, func(ctx context.Context, m *manager, cluster *v1.ManagedCluster) error {
		if cmd.Flags().Changed("replicas") {
			o.replicas = replicas
		}
		return o.edit(ctx, m, cluster)
	})
}

func (o scaleOptions) edit(ctx context.Context, m *manager, cluster *v1.ManagedCluster) error {
	if o.replicas == nil && len(o.remove) == 0 {
		return refuse("give --replicas, or name nodes with --remove")
	}
	doomed, err := m.namedMachines(ctx, cluster, o.remove)
	if err != nil {
		return err
	}
	for _, machine := range doomed {
		if o.group = cmp.Or(o.group, machine.Group); machine.Group != o.group {
			return refuse("%s is in %s, not %s; scale one group at a time", machine.Name, machine.Group, finding.Quote(o.group))
		}
	}
	if groups := groupsOf(cluster); o.group == "" && len(groups) == 2 {
		o.group = groups[1]
	} else if o.group == "" {
		return refuse("give --group one of: %s", finding.Choices(groups))
	}
	if err := checkGroup(cluster, o.group); err != nil {
		return err
	}

	if isAutoscaled(cluster, o.group) {
		return refuse("the autoscaler sets the count of %s; change autoscale.min or autoscale.max in the cluster's file, or put replicas in their place", o.group)
	}

	left := desired(cluster, o.group) - int32(len(doomed))
	if len(doomed) > 0 {
		if o.replicas != nil && *o.replicas > left {
			return refuse("removing %s leaves at most %d; lower --replicas, or use \"slipway replace\"", finding.Count(len(doomed), "node"), left)
		}
		metav1.SetMetaDataAnnotation(&cluster.ObjectMeta, v1.AnnotationRemoveFirst, strings.Join(o.remove, ","))
	}
	if count, _ := spec.Machines(&cluster.Spec, o.group); count == nil {
		listGroups(cluster)
	}
	count, _ := spec.Machines(&cluster.Spec, o.group)
	*count = cmp.Or(o.replicas, &left)
	return nil
}

// isAutoscaled looks in the status for what a cluster takes from its template.
func isAutoscaled(cluster *v1.ManagedCluster, name string) bool {
	if i := spec.FindGroup(&cluster.Spec, name); i >= 0 {
		if group := cluster.Spec.NodeGroups[i]; group.Autoscale != nil || group.Replicas != nil {
			return group.Autoscale != nil
		}
	}
	return slices.ContainsFunc(cluster.Status.NodeGroups, func(group v1.NodeGroupStatus) bool { return group.Name == name && group.Autoscale != nil })
}
