// Package all is the one place that lists the kinds of site.
package all

import (
	"k8s.io/client-go/rest"

	"github.com/slipway-k8s/slipway/internal/site"
	"github.com/slipway-k8s/slipway/internal/site/kubevirt"
	"github.com/slipway-k8s/slipway/internal/site/libvirt"
	"github.com/slipway-k8s/slipway/internal/site/local"
	"github.com/slipway-k8s/slipway/internal/site/metal3"
	"github.com/slipway-k8s/slipway/internal/site/openstack"
	"github.com/slipway-k8s/slipway/internal/site/proxmox"
	"github.com/slipway-k8s/slipway/internal/site/sidero"
	"github.com/slipway-k8s/slipway/internal/site/vsphere"
)

// Providers returns every kind of site.
func Providers() site.Providers { return with(nil) }

// InPod is Providers for a manager that runs in a cluster, which it reaches with a config.
func InPod(manager *rest.Config) site.Providers { return with(manager) }

func with(manager *rest.Config) site.Providers {
	return site.Providers{
		local.Provider{InPod: manager != nil}, proxmox.Provider{}, openstack.Provider{}, vsphere.Provider{},
		libvirt.Provider{}, kubevirt.Provider{Manager: manager}, metal3.Provider{Manager: manager}, sidero.Provider{Manager: manager},
	}
}
