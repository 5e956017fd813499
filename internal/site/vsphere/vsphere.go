// Package vsphere is the site whose machines are VMs of a vCenter. It renders objects
// for cluster-api-provider-vsphere, and changes nothing in the vCenter itself.
package vsphere

import (
	"cmp"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/spec"
)

// Provider implements site.Provider and site.Cloud.
type Provider struct{}

// Kind implements site.Provider.
func (Provider) Kind() string { return "vsphere" }

// Components implements site.Provider.
func (Provider) Components() []string { return []string{"vsphere", "ipam-in-cluster"} }

// Handles implements site.Provider.
func (Provider) Handles(site *v1.SiteSpec) bool { return site.VSphere != nil }

// Default implements site.Provider.
func (Provider) Default(site *v1.SiteSpec) {
	settings := site.VSphere
	if server, err := serverOf(settings.Server); err == nil {
		settings.Server = server
	}
	settings.MaxMemoryPercent = cmp.Or(settings.MaxMemoryPercent, new(int32(100)))
}

// Refresh implements site.Provider. A VM cannot be told of another server, so
// a cluster takes nothing from a Site that now describes another place.
func (Provider) Refresh(recorded, current *v1.SiteSpec) v1.SiteSpec {
	if was, is := recorded.VSphere, current.VSphere; was.Server != is.Server || datacenterPath(was) != datacenterPath(is) {
		return *recorded.DeepCopy()
	}
	return *current.DeepCopy()
}

// MachineIDs implements site.Provider.
func (Provider) MachineIDs(*v1.SiteSpec) (spec.IDRange, int) { return spec.IDRange{}, 0 }
