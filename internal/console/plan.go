package console

import (
	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/plan"
)

// shownPlan is one cluster's plan, as a page lists it.
type shownPlan struct {
	v1.PlanSummary
	// Total is as in "replace 3 machines". It is empty for a change in place.
	Total string
	Steps []shownStep
}

type shownStep struct {
	v1.MachineChange
	Total string
	// Unnamed counts the machines to replace that an earlier step has yet to make.
	Unnamed int
}

func showPlan(summary v1.PlanSummary, changes []v1.MachineChange) *shownPlan {
	shown := &shownPlan{PlanSummary: summary, Total: plan.Total(changes, summary.Addons...)}
	for _, change := range changes {
		shown.Steps = append(shown.Steps, shownStep{change, plan.Total([]v1.MachineChange{change}), int(change.Replace) - len(change.Replaced)})
	}
	return shown
}
