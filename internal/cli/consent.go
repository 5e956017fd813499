package cli

import (
	"context"
	"reflect"

	"github.com/slipway-k8s/slipway/internal/operate"
	"github.com/slipway-k8s/slipway/internal/spec"
)

// consent shows a plan and, if it replaces or removes machines or removes add-ons, gets a yes for it.
func (a *app) consent(ctx context.Context, m *manager, set *spec.Set, shown operate.Answer, yes bool) error {
	showPlan(a.sayf, shown, false)
	what := shown.Disruption()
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
