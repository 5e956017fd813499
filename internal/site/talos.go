package site

import (
	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/spec"
)

// TalosProvider is a Provider whose machines can boot Talos. For such a cluster the
// renderer uses Talos in the place of all that an Infrastructure says to kubeadm.
type TalosProvider interface {
	// ValidateTalos refuses what the site cannot do for a Talos cluster, whose revision
	// has its images and its network. The report is about the cluster's spec.
	ValidateTalos(r finding.Report, revision *v1.ClusterRevisionSpec)
	// Talos returns the site's part of the machines' configuration. Like Render, it must never change.
	Talos(revision *v1.ClusterRevisionSpec) Talos
}

// TalosOnly is a TalosProvider whose machines can boot nothing else.
type TalosOnly interface {
	// WhyOnlyTalos words the reason.
	WhyOnlyTalos() string
}

// Talos is a site's part of a Talos machine's configuration.
type Talos struct {
	// VirtualIP has a control-plane machine hold the cluster's reserved endpoint.
	VirtualIP bool
	// Link names the interface for that. Default: the machine's one physical interface.
	Link string
	// InstallDisk is where a machine that boots from the network installs itself. It is empty where images are disks.
	InstallDisk string
	// NamesNodes says that Talos's cloud controller gives each node its provider ID, from the platform's metadata.
	NamesNodes bool
	// AwaitsCloud says that the site's own cloud controller does.
	AwaitsCloud bool
	// PrivilegedNamespaces are those, beside kube-system, in which the site's add-ons reach into the host.
	PrivilegedNamespaces []string
	// OwnMachineNames says that the site calls a machine after the provider's object, and not after its Machine.
	OwnMachineNames bool
}

// TalosOf returns the zero value for a cluster that does not run Talos.
func TalosOf(provider Provider, revision *v1.ClusterRevisionSpec) Talos {
	if at, ok := As[TalosProvider](provider); ok && spec.IsTalos(&revision.Cluster) {
		return at.Talos(revision)
	}
	return Talos{}
}
