package vsphere

import (
	"slices"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/site"
	"github.com/slipway-k8s/slipway/internal/spec"
)

// ValidateTalos implements site.TalosProvider.
func (Provider) ValidateTalos(r finding.Report, revision *v1.ClusterRevisionSpec) {
	groups := spec.Groups(&revision.Cluster)
	if i := slices.IndexFunc(groups, func(group string) bool { return revision.ImageOf(group).Spec.Talos.Schematic == spec.PlainSchematic }); i >= 0 {
		r.Field("image").Error("NodeImage "+revision.ImageOf(groups[i]).Name+" is plain Talos, which tells the vCenter no address, and the provider would wait for one for ever",
			"use an image whose schematic has the extension siderolabs/vmtoolsd-guest-agent, and declare it as talos.schematic")
	}
}

// Talos implements site.TalosProvider. On VMware, Talos knows no provider ID.
func (Provider) Talos(*v1.ClusterRevisionSpec) site.Talos {
	return site.Talos{VirtualIP: true, AwaitsCloud: true, PrivilegedNamespaces: []string{driverNamespace}}
}
