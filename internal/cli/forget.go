package cli

import (
	"context"
	"slices"

	"github.com/spf13/cobra"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/backup"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/records"
)

func (a *app) forget() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "forget CLUSTER...",
		Short: "Drop the records of a cluster on hold, and leave its machines",
		Long: `Removes a cluster from this manager, with its keys, and touches no machine. It is
for one that another manager has claimed, or that was restored and is not wanted.`,
		Args:              cobra.MinimumNArgs(1),
		ValidArgsFunction: a.completeOne(v1.KindManagedCluster),
	}
	yes := cmd.Flags().BoolP("yes", "y", false, "do not ask")
	cmd.RunE = func(cmd *cobra.Command, args []string) error { return a.runForget(cmd.Context(), args, *yes) }
	return cmd
}

func (a *app) runForget(ctx context.Context, names []string, yes bool) error {
	m, err := a.connect()
	if err != nil {
		return err
	}
	revisions, err := m.revisions(ctx)
	if err != nil {
		return err
	}
	// By revision, since a restore that was cut short may have written nothing else.
	revisions = slices.DeleteFunc(revisions, func(r v1.ClusterRevision) bool {
		return r.Namespace != m.Namespace || !slices.Contains(names, r.Name) || r.Hold == nil || r.Hold.Is(v1.HoldClaiming, v1.HoldWaking)
	})
	for _, name := range names {
		if !slices.Contains(keysOf(revisions), client.ObjectKey{Namespace: m.Namespace, Name: name}) {
			if _, err := m.Cluster(ctx, name); err != nil {
				return err
			}
			return refuse("%s is this manager's, and nobody would be left to manage it; to delete its machines, run: slipway delete %[1]s", name)
		}
	}
	if !yes {
		if err := a.confirm("drop this manager's keys and records of " + finding.Choices(names)); err != nil {
			return err
		}
	}
	if err := m.forget(ctx, revisions); err != nil {
		return err
	}
	for _, revision := range revisions {
		a.printf("%s/%s forgotten", revision.Namespace, revision.Name)
	}
	return nil
}

func (m *manager) forget(ctx context.Context, revisions []v1.ClusterRevision) error {
	if len(revisions) == 0 {
		return nil
	}
	for i := range revisions {
		if err := m.setHold(ctx, &revisions[i], v1.NewHold(v1.HoldForgetting)); err != nil {
			return err
		}
	}
	api, set, err := m.snapshot(ctx)
	if err != nil {
		return err
	}
	fleet := records.Sort(set.Objects)
	for _, key := range keysOf(revisions) {
		if err := backup.Forget(ctx, api, fleet.Clusters[key]); err != nil {
			return err
		}
	}
	return nil
}
