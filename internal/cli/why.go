package cli

import (
	"time"

	"github.com/spf13/cobra"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/operate"
)

// statusPatience is how long "why" waits for a status as new as the spec.
const statusPatience = 5 * time.Second

func (a *app) why() *cobra.Command {
	cmd := &cobra.Command{
		Use:               "why CLUSTER",
		Short:             "Say why a cluster is not ready",
		Long:              `Prints the first thing in a cluster's way, the evidence for it, and the cure.`,
		Example:           `  slipway why demo`,
		ValidArgsFunction: a.completeOne(v1.KindManagedCluster),
	}
	output := outputFlag(cmd, "print the explanation as data")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		m, cluster, err := a.namedCluster(cmd.Context(), args)
		if err != nil {
			return err
		}
		// If the manager stays behind, that is the explanation.
		if fresh, err := m.awaitObserved(cmd.Context(), cluster, statusPatience); err == nil {
			cluster = fresh
		}
		if *output != "" {
			return a.encode(*output, operate.ExplanationOf(cluster))
		}
		a.printExplanation(cluster, operate.ExplanationOf(cluster))
		return nil
	}
	return cmd
}

func (a *app) printExplanation(cluster *v1.ManagedCluster, e operate.Explanation) {
	rows := [][]string{{"Cluster:", titleOf(cluster)}, {"State:", e.State}, {"Because:", operate.WithAges(e.Cause)}}
	for _, evidence := range e.Evidence {
		rows = append(rows, []string{"Evidence:", operate.WithAges(evidence)})
	}
	if e.Cure != "" {
		rows = append(rows, []string{"Cure:", e.Cure})
	}
	a.printTable(append(rows, updateRows(cluster)...))
	if e.HeldPlan != nil {
		a.printf("")
		showClusterPlan(a.printf, operate.ClusterPlan{Namespace: cluster.Namespace, PlanSummary: e.HeldPlan.PlanSummary}, e.HeldPlan.Changes)
	}
}
