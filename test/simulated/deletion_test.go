package simulated

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/test/harness"
)

// holdings are a load balancer and volumes. The tests play the controllers that would release them.
type holdings struct {
	harness.Workload
	service, claim, volume client.Object
}

func (c cluster) hold() holdings {
	c.Helper()
	volume := func(name string, policy corev1.PersistentVolumeReclaimPolicy) client.Object {
		return &corev1.PersistentVolume{ObjectMeta: metav1.ObjectMeta{Name: name}, Spec: corev1.PersistentVolumeSpec{
			PersistentVolumeReclaimPolicy: policy, ClaimRef: &corev1.ObjectReference{Namespace: "default", Name: name},
			PersistentVolumeSource: corev1.PersistentVolumeSource{CSI: &corev1.CSIPersistentVolumeSource{Driver: "disks.test", VolumeHandle: "id-" + name}},
		}}
	}
	h := holdings{
		Workload: c.plane.Workload(c, c.name), volume: volume("data", corev1.PersistentVolumeReclaimDelete),
		claim: &corev1.PersistentVolumeClaim{ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: "data"}},
		service: &corev1.Service{
			ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: "web", Finalizers: []string{"service.kubernetes.io/load-balancer-cleanup"}},
			Spec:       corev1.ServiceSpec{Type: corev1.ServiceTypeLoadBalancer},
		},
	}
	for _, object := range []client.Object{h.service, h.claim, h.volume, volume("archive", corev1.PersistentVolumeReclaimRetain)} {
		require.NoError(c, h.Create(c.Context(), object))
	}
	return h
}

func deletion(t *testing.T, p *harness.Plane) {
	c := create(t, p, "doomed", "deletionProtection: true")
	h := c.hold()
	c.refused("cluster doomed is protected from deletion", "delete", c.name, "--yes", "--volumes")
	require.ErrorContains(t, c.admin.Delete(t.Context(), c.stored()), "protected from deletion")

	c.patch(`{"spec": {"deletionProtection": false, "healing": {"progressDeadline": "2s"}}}`)
	c.awaitReady()
	result := p.Run(t, "delete", c.name, "--yes")
	assert.Equal(t, 1, result.Code)
	assert.Contains(t, result.Stderr, "load balancer of Service default/web")
	assert.Contains(t, c.await(v1.ConditionStalled, v1.ReasonDeletionStuck).Cure, "--abandon")
	assert.EqualValues(t, "Ready", c.machines("")[0].Phase, "the machines stay for as long as the load balancer does")
	require.NoError(t, h.Get(t.Context(), client.ObjectKeyFromObject(h.claim), h.claim), "a volume is kept unless asked")

	c.patch(`{"spec": {"deletionProtection": true}}`)
	c.must("delete", c.name, "--yes", "--abandon", "--wait=false")
	harness.Eventually(t, func(t *assert.CollectT) {
		var events corev1.EventList
		require.NoError(t, c.admin.List(c.Context(), &events, client.MatchingFields{"involvedObject.name": c.name, "reason": "Remains"}))
		require.NotEmpty(t, events.Items)
		assert.Equal(t, "left at the site: load balancer of Service default/web, volume id-archive of disks.test (claim default/archive), "+
			"volume id-data of disks.test (claim default/data)", events.Items[0].Message)
	})
	c.awaitGone()
}

func (c cluster) awaitGone() {
	c.Helper()
	harness.Eventually(c, func(t *assert.CollectT) {
		assert.True(t, apierrors.IsNotFound(c.admin.Get(c.Context(), c.key(), &v1.ManagedCluster{})))
	})
	assert.Empty(c, c.listMachines().Items)
}

func deletionWithVolumes(t *testing.T, p *harness.Plane) {
	harness.Long(t)
	c := create(t, p, "wiped", "")
	h := c.hold()
	c.must("delete", c.name, "--yes", "--volumes", "--wait=false")
	waitsFor := func(what string) {
		harness.Eventually(t, func(t *assert.CollectT) {
			why := c.stored().Status.Why
			require.NotNil(t, why)
			assert.Contains(t, why.Cause, what)
		})
	}
	waitsFor("Service default/web")
	require.NoError(t, h.Patch(t.Context(), h.service, client.RawPatch(types.MergePatchType, []byte(`{"metadata": {"finalizers": null}}`))))
	waitsFor("volume id-data")
	assert.True(t, apierrors.IsNotFound(h.Get(t.Context(), client.ObjectKeyFromObject(h.claim), h.claim)))
	assert.Equal(t, []string{"volume id-archive of disks.test (claim default/archive)"}, c.stored().Status.Remains)

	require.NoError(t, h.Delete(t.Context(), h.volume))
	c.awaitGone()
}
