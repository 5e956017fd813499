package cli

import (
	"fmt"
	"slices"
	"strings"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/operate"
	"github.com/slipway-k8s/slipway/internal/plan"
)

// printer prints one line.
type printer func(format string, args ...any)

// showPlan prints the changes to machines and, if complete, also those that touch none.
func showPlan(line printer, answer operate.Answer, complete bool) {
	if answer.Simulated && (complete || len(answer.Changes) > 0) {
		line("The plane is simulated: no machine is real.")
	}
	for _, edit := range answer.Edits {
		if complete && !slices.ContainsFunc(answer.Clusters, func(c operate.ClusterPlan) bool {
			return edit == v1.ObjectRef{Kind: v1.KindManagedCluster, Namespace: c.Namespace, Name: c.Cluster}
		}) {
			line("%s would be stored; no machine changes", finding.Printable(label(edit)))
		}
	}
	if answer.Stack != nil {
		showStackChanges(line, answer.Stack)
		if complete {
			showOffers(line, answer.Stack.Offers)
		}
	}
	for _, cluster := range answer.Clusters {
		if changes := answer.ChangesOf(cluster); complete || len(changes)+len(cluster.Addons) > 0 {
			showClusterPlan(line, cluster, changes)
		}
	}
	if complete && !answer.ChangesAnything() {
		line("Nothing would change.")
	}
}

func showClusterPlan(line printer, cluster operate.ClusterPlan, changes []v1.MachineChange) {
	if total := plan.Total(changes, cluster.Addons...); total == "" {
		line("%s/%s changes in place; no machine is added, replaced or removed", cluster.Namespace, cluster.Cluster)
	} else {
		line("%s/%s, plan %s: %s", cluster.Namespace, cluster.Cluster, cluster.ID, total)
	}
	for _, change := range changes {
		showChange(line, change)
	}
	for _, change := range cluster.Addons {
		versions := change.From + change.To
		if change.From != "" && change.To != "" {
			versions = change.From + " to " + change.To
		}
		line("  %s", finding.Printable(strings.TrimSpace(fmt.Sprintf("%s add-on %s %s", change.Action, change.Name, versions))))
	}
	for _, patch := range cluster.Patches {
		line("  patch %s", finding.Printable(patch))
	}
	if len(changes) > 0 {
		line("  at the peak: %s and %d addresses", finding.Count(cluster.PeakMachines, "machine"), cluster.PeakAddresses)
	}
	if cluster.NeedsApproval {
		line("  held until: slipway approve %s %s", cluster.Cluster, cluster.ID)
	}
}

func showChange(line printer, change v1.MachineChange) {
	title := fmt.Sprintf("  %d. %s: %s", change.Step, change.Group, plan.Total([]v1.MachineChange{change}))
	if change.Version != "" {
		title += ", with Kubernetes " + change.Version
	}
	if change.Image != "" {
		title += " from " + change.Image
	}
	line("%s", finding.Printable(title))
	for _, cause := range change.Causes {
		if cause.Field != "" {
			cause.Change = "of " + cause.Field + ": " + cause.Change
		}
		line("       because %s", finding.Printable(cause.Change))
	}
	for _, name := range change.Removed {
		line("       remove  %s", name)
	}
	for _, name := range change.Replaced {
		line("       replace %s", name)
	}
	if unnamed := change.Replace - int32(len(change.Replaced)); unnamed > 0 {
		line("       replace the %s that an earlier step makes", finding.Count(unnamed, "machine"))
	}
}
