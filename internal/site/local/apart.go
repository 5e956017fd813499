package local

import (
	"context"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/site"
)

var errApart = site.Problem{
	What: "the manager runs in a pod, and cannot see the host",
	Cure: `the provider on the host checks before it makes a machine, and "slipway why" names what it lacks`,
}

// apart is the connection of a manager in a pod. Its checks only warn, or no local cluster could grow.
type apart struct{ Provider }

// CheckSite implements site.Connection.
func (apart) CheckSite(_ context.Context, r finding.Report, _ *v1.SiteSpec) {
	r.Warn(site.NotChecked("the host", errApart))
}

// CheckImage implements site.Connection.
func (apart) CheckImage(_ context.Context, r finding.Report, _ *v1.SiteSpec, declared v1.NodeImageSpec) {
	r.Warn(site.NotChecked("image "+finding.Quote(declared.Ref), errApart))
}

// BootLog implements site.Connection.
func (apart) BootLog(context.Context, *v1.ClusterRevisionSpec, string) []string { return nil }

// ListMachines implements site.Census.
func (apart) ListMachines(context.Context, string, *v1.ClusterRevisionSpec) ([]string, error) {
	return nil, site.ErrUnseen
}
