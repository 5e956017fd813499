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
func Providers() site.Providers { return with(local.Provider{}) }

// InPod is Providers for a manager that runs in a cluster.
func InPod() site.Providers { return with(local.Provider{InPod: true}) }

func with(host local.Provider) site.Providers {
	return site.Providers{host, proxmox.Provider{}, openstack.Provider{}, vsphere.Provider{}}
}
