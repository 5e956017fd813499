// Package libvirt is the site whose machines are VMs on one libvirt host. It renders
// objects for cluster-api-provider-libvirt, and changes nothing on the host itself.
package libvirt

import (
	"cmp"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/site"
	"github.com/slipway-k8s/slipway/internal/spec"
)

// Provider implements site.Provider.
type Provider struct{}

// Kind implements site.Provider.
func (Provider) Kind() string { return "libvirt" }

// Components implements site.Provider.
func (Provider) Components() []string { return []string{"libvirt"} }

// Variables implements site.Configurer.
func (Provider) Variables(at *v1.SiteSpec) map[string]map[string]string {
	return map[string]map[string]string{"libvirt": {"LIBVIRT_URI": at.Libvirt.URI}}
}

// Handles implements site.Provider.
func (Provider) Handles(at *v1.SiteSpec) bool { return at.Libvirt != nil }

// Default implements site.Provider.
func (Provider) Default(at *v1.SiteSpec) {
	settings := at.Libvirt
	settings.StoragePool, settings.Network = cmp.Or(settings.StoragePool, "default"), cmp.Or(settings.Network, "default")
	settings.MaxMemoryPercent = cmp.Or(settings.MaxMemoryPercent, new(int32(100)))
}

// Refresh implements site.Provider. The URI is in no object, and has to follow the Stack's when the host gets another address.
func (Provider) Refresh(_, current *v1.SiteSpec) v1.SiteSpec { return *current.DeepCopy() }

// MachineIDs implements site.Provider.
func (Provider) MachineIDs(*v1.SiteSpec) (spec.IDRange, int) { return spec.IDRange{}, 0 }

// Credentials implements site.Provider.
func (Provider) Credentials(*v1.SiteSpec, site.Credentials) (site.Credentials, error) {
	return nil, site.ErrNoCredentials
}

// Addons implements site.Provider.
func (Provider) Addons(revision *v1.ClusterRevisionSpec) *site.Addons {
	return site.WithoutDrivers(revision)
}

// IsDeadEnd implements site.Provider. The provider sets no condition, and fails only in its log.
func (Provider) IsDeadEnd(string, string) bool { return false }
