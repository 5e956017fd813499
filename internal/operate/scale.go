package operate

import (
	"cmp"
	"context"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/spec"
)

// Scale resizes one group.
type Scale struct {
	Group string
	// Replicas is nil unless it was given.
	Replicas *int32
	Remove   []string
}

// Edit changes a cluster in memory, or refuses.
func (o Scale) Edit(ctx context.Context, m *Manager, cluster *v1.ManagedCluster) error {
	if o.Replicas == nil && len(o.Remove) == 0 {
		return Refuse("give --replicas, or name nodes with --remove")
	}
	doomed, err := m.NamedMachines(ctx, cluster, o.Remove)
	if err != nil {
		return err
	}
	for _, machine := range doomed {
		if o.Group = cmp.Or(o.Group, machine.Group); machine.Group != o.Group {
			return Refuse("%s is in %s, not %s; scale one group at a time", machine.Name, machine.Group, finding.Quote(o.Group))
		}
	}
	if groups := GroupsOf(cluster); o.Group == "" && len(groups) == 2 {
		o.Group = groups[1]
	} else if o.Group == "" {
		return Refuse("give --group one of: %s", finding.Choices(groups))
	}
	if err := CheckGroup(cluster, o.Group); err != nil {
		return err
	}

	if isAutoscaled(cluster, o.Group) {
		return Refuse("the autoscaler sets the count of %s; change autoscale.min or autoscale.max in the cluster's file, or put replicas in their place", o.Group)
	}

	left := desired(cluster, o.Group) - int32(len(doomed))
	if len(doomed) > 0 {
		if o.Replicas != nil && *o.Replicas > left {
			return Refuse("removing %s leaves at most %d; lower --replicas, or use \"slipway replace\"", finding.Count(len(doomed), "node"), left)
		}
		metav1.SetMetaDataAnnotation(&cluster.ObjectMeta, v1.AnnotationRemoveFirst, strings.Join(o.Remove, ","))
	}
	if count, _ := spec.Machines(&cluster.Spec, o.Group); count == nil {
		listGroups(cluster)
	}
	count, _ := spec.Machines(&cluster.Spec, o.Group)
	*count = cmp.Or(o.Replicas, &left)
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
