package cli

import (
	"context"
	"reflect"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/plan"
	"github.com/slipway-k8s/slipway/internal/spec"
)

// consent shows a plan and, if it replaces or removes machines or removes add-ons, gets a yes for it.
func (a *app) consent(ctx context.Context, m *manager, set *spec.Set, shown answer, yes bool) error {
	showPlan(a.sayf, shown, false)
	var disruptions []v1.MachineChange
	for _, change := range shown.Changes {
		disruptions = append(disruptions, v1.MachineChange{Replace: change.Replace, Remove: change.Remove})
	}
	var addons []v1.AddonChange
	for _, cluster := range shown.Clusters {
		addons = append(addons, cluster.Addons...)
	}
	what := plan.Total(disruptions, addons...)
	if shown.Stack != nil && shown.Stack.Pauses > 0 {
		what = strings.TrimSuffix("pause clusters while their controllers are replaced, and "+what, ", and ")
	}
	if what == "" || yes {
		return nil
	}
	if err := a.confirm(what); err != nil {
		return err
	}
	// The question may have been open for a long time.
	again, err := m.ask(ctx, set)
	if err == nil && (again.Findings.Refused() || !reflect.DeepEqual(again.Changes, shown.Changes)) {
		return refuse("the cluster changed while you were asked, and nothing was stored; run the command again")
	}
	return err
}

// checkRemovals refuses a plan that would keep a machine which the command named for removal.
func checkRemovals(stored, next *v1.ManagedCluster, shown answer) error {
	for _, name := range spec.RemoveFirst(next) {
		isRemoved := slices.ContainsFunc(shown.Changes, func(change machineChange) bool { return slices.Contains(change.Removed, name) })
		if !isRemoved && !slices.Contains(spec.RemoveFirst(stored), name) {
			return refuse("%s would stay, since its group is a machine short already; wait until the group is whole", name)
		}
	}
	return nil
}

// pinRemovals names on a cluster the machines that its plan removes. Otherwise
// one that fell ill in the meantime would be removed in the place of another.
func pinRemovals(cluster *v1.ManagedCluster, shown answer) bool {
	var removed []string
	for _, change := range shown.changesOf(clusterPlan{cluster.Namespace, v1.PlanSummary{Cluster: cluster.Name}}) {
		removed = append(removed, change.Removed...)
	}
	if removed != nil {
		metav1.SetMetaDataAnnotation(&cluster.ObjectMeta, v1.AnnotationRemoveFirst, strings.Join(removed, ","))
	}
	return removed != nil
}

// storeRemovals does that for a stored cluster, ahead of the edit that removes them.
func (m *manager) storeRemovals(ctx context.Context, cluster *v1.ManagedCluster, shown answer) error {
	bare := &v1.ManagedCluster{ObjectMeta: metav1.ObjectMeta{Namespace: cluster.Namespace, Name: cluster.Name}}
	pinned := bare.DeepCopy()
	if !pinRemovals(pinned, shown) {
		return nil
	}
	return m.Patch(ctx, pinned, client.MergeFrom(bare), fieldOwner)
}
