package localinfra

import (
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	localv1 "github.com/slipway-k8s/slipway/api/local/v1alpha1"
	"github.com/slipway-k8s/slipway/internal/localinfra/host"
	"github.com/slipway-k8s/slipway/internal/localinfra/nodeimage"
)

func TestMachineIsProvisionedOnlyOnceBootstrapped(t *testing.T) {
	w := newWorld(t)
	w.update(w.machine, func() { w.machine.Labels[clusterv1.MachineControlPlaneLabel] = "" })
	w.host.status.BootedAt = time.Unix(100, 123_456_789)
	p := w.reconcileMachine()
	require.Equal(t, localv1.BootstrappingReason, p.ready.Reason)
	require.Equal(t, busyInterval, p.result.RequeueAfter)
	require.Empty(t, w.localMachine.Spec.ProviderID)
	require.Nil(t, w.localMachine.Status.Initialization.Provisioned)

	asked := w.host.ensured[0].(host.Machine)
	require.True(t, asked.ControlPlane)
	require.EqualValues(t, 2<<30, asked.Memory)
	require.Equal(t, defaultPodRange, asked.Pods.String())

	w.host.status.Phase, w.host.status.BootstrappedAt = host.Running, time.Unix(120, 1)
	require.Equal(t, metav1.ConditionTrue, w.reconcileMachine().ready.Status)
	require.Equal(t, "slipway:///demo-a", w.localMachine.Spec.ProviderID)
	require.Equal(t, new(true), w.localMachine.Status.Initialization.Provisioned)
	require.Contains(t, w.localMachine.Status.Addresses, clusterv1.MachineAddress{Type: clusterv1.MachineInternalIP, Address: "10.213.0.10"})
	require.True(t, time.Unix(100, 123_456_000).Equal(w.localMachine.Status.BootedAt.Time))

	version := w.localMachine.ResourceVersion
	w.reconcileMachine()
	require.Equal(t, version, w.localMachine.ResourceVersion, "a settled machine was written")

	w.host.status.Phase = host.Stopped
	require.Equal(t, localv1.StoppedReason, w.reconcileMachine().ready.Reason)
	require.Equal(t, new(true), w.localMachine.Status.Initialization.Provisioned)
}

func TestMachineSaysWhyItIsNotReady(t *testing.T) {
	for _, test := range []struct {
		reason, message string
		arrange         func(*world)
	}{
		{localv1.WaitingForClusterInfrastructureReason, "network", func(w *world) {
			w.update(w.cluster, func() { w.cluster.Status = clusterv1.ClusterStatus{} })
		}},
		{localv1.WaitingForClusterInfrastructureReason, "network", func(w *world) { w.host.err = host.ErrNetworkDown }},
		{localv1.WaitingForBootstrapDataReason, "bootstrap data", func(w *world) {
			w.update(w.machine, func() { w.machine.Spec.Bootstrap.DataSecretName = nil })
		}},
		{localv1.ProvisioningFailedReason, "is not cloud-config", func(w *world) {
			w.update(w.secret, func() { w.secret.Data["format"] = []byte("ignition") })
		}},
		{localv1.ImageNotFoundReason, `"debian" is not in /site`, func(w *world) { w.host.err = nodeimage.ErrNotFound }},
		{localv1.ClusterFullReason, "full", func(w *world) { w.host.err = host.ErrClusterFull }},
		{localv1.HostNotReadyReason, "no runc (install it)", func(w *world) {
			w.host.err, w.host.problems = errors.New("exec failed"), []host.Problem{{What: "no runc", Cure: "install it"}}
		}},
		{localv1.BootstrapFailedReason, "error: no etcd (log: /the.log)", func(w *world) {
			w.host.status.Phase, w.host.status.Failure, w.host.status.Log = host.BootstrapFailed, "error: no etcd", "/the.log"
		}},
		{localv1.StoppedReason, "the machine has stopped (log: /the.log)", func(w *world) {
			w.host.status.Phase, w.host.status.Log = host.Stopped, "/the.log"
		}},
		{localv1.MissingReason, "no longer on the host", func(w *world) { w.host.status = host.MachineStatus{Phase: host.Missing} }},
	} {
		t.Run(test.reason, func(t *testing.T) {
			w := newWorld(t)
			test.arrange(w)
			ready := w.reconcileMachine().ready
			require.Equal(t, metav1.ConditionFalse, ready.Status)
			require.Equal(t, test.reason, ready.Reason)
			require.Contains(t, ready.Message, test.message)
		})
	}
}

func TestMachineIsDeletedAfterAllItsOwners(t *testing.T) {
	w := newWorld(t)
	w.reconcileMachine()
	w.delete(w.cluster, w.localCluster, w.machine, w.localMachine)
	require.NoError(t, w.reconcileMachine().err)
	require.True(t, w.gone(w.localMachine))
	require.Equal(t, host.Location{Directory: "/site", ID: "0123456789"}, w.host.deleted[0].(host.MachineRef).Cluster)
}

func TestMachineThatWasNeverAdoptedJustGoes(t *testing.T) {
	w := newWorld(t)
	w.update(w.localMachine, func() { w.localMachine.OwnerReferences = nil })
	require.NoError(t, w.reconcileMachine().err)
	w.delete(w.localMachine)
	require.True(t, w.gone(w.localMachine))
	require.Empty(t, w.host.ensured)
}
