package localinfra

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	localv1 "github.com/slipway-k8s/slipway/api/local/v1alpha1"
	"github.com/slipway-k8s/slipway/internal/localinfra/host"
)

func TestClusterIsProvisionedInOnePassAndThenLeftAlone(t *testing.T) {
	w := newWorld(t)
	require.Equal(t, metav1.ConditionTrue, w.reconcileCluster().ready.Status)
	require.Equal(t, clusterv1.APIEndpoint{Host: "10.213.0.1", Port: 6443}, w.localCluster.Spec.ControlPlaneEndpoint)
	require.Equal(t, new(true), w.localCluster.Status.Initialization.Provisioned)

	version := w.localCluster.ResourceVersion
	require.Equal(t, settledInterval, w.reconcileCluster().result.RequeueAfter)
	require.Equal(t, version, w.localCluster.ResourceVersion)
	require.Equal(t, "10.213.0.1", w.host.ensured[1].(host.Cluster).Endpoint.String())
}

func TestUnfitHostIsNotTouched(t *testing.T) {
	w := newWorld(t)
	w.host.problems = []host.Problem{{What: "needs root", Cure: "use sudo"}, {What: "no runc", Cure: "install it"}}
	ready := w.reconcileCluster().ready
	require.Equal(t, localv1.HostNotReadyReason, ready.Reason)
	require.Equal(t, "needs root (use sudo); no runc (install it)", ready.Message)
	require.Empty(t, w.host.ensured)

	w.delete(w.localCluster)
	require.True(t, w.gone(w.localCluster))
}

func TestFailedClusterStaysProvisionedAndIsRetried(t *testing.T) {
	w := newWorld(t)
	w.reconcileCluster()
	w.host.err = errors.Join(errors.New("one"), errors.New("two"))
	p := w.reconcileCluster()
	require.Error(t, p.err)
	require.Equal(t, "one; two", p.ready.Message)
	require.Equal(t, new(true), w.localCluster.Status.Initialization.Provisioned)
}

func TestClusterWaitsForAnOwner(t *testing.T) {
	w := newWorld(t)
	w.update(w.localCluster, func() { w.localCluster.OwnerReferences = nil })
	require.NoError(t, w.reconcileCluster().err)
	require.Empty(t, w.host.ensured)
}

func TestPauseStopsEvenDeletion(t *testing.T) {
	w := newWorld(t)
	w.reconcileCluster()
	w.reconcileMachine()
	w.update(w.cluster, func() { w.cluster.Spec.Paused = new(true) })
	w.delete(w.localCluster, w.localMachine)
	w.reconcileCluster()
	w.reconcileMachine()
	require.Empty(t, w.host.deleted)
	require.True(t, meta.IsStatusConditionTrue(w.localCluster.Status.Conditions, clusterv1.PausedCondition))
	require.True(t, meta.IsStatusConditionTrue(w.localMachine.Status.Conditions, clusterv1.PausedCondition))
}

func TestClusterDeletionWaitsForTheHostButNotForItsOwner(t *testing.T) {
	w := newWorld(t)
	w.reconcileCluster()
	w.delete(w.cluster, w.localCluster)

	w.host.err = errors.New("busy")
	require.Equal(t, localv1.DeletionFailedReason, w.reconcileCluster().ready.Reason)
	require.False(t, w.gone(w.localCluster))

	w.host.err = nil
	require.NoError(t, w.reconcileCluster().err)
	require.True(t, w.gone(w.localCluster))
}

func TestClusterWhoseIDIsTakenCanBeDeleted(t *testing.T) {
	w := newWorld(t)
	w.host.err = host.ErrNotOwner
	require.Equal(t, localv1.NotOwnerReason, w.reconcileCluster().ready.Reason)
	w.delete(w.localCluster)
	w.reconcileCluster()
	require.True(t, w.gone(w.localCluster))
}
