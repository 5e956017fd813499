package workload_test

import (
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/informers"
	"k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	simv1 "github.com/slipway-k8s/slipway/api/simulator/v1alpha1"
	"github.com/slipway-k8s/slipway/internal/simulator/store"
)

func newClient(t *testing.T, f *fixture, contentType string) client.Client {
	config := f.adminConfig(t)
	config.ContentType = contentType
	c, err := client.New(config, client.Options{})
	require.NoError(t, err)
	return c
}

func TestEveryKindInEveryEncoding(t *testing.T) {
	f, ctx := newFixture(t), t.Context()
	for _, contentType := range []string{"application/json", "application/vnd.kubernetes.protobuf"} {
		c := newClient(t, f, contentType)
		for _, kind := range store.Kinds {
			t.Run(contentType+"/"+kind.Kind, func(t *testing.T) {
				object := kind.New()
				object.SetName("thing")
				if kind.Namespaced {
					object.SetNamespace("default")
				}
				fresh := func() client.Object { return object.DeepCopyObject().(client.Object) }
				object.SetFinalizers([]string{"example.org/hold"})
				require.NoError(t, c.Create(ctx, fresh(), client.DryRunAll))
				require.NoError(t, c.Create(ctx, object))
				requireReason(t, metav1.StatusReasonAlreadyExists, c.Create(ctx, fresh()))

				stale := fresh()
				object.SetLabels(map[string]string{"a": "1"})
				require.NoError(t, c.Update(ctx, object))
				requireReason(t, metav1.StatusReasonConflict, c.Update(ctx, stale))
				require.NoError(t, c.Patch(ctx, object, client.RawPatch(types.StrategicMergePatchType, []byte(`{"metadata": {"labels": {"b": "2"}}}`))))

				list := &metav1.PartialObjectMetadataList{}
				list.SetGroupVersionKind(kind.GroupVersionKind)
				require.NoError(t, c.List(ctx, list, client.MatchingLabels{"a": "1", "b": "2"}))
				require.Len(t, list.Items, 1)

				require.NoError(t, c.Delete(ctx, object))
				require.NoError(t, c.Get(ctx, client.ObjectKeyFromObject(object), object))
				require.NotNil(t, object.GetDeletionTimestamp())
				require.NoError(t, c.Patch(ctx, object, client.RawPatch(types.MergePatchType, []byte(`{"metadata": {"finalizers": null}}`))))
				requireReason(t, metav1.StatusReasonNotFound, c.Get(ctx, client.ObjectKeyFromObject(object), object))
			})
		}
	}
}

func TestSpecAndStatusAreWrittenApart(t *testing.T) {
	c, node := newClient(t, newFixture(t), ""), &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: "worker-1"}}
	both := func(value string) client.Patch {
		return client.RawPatch(types.MergePatchType, []byte(`{"spec": {"podCIDR": "`+value+`"}, "status": {"phase": "`+value+`"}}`))
	}
	require.NoError(t, c.Status().Patch(t.Context(), node, both("first")))
	assert.Empty(t, node.Spec.PodCIDR)
	require.NoError(t, c.Patch(t.Context(), node, both("second")))
	assert.Equal(t, "second", node.Spec.PodCIDR)
	assert.EqualValues(t, "first", node.Status.Phase)
	assert.EqualValues(t, 2, node.Generation)

	version := node.ResourceVersion
	require.NoError(t, c.Update(t.Context(), node))
	assert.Equal(t, version, node.ResourceVersion, "a write that changes nothing")
}

func TestBadRequests(t *testing.T) {
	c, ctx := newClient(t, newFixture(t), ""), t.Context()
	requireReason(t, metav1.StatusReasonInvalid, c.Create(ctx, &corev1.ConfigMap{ObjectMeta: named("a/b")}))
	requireReason(t, metav1.StatusReasonNotFound, c.Create(ctx, &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: "absent", Name: "a"}}))
	requireReason(t, metav1.StatusReasonRequestEntityTooLarge, c.Create(ctx, &corev1.ConfigMap{ObjectMeta: named("a"), Data: map[string]string{"a": strings.Repeat("x", 3<<20)}}))
	requireReason(t, metav1.StatusReasonBadRequest, c.List(ctx, &corev1.PodList{}, client.MatchingFields{"spec.hostname": "a"}))
	node := &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: "cp-1"}}
	requireReason(t, metav1.StatusReasonBadRequest, c.Patch(ctx, node, client.RawPatch(types.JSONPatchType, []byte(`[{"op": "add", "path": "/metadata/name", "value": "b"}]`))))
	requireReason(t, metav1.StatusReasonUnsupportedMediaType, c.Patch(ctx, node, client.RawPatch(types.ApplyPatchType, []byte(`{}`))))
	requireReason(t, metav1.StatusReasonConflict, c.Delete(ctx, node, client.Preconditions{UID: new(types.UID("another"))}))
}

func TestANodeTakesItsPodsAlongAndANamespaceItsContents(t *testing.T) {
	c, ctx := newClient(t, newFixture(t), ""), t.Context()
	for _, node := range []string{"cp-1", "worker-1"} {
		require.NoError(t, c.Create(ctx, &corev1.Pod{ObjectMeta: named(node), Spec: corev1.PodSpec{NodeName: node}}))
	}
	var pods corev1.PodList
	require.NoError(t, c.List(ctx, &pods, client.MatchingFields{"spec.nodeName": "cp-1"}))
	require.Len(t, pods.Items, 5)
	require.NoError(t, c.Delete(ctx, &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: "cp-1"}}))
	require.NoError(t, c.List(ctx, &pods))
	require.Len(t, pods.Items, 1)
	require.NoError(t, c.Delete(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: "default"}}))
	require.NoError(t, c.List(ctx, &pods))
	require.Empty(t, pods.Items)
}

func TestWatchResumesAfterARestartAndFollowsItsSelector(t *testing.T) {
	f, ctx := newFixture(t), t.Context()
	nodes := f.admin.CoreV1().Nodes()
	label := func(value string) {
		_, err := nodes.Patch(ctx, "worker-1", types.MergePatchType, []byte(`{"metadata": {"labels": {"a": "`+value+`"}}}`), metav1.PatchOptions{})
		require.NoError(t, err)
	}
	before, err := nodes.List(ctx, metav1.ListOptions{})
	require.NoError(t, err)
	next := func(w watch.Interface) watch.Event {
		select {
		case event := <-w.ResultChan():
			return event
		case <-time.After(time.Minute):
			return watch.Event{}
		}
	}
	label("1")
	f.restart(t)
	options := metav1.ListOptions{ResourceVersion: before.ResourceVersion, LabelSelector: "a in (1, 2)"}
	w, err := nodes.Watch(ctx, options)
	require.NoError(t, err)
	defer w.Stop()
	assert.Equal(t, watch.Added, next(w).Type)
	label("2")
	assert.Equal(t, watch.Modified, next(w).Type)
	label("3")
	assert.Equal(t, watch.Deleted, next(w).Type)

	for i := range store.HistoryLength {
		label("x" + strconv.Itoa(i))
	}
	late, err := nodes.Watch(ctx, options)
	require.NoError(t, err)
	defer late.Stop()
	requireReason(t, metav1.StatusReasonExpired, apierrors.FromObject(next(late).Object))
}

func TestAnInformerSyncsAndSeesANewNode(t *testing.T) {
	f := newFixture(t)
	informer := informers.NewSharedInformerFactory(f.admin, 0).Core().V1().Nodes().Informer()
	go informer.RunWithContext(t.Context())
	require.True(t, cache.WaitForCacheSync(t.Context().Done(), informer.HasSynced))
	assert.ElementsMatch(t, []string{"cp-1", "worker-1"}, informer.GetStore().ListKeys())
	f.boot(t, "worker-2", false)
	assert.Eventually(t, func() bool { return len(informer.GetStore().ListKeys()) == 3 }, time.Minute, 10*time.Millisecond)
}

func TestEvictionHonoursABudget(t *testing.T) {
	f := newFixture(t)
	c, ctx := newClient(t, f, ""), t.Context()
	f.setFaults(t, simv1.Fault{Kind: simv1.BlockedDrain, Machine: "worker-1"})
	evict := func(name string) error {
		return c.SubResource("eviction").Create(ctx, &corev1.Pod{ObjectMeta: named(name)}, &policyv1.Eviction{ObjectMeta: named(name)})
	}
	require.NoError(t, c.Create(ctx, &corev1.Pod{ObjectMeta: named("free")}))
	require.NoError(t, evict("free"))
	requireReason(t, metav1.StatusReasonNotFound, evict("free"))

	err := evict("blocks-worker-1")
	requireReason(t, metav1.StatusReasonTooManyRequests, err)
	cause, _ := apierrors.StatusCause(err, policyv1.DisruptionBudgetCause)
	assert.Equal(t, "The disruption budget blocks-worker-1 needs 1 healthy pods and has 1 currently", cause.Message)

	budget := &policyv1.PodDisruptionBudget{ObjectMeta: named("blocks-worker-1")}
	require.NoError(t, c.Status().Patch(ctx, budget, client.RawPatch(types.MergePatchType, []byte(`{"status": {"disruptionsAllowed": 1}}`))))
	require.NoError(t, evict("blocks-worker-1"))
}
