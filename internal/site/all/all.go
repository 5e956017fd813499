// Package all is the one place that lists the kinds of site.
package all

import (
	"github.com/slipway-k8s/slipway/internal/site"
	"github.com/slipway-k8s/slipway/internal/site/local"
	"github.com/slipway-k8s/slipway/internal/site/openstack"
	"github.com/slipway-k8s/slipway/internal/site/proxmox"
	"github.com/slipway-k8s/slipway/internal/site/vsphere"
)

// Providers returns every kind of site.
func Providers() site.Providers {
	return site.Providers{local.Provider{}, proxmox.Provider{}, openstack.Provider{}, vsphere.Provider{}}
}
