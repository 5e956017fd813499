package local

import (
	"context"
	"errors"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/site"
	"github.com/slipway-k8s/slipway/internal/spec"
)

// MachineIDs implements site.Provider. Containers go by name.
func (Provider) MachineIDs(*v1.SiteSpec) (spec.IDRange, int) { return spec.IDRange{}, 0 }

// Credentials implements site.Provider.
func (Provider) Credentials(*v1.SiteSpec, site.Credentials) (site.Credentials, error) {
	return nil, errors.New("the local site takes no credentials")
}

// Connect implements site.Provider. The site is the manager's own host, unless the manager is in a pod.
func (p Provider) Connect(site.Login) site.Connection {
	if p.InPod {
		return apart{p}
	}
	return p
}

// Reach implements site.Connection.
func (Provider) Reach(context.Context) error { return nil }

// CheckCluster implements site.Connection. Machines share what the host has, and an image's ref is its place.
func (Provider) CheckCluster(context.Context, finding.Report, site.Cluster) []v1.ImageLocation {
	return nil
}

// Leftovers implements site.Connection. The provider holds a deletion until the host is clean.
func (Provider) Leftovers(context.Context, string, *v1.ClusterRevisionSpec) []string { return nil }
