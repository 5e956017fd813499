package localinfra

import (
	"context"
	"errors"
	"fmt"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	localv1 "github.com/slipway-k8s/slipway/api/local/v1alpha1"
	"github.com/slipway-k8s/slipway/internal/localinfra/host"
	"github.com/slipway-k8s/slipway/internal/localinfra/nodeimage"
)

var waitingForNetwork = outcome{reason: localv1.WaitingForClusterInfrastructureReason, message: "waiting for the cluster's network"}

// report copies what was seen of a machine into its status. It gives a dead
// machine no cure, since that depends on the cluster's healing and quorum.
func report(name string, seen host.MachineStatus, status *localv1.LocalMachineStatus) outcome {
	if seen.Phase == host.Missing {
		return outcome{reason: localv1.MissingReason, message: "the machine's disk is no longer on the host"}
	}
	status.Addresses = []clusterv1.MachineAddress{
		{Type: clusterv1.MachineHostName, Address: name},
		{Type: clusterv1.MachineInternalIP, Address: seen.Address.String()},
	}
	status.BootedAt, status.BootstrappedAt = microTime(seen.BootedAt), microTime(seen.BootstrappedAt)

	switch seen.Phase {
	case host.Running:
		status.Initialization.Provisioned = new(true)
		return ready
	case host.BootstrapFailed:
		return outcome{reason: localv1.BootstrapFailedReason, message: fmt.Sprintf("%s (log: %s)", seen.Failure, seen.Log)}
	case host.Stopped:
		return outcome{reason: localv1.StoppedReason, message: fmt.Sprintf("the machine has stopped (log: %s)", seen.Log)}
	default:
		return outcome{reason: localv1.BootstrappingReason, message: "cloud-init is running kubeadm", busy: true}
	}
}

// explain says why a machine could not be booted.
func (r *machineReconciler) explain(ctx context.Context, local *localv1.LocalMachine, cluster *localv1.LocalCluster, err error) outcome {
	switch {
	case errors.Is(err, host.ErrNetworkDown):
		waiting := waitingForNetwork
		waiting.busy = true // after a reboot, no event tells of its return
		return waiting
	case errors.Is(err, host.ErrClusterFull):
		return outcome{reason: localv1.ClusterFullReason, message: err.Error()}
	case errors.Is(err, nodeimage.ErrNotFound):
		return outcome{
			reason:  localv1.ImageNotFoundReason,
			message: fmt.Sprintf("node image %q is not in %s; build it with slipway image build", local.Spec.Image, cluster.Spec.Directory),
		}
	default:
		return diagnose(ctx, r.host, host.Needs{Directory: cluster.Spec.Directory}, err)
	}
}

// microTime rounds as the API does, so that an unchanged time compares equal.
func microTime(t time.Time) *metav1.MicroTime {
	if t.IsZero() {
		return nil
	}
	return new(metav1.NewMicroTime(t.Truncate(time.Microsecond)))
}
