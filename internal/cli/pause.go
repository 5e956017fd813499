package cli

import (
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/operate"
	"github.com/slipway-k8s/slipway/internal/spec"
)

func (a *app) pause() *cobra.Command {
	return &cobra.Command{
		Use:   "pause CLUSTER",
		Short: "Stop all changes to a cluster's machines",
		Long: `Stops rollouts, scaling and healing where they are. The cluster itself keeps
running. Edits are still stored, and begin on "slipway resume".`,
		Example:           `  slipway pause demo`,
		ValidArgsFunction: a.completeOne(v1.KindManagedCluster),
		RunE:              func(cmd *cobra.Command, args []string) error { return a.runPause(cmd.Context(), args) },
	}
}

// runPause asks for no plan: a pause has to work whatever else is wrong.
func (a *app) runPause(ctx context.Context, args []string) error {
	m, cluster, err := a.namedCluster(ctx, args)
	if err != nil {
		return err
	}
	paused := cluster.DeepCopy()
	paused.Spec.Paused = new(true)
	if err := a.warnOfGitOps(ctx, m, cluster, paused); err != nil {
		return err
	}
	if err := m.Patch(ctx, paused, client.RawPatch(types.MergePatchType, []byte(`{"spec":{"paused":true}}`)), operate.FieldOwner); err != nil {
		return err
	}
	if _, err := m.awaitObserved(ctx, paused, time.Minute); err != nil {
		return fmt.Errorf("the pause is stored, but is not yet in force: %w", err)
	}
	a.printf("%s paused", label(spec.Ref(cluster)))
	return nil
}

func (a *app) resume() *cobra.Command {
	return a.editing(&cobra.Command{
		Use:     "resume CLUSTER",
		Short:   "Let a paused cluster change again",
		Long:    `Shows the plan of any edits made during the pause, and lets the manager go on.`,
		Example: `  slipway resume demo --wait`,
	}, func(_ context.Context, _ *manager, cluster *v1.ManagedCluster) error {
		cluster.Spec.Paused = new(false)
		return nil
	})
}
