package simulator

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"

	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/simulator/workload"
	"github.com/slipway-k8s/slipway/internal/site"
)

const checkCure = "apply it to a real plane to have it checked"

// Providers cuts each kind of site off from the real one. They default and
// validate as ever, and render all but the endpoint.
func (s *Simulator) Providers(providers site.Providers) site.Providers {
	simulated := make(site.Providers, len(providers))
	for i, inner := range providers {
		simulated[i] = provider{Provider: inner, fleet: s.fleet}
	}
	return simulated
}

// provider never lets the real one connect.
type provider struct {
	site.Provider
	fleet *workload.Fleet
}

// Unwrap is for site.As.
func (p provider) Unwrap() site.Provider { return p.Provider }

// Render leaves the endpoint for the simulator to fill in. One from the Site may be a real
// machine's, and Cluster API could put it in the kubeconfig before the simulator's is there.
func (p provider) Render(revision *v1.ClusterRevisionSpec) site.Infrastructure {
	rendered := p.Provider.Render(revision)
	if rendered.Endpoint = (clusterv1.APIEndpoint{}); rendered.Cluster.Spec == nil {
		return rendered
	}
	var fields map[string]json.RawMessage
	data, err := json.Marshal(rendered.Cluster.Spec)
	if err := cmp.Or(err, json.Unmarshal(data, &fields)); err != nil {
		panic(fmt.Sprintf("simulator: %T is not an object: %v", rendered.Cluster.Spec, err))
	}
	delete(fields, "controlPlaneEndpoint")
	rendered.Cluster.Spec = fields
	return rendered
}

func (p provider) Connect(site.Login) site.Connection { return connection{p.fleet} }

type connection struct{ fleet *workload.Fleet }

func (connection) Reach(context.Context) error { return nil }

func (connection) CheckCluster(context.Context, finding.Report, site.Cluster) []v1.ImageLocation {
	return nil
}

func (connection) Leftovers(context.Context, string, *v1.ClusterRevisionSpec) []string { return nil }

func (connection) CheckSite(_ context.Context, r finding.Report, _ *v1.SiteSpec) {
	r.Warn("the site is not checked, because the plane is simulated", checkCure)
}

func (connection) CheckImage(_ context.Context, r finding.Report, _ *v1.SiteSpec, _ v1.NodeImageSpec) {
	r.Warn("the image is not checked, because the plane is simulated", checkCure)
}

func (c connection) BootLog(_ context.Context, revision *v1.ClusterRevisionSpec, name string) []string {
	for _, cluster := range c.fleet.Clusters() {
		if machine, on := cluster.Machine(name); on && cluster.Identity().ID == revision.ID {
			return machine.BootLog()
		}
	}
	return nil
}

func (c connection) ListMachines(_ context.Context, _ string, revision *v1.ClusterRevisionSpec) (names []string, _ error) {
	for _, cluster := range c.fleet.Clusters() {
		if cluster.Identity().ID == revision.ID {
			for _, machine := range cluster.Machines() {
				names = append(names, machine.Name)
			}
		}
	}
	return names, nil
}
