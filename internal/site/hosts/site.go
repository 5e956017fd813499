package hosts

import (
	"cmp"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/site"
	"github.com/slipway-k8s/slipway/internal/spec"
)

// Site is the part of a site.Provider that is the same for all hosts in the manager's cluster.
type Site struct{}

// Refresh implements site.Provider.
func (Site) Refresh(_, current *v1.SiteSpec) v1.SiteSpec { return *current.DeepCopy() }

// MachineIDs implements site.Provider.
func (Site) MachineIDs(*v1.SiteSpec) (spec.IDRange, int) { return spec.IDRange{}, 0 }

// Credentials implements site.Provider. Those of each host's BMC are its operator's business.
func (Site) Credentials(*v1.SiteSpec, site.Credentials) (site.Credentials, error) {
	return nil, site.ErrNoCredentials
}

// Addons implements site.Provider.
func (Site) Addons(revision *v1.ClusterRevisionSpec) *site.Addons {
	return site.WithoutDrivers(revision)
}

// IsDeadEnd implements site.Provider. A machine that finds no host may only be waiting for one to be wiped.
func (Site) IsDeadEnd(string, string) bool { return false }

// Default fills in a Site's use of its hosts.
func Default(use *v1.HostUse) { use.Surge = cmp.Or(use.Surge, new(true)) }
