package local

import (
	"context"

	localv1 "github.com/slipway-k8s/slipway/api/local/v1alpha1"
	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/localinfra/host"
)

// BootLog implements site.Connection.
func (Provider) BootLog(_ context.Context, revision *v1.ClusterRevisionSpec, machine string) []string {
	return host.BootLog(host.MachineRef{Cluster: host.Location{Directory: revision.Site.Local.Directory, ID: revision.ID}, Name: machine})
}

// ListMachines implements site.Census.
func (Provider) ListMachines(_ context.Context, _ string, revision *v1.ClusterRevisionSpec) ([]string, error) {
	return host.Machines(host.Location{Directory: revision.Site.Local.Directory, ID: revision.ID})
}

// IsDeadEnd implements site.Provider.
func (Provider) IsDeadEnd(reason, _ string) bool {
	switch reason {
	case localv1.BootstrapFailedReason, localv1.ClusterFullReason, localv1.HostNotReadyReason, localv1.ImageNotFoundReason,
		localv1.MissingReason, localv1.NotOwnerReason, localv1.ProvisioningFailedReason, localv1.StoppedReason:
		return true
	}
	return false
}
