package proxmox

import (
	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/site"
)

// ValidateTalos implements site.TalosProvider. Nothing here needs a shell.
func (Provider) ValidateTalos(finding.Report, *v1.ClusterRevisionSpec) {}

// Talos implements site.TalosProvider. Proxmox's own controller takes the nodes if it
// is there, since the storage driver needs the region and zone that only it knows.
func (Provider) Talos(revision *v1.ClusterRevisionSpec) site.Talos {
	hasOwn := revision.Cluster.Addons.CloudController.IsOn()
	return site.Talos{VirtualIP: true, AwaitsCloud: hasOwn, NamesNodes: !hasOwn, OwnMachineNames: true}
}
