package controller

import (
	"context"
	"fmt"
	"slices"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/plan"
	"github.com/slipway-k8s/slipway/internal/review"
	"github.com/slipway-k8s/slipway/internal/spec"
	"github.com/slipway-k8s/slipway/internal/workload"
)

const warningsTimeout = 15 * time.Second

// warnOfWorkloads asks the cluster itself what a plan would break, or be held up by.
func (b base) warnOfWorkloads(ctx context.Context, findings *finding.List, cluster review.Cluster, p plan.Plan) {
	if !p.Disrupts() {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, warningsTimeout)
	defer cancel()
	key, report := client.ObjectKeyFromObject(cluster.Object), findings.About(spec.Ref(cluster.Object))
	if err := b.warnOfBudgets(ctx, report.Field("spec"), key, drainedNodes(cluster, p)); err != nil {
		report.Field("spec").Warn("disruption budgets were not checked: "+err.Error(), "look at them with kubectl once the cluster answers")
	}
	from, _ := spec.ParseVersion(cluster.Running.Image.Version)
	if to, _ := spec.ParseVersion(cluster.Revision.Image.Version); to.Minor > from.Minor {
		if err := b.warnOfRemovedAPIs(ctx, report.Field("spec.version"), key, to); err != nil {
			report.Field("spec.version").Warn("the use of removed APIs was not checked: "+err.Error(), "plan again once the cluster answers")
		}
	}
}

func drainedNodes(cluster review.Cluster, p plan.Plan) (nodes []string) {
	var going []string
	for _, change := range p.Changes {
		going = slices.Concat(going, change.Replaced, change.Removed)
	}
	for _, machine := range cluster.Machines {
		if machine.Node != "" && slices.Contains(going, machine.Name) {
			nodes = append(nodes, machine.Node)
		}
	}
	return nodes
}

func (b base) warnOfBudgets(ctx context.Context, report finding.Report, cluster client.ObjectKey, nodes []string) error {
	if len(nodes) == 0 {
		return nil
	}
	reader, err := b.workloads.GetUncachedClient(ctx, cluster)
	if err != nil {
		return err
	}
	blockers, err := workload.Blockers(ctx, reader, nodes)
	for _, blocker := range blockers {
		report.Warn(fmt.Sprintf("disruption budget %s allows no eviction, and would block the drain of %s at pod %s", blocker.Budget, blocker.Node, blocker.Pod),
			"give the pod another replica or relax the budget, or set healing.drainTimeout")
	}
	return err
}

func (b base) warnOfRemovedAPIs(ctx context.Context, report finding.Report, cluster client.ObjectKey, target spec.Version) error {
	config, err := b.workloads.GetRESTConfig(ctx, cluster)
	if err != nil {
		return err
	}
	apis, err := workload.DeprecatedAPIs(ctx, config)
	for _, api := range apis {
		if removed, ok := spec.ParseVersion(api.RemovedIn); ok && removed.Minor <= target.Minor {
			report.Warn(fmt.Sprintf("%s is still in use, and Kubernetes %s no longer serves it", api.Name, removed),
				"move its clients to a newer version of that API first")
		}
	}
	return err
}
