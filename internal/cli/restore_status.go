package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/explain"
	"github.com/slipway-k8s/slipway/internal/finding"
)

// heldCluster is an item of "restore status -o".
type heldCluster struct {
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
	v1.Hold
}

func (a *app) restoreStatus() *cobra.Command {
	cmd := &cobra.Command{
		Use:               "status [CLUSTER...]",
		Short:             "Show the clusters on hold, and how they differ from their records",
		Long:              `The manager compares a restored cluster anew every 30 seconds. Without a name, this covers every namespace.`,
		ValidArgsFunction: a.completeOne(v1.KindManagedCluster),
	}
	output := outputFlag(cmd, "print the holds as data")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		m, err := a.connect()
		if err != nil {
			return err
		}
		revisions, err := m.onHold(cmd.Context(), args)
		if err != nil {
			return err
		}
		held := []heldCluster{}
		for _, revision := range revisions {
			held = append(held, heldCluster{revision.Namespace, revision.Name, *revision.Hold})
		}
		if *output != "" {
			return a.encode(*output, held)
		}
		a.printHolds(revisions)
		return nil
	}
	return cmd
}

// onHold returns the revisions of those of some clusters, or of all, that are held.
func (m *manager) onHold(ctx context.Context, names []string) ([]v1.ClusterRevision, error) {
	var keys []client.ObjectKey
	for _, name := range names {
		if _, err := m.Cluster(ctx, name); err != nil {
			return nil, err
		}
		keys = append(keys, client.ObjectKey{Namespace: m.Namespace, Name: name})
	}
	revisions, err := m.revisions(ctx)
	return slices.DeleteFunc(revisions, func(revision v1.ClusterRevision) bool {
		return revision.Hold == nil || keys != nil && !slices.Contains(keys, client.ObjectKeyFromObject(&revision))
	}), err
}

func (m *manager) revisions(ctx context.Context) ([]v1.ClusterRevision, error) {
	var revisions v1.ClusterRevisionList
	err := m.List(ctx, &revisions)
	return revisions.Items, err
}

func keysOf(revisions []v1.ClusterRevision) (keys []client.ObjectKey) {
	for i := range revisions {
		keys = append(keys, client.ObjectKeyFromObject(&revisions[i]))
	}
	return keys
}

// awaitRevisions returns some clusters' revisions once none is awaited any more.
func (m *manager) awaitRevisions(ctx context.Context, keys []client.ObjectKey, timeout time.Duration, isAwaited func(v1.ClusterRevision) bool) (revisions []v1.ClusterRevision, _ error) {
	var failure error
	err := poll(ctx, timeout, func(ctx context.Context) (bool, error) {
		// The manager may be restarting.
		revisions, failure = m.revisions(ctx)
		revisions = slices.DeleteFunc(revisions, func(revision v1.ClusterRevision) bool {
			return !slices.Contains(keys, client.ObjectKeyFromObject(&revision))
		})
		return failure == nil && !slices.ContainsFunc(revisions, isAwaited), nil
	})
	if err != nil {
		return nil, fmt.Errorf("the manager carries on, and \"slipway restore status\" shows how far it is: %w", cmp.Or(failure, err))
	}
	return revisions, nil
}

func (m *manager) awaitComparisons(ctx context.Context, keys []client.ObjectKey, timeout time.Duration) ([]v1.ClusterRevision, error) {
	return m.awaitRevisions(ctx, keys, timeout, func(revision v1.ClusterRevision) bool {
		return revision.Hold.Is(v1.HoldRestored) && revision.Hold.Comparison == nil
	})
}

func differs(revision v1.ClusterRevision) bool {
	return revision.Hold != nil && revision.Hold.Comparison != nil && len(revision.Hold.Comparison.Differences) > 0
}

func (a *app) printHolds(revisions []v1.ClusterRevision) {
	rows := [][]string{{"CLUSTER", "STATE", "DETAIL"}}
	differences := [][]string{{"CLUSTER", "MACHINE", "DIFFERENCE", "IF RESUMED"}}
	for _, revision := range revisions {
		name, hold := revision.Namespace+"/"+revision.Name, revision.Hold
		if hold == nil {
			continue
		}
		detail := explain.Held(revision.Name, hold).Line()
		if comparison := hold.Comparison; comparison != nil && hold.State == v1.HoldRestored {
			detail = finding.Count(comparison.Matching, "machine") + " as recorded, " + finding.Count(len(comparison.Differences), "difference")
			if comparison.NotChecked != "" {
				detail += "; not checked: " + comparison.NotChecked
			}
			for _, difference := range comparison.Differences {
				differences = append(differences, []string{name, cmp.Or(difference.Machine, "-"), difference.Problem, difference.Effect})
			}
		}
		rows = append(rows, []string{name, string(hold.State), detail})
	}
	if a.printRows(rows, "No cluster is on hold."); len(differences) > 1 {
		a.printf("")
		a.printTable(differences)
	}
}
