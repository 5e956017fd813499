package operate

import (
	"context"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/spec"
)

// CheckRemovals refuses a plan that would keep a machine which the command named for removal.
func CheckRemovals(stored, next *v1.ManagedCluster, shown Answer) error {
	for _, name := range spec.RemoveFirst(next) {
		isRemoved := slices.ContainsFunc(shown.Changes, func(change MachineChange) bool { return slices.Contains(change.Removed, name) })
		if !isRemoved && !slices.Contains(spec.RemoveFirst(stored), name) {
			return Refuse("%s would stay, since its group is a machine short already; wait until the group is whole", name)
		}
	}
	return nil
}

// pinRemovals names on a cluster the machines that its plan removes. Otherwise
// one that fell ill in the meantime would be removed in the place of another.
func pinRemovals(cluster *v1.ManagedCluster, shown Answer) bool {
	var removed []string
	for _, change := range shown.ChangesOf(ClusterPlan{cluster.Namespace, v1.PlanSummary{Cluster: cluster.Name}}) {
		removed = append(removed, change.Removed...)
	}
	if removed != nil {
		metav1.SetMetaDataAnnotation(&cluster.ObjectMeta, v1.AnnotationRemoveFirst, strings.Join(removed, ","))
	}
	return removed != nil
}

// StoreRemovals does that for a stored cluster, ahead of the edit that removes them.
func (m *Manager) StoreRemovals(ctx context.Context, cluster *v1.ManagedCluster, shown Answer) error {
	bare := &v1.ManagedCluster{ObjectMeta: metav1.ObjectMeta{Namespace: cluster.Namespace, Name: cluster.Name}}
	pinned := bare.DeepCopy()
	if !pinRemovals(pinned, shown) {
		return nil
	}
	return m.Patch(ctx, pinned, client.MergeFrom(bare), FieldOwner)
}
