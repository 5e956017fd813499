package cli

import (
	"regexp"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/util/duration"

	v1 "github.com/slipway-k8s/slipway/api/v1"
)

// statusPatience is how long "why" waits for a status as new as the spec.
const statusPatience = 5 * time.Second

// explanation is the output of "why -o".
type explanation struct {
	// State is Ready, Reconciling or Stalled.
	State  string `json:"state"`
	Reason string `json:"reason,omitempty"`
	v1.Diagnosis
	HeldPlan  *v1.HeldPlan `json:"heldPlan,omitempty"`
	Updates   []string     `json:"updates,omitempty"`
	Simulated bool         `json:"simulated,omitempty"`
}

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
			return a.encode(*output, explanationOf(cluster))
		}
		a.printExplanation(cluster, explanationOf(cluster))
		return nil
	}
	return cmd
}

func explanationOf(cluster *v1.ManagedCluster) explanation {
	e := explanation{Simulated: cluster.Status.Simulated}
	e.State, e.Cause = stateOf(cluster)
	ready := readyCondition(cluster)
	if ready == nil {
		e.Cure = `if this lasts, see "slipway status"`
		return e
	}
	e.Reason, e.HeldPlan, e.Updates = ready.Reason, cluster.Status.HeldPlan, cluster.Status.Updates
	if cluster.Status.Why != nil {
		e.Diagnosis = *cluster.Status.Why
	}
	return e
}

func (a *app) printExplanation(cluster *v1.ManagedCluster, e explanation) {
	rows := [][]string{{"Cluster:", titleOf(cluster)}, {"State:", e.State}, {"Because:", withAges(e.Cause)}}
	for _, evidence := range e.Evidence {
		rows = append(rows, []string{"Evidence:", withAges(evidence)})
	}
	if e.Cure != "" {
		rows = append(rows, []string{"Cure:", e.Cure})
	}
	a.printTable(append(rows, updateRows(cluster)...))
	if e.HeldPlan != nil {
		a.printf("")
		showClusterPlan(a.printf, clusterPlan{cluster.Namespace, e.HeldPlan.PlanSummary}, e.HeldPlan.Changes)
	}
}

var timestamp = regexp.MustCompile(`\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ`)

// withAges adds how long ago each time was, which a status cannot hold.
func withAges(text string) string {
	return timestamp.ReplaceAllStringFunc(text, func(found string) string {
		when, err := time.Parse(time.RFC3339, found)
		if err != nil || when.After(time.Now()) {
			return found
		}
		return found + " (" + duration.HumanDuration(time.Since(when)) + " ago)"
	})
}
