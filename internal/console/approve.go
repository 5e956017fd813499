package console

import (
	"context"
	"net/http"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/operate"
	"github.com/slipway-k8s/slipway/internal/spec"
)

func (c *Console) approve(w http.ResponseWriter, r *http.Request, m *operate.Manager, cluster *v1.ManagedCluster) error {
	return c.serveChange(w, r, page{Template: "approve", Title: "Approve a change to " + cluster.Name}, changePage{Cluster: cluster}, func(ctx context.Context) (proposal, error) {
		// The status may be older than the machines, so the plan is made afresh.
		answer, err := m.Ask(ctx, &spec.Set{Clusters: []*v1.ManagedCluster{cluster}})
		if err == nil && !answer.Findings.Refused() && answer.HeldID() == "" {
			err = operate.Refuse("cluster %s has no plan that waits for approval", cluster.Name)
		}
		return proposal{cluster, cluster, answer, func(ctx context.Context) error { return m.Approve(ctx, cluster, answer.HeldID()) }}, err
	})
}
