// Package proxmox is the site whose machines are VMs on Proxmox VE. It renders
// objects for cluster-api-provider-proxmox, and only ever reads from Proxmox itself.
package proxmox

import (
	"cmp"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/spec"
)

// Provider implements site.Provider.
type Provider struct{}

// Kind implements site.Provider.
func (Provider) Kind() string { return "proxmox" }

// Components implements site.Provider.
func (Provider) Components() []string { return []string{"proxmox"} }

// Handles implements site.Provider.
func (Provider) Handles(site *v1.SiteSpec) bool { return site.Proxmox != nil }

// Default implements site.Provider.
func (Provider) Default(site *v1.SiteSpec) {
	settings := site.Proxmox
	if base, err := baseURL(settings.URL); err == nil {
		settings.URL = base
	}
	settings.MaxMemoryPercent = cmp.Or(settings.MaxMemoryPercent, new(int32(100)))
	settings.VMIDs = cmp.Or(settings.VMIDs, "100000-999999")
	settings.VMIDsPerCluster = cmp.Or(settings.VMIDsPerCluster, new(int32(1000)))
}

// Refresh implements site.Provider. Everything can change, by replacing machines where it must.
func (Provider) Refresh(_, current *v1.SiteSpec) v1.SiteSpec { return *current.DeepCopy() }

// MachineIDs implements site.Provider. The provider destroys a VM by its
// number alone, so a number that two clusters could use puts both at risk.
func (Provider) MachineIDs(site *v1.SiteSpec) (spec.IDRange, int) {
	pool, _ := spec.ParseIDRange(site.Proxmox.VMIDs)
	return pool, int(*site.Proxmox.VMIDsPerCluster)
}

// plugOf returns how machines are plugged into one of a Site's networks. A
// network that names its own bridge does not take the Site's VLAN, which may not exist there.
func plugOf(settings *v1.ProxmoxSite, network v1.SiteNetwork) v1.ProxmoxNetwork {
	own := cmp.Or(network.Proxmox, &v1.ProxmoxNetwork{})
	if own.Bridge != "" {
		return *own
	}
	return v1.ProxmoxNetwork{Bridge: settings.Bridge, VLAN: cmp.Or(own.VLAN, settings.VLAN), MTU: cmp.Or(own.MTU, settings.MTU)}
}
