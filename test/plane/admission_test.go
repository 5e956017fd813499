//go:build linux

package plane

import (
	"context"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/test/harness"
)

const (
	siteYAML = `apiVersion: slipway.dev/v1
kind: Site
metadata: {name: local}
spec:
  local: {}
`
	imageYAML = `apiVersion: slipway.dev/v1
kind: NodeImage
metadata: {name: debian}
spec: {site: local, ref: debian-13-kube-v1.34.3, version: 1.34.3, os: debian}
`
)

func clusterYAML(name, spec string) string {
	return fmt.Sprintf("apiVersion: slipway.dev/v1\nkind: ManagedCluster\nmetadata: {name: %s, namespace: default}\nspec: {%s}\n", name, spec)
}

// object parses YAML as kubectl does, with its guesses about types.
func object(t *testing.T, text string) *unstructured.Unstructured {
	t.Helper()
	parsed := &unstructured.Unstructured{}
	require.NoError(t, yaml.Unmarshal([]byte(text), parsed))
	return parsed
}

type warnings []string

func (w *warnings) HandleWarningHeaderWithContext(_ context.Context, _ int, _, text string) {
	*w = append(*w, text)
}

func TestAdmission(t *testing.T) {
	t.Parallel()
	p := harness.NewUnprivilegedPlane(t).Up(t)
	var warned warnings
	config := p.Config(t)
	config.WarningHandlerWithContext = &warned
	admin := harness.NewClient(t, config)

	t.Run("mistakes are refused with their cure", func(t *testing.T) {
		for document, cure := range map[string]string{
			clusterYAML("a", `site: local, version: 1.30`):                                           `put it in quotes`,
			clusterYAML("a", `site: local, version: "1.34", controlPlane: {replicas: 2}`):            "use 1 or 3",
			clusterYAML("a", `site: local, version: "1.34", controlPlane: {size: {memory: 4096}}`):   "its unit",
			clusterYAML("a", `site: local, version: "1.34", controlPlane: {size: {memory: "4096"}}`): "4096Mi",
			clusterYAML("a", `site: local, version: "1.34", network: {pods: 10.96.0.0/12}`):          "share no address",
			clusterYAML("a.b", `site: local, version: "1.34"`):                                       `"a-b"`,
			clusterYAML("a", `version: "1.34"`):                                                      "name of a Site",
		} {
			err := admin.Create(t.Context(), object(t, document))
			assert.True(t, apierrors.IsInvalid(err), "%s gave %v", document, err)
			require.ErrorContains(t, err, cure)
		}
		var stored v1.ManagedClusterList
		require.NoError(t, admin.List(t.Context(), &stored))
		assert.Empty(t, stored.Items)
	})

	t.Run("Cluster API's own webhooks run", func(t *testing.T) {
		err := admin.Create(t.Context(), &clusterv1.Cluster{
			ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: "raw"},
			Spec:       clusterv1.ClusterSpec{ClusterNetwork: clusterv1.ClusterNetwork{Pods: clusterv1.NetworkRanges{CIDRBlocks: []string{"nonsense"}}}},
		})
		assert.ErrorContains(t, err, `admission webhook "validation.cluster.cluster.x-k8s.io" denied`)
	})

	// A GitOps tool applies a commit in any order, so each reference only warns, and then stalls.
	cluster := object(t, clusterYAML("early", `site: local, version: "1.34"`))
	stallsOn := func(t *testing.T, cause string) {
		t.Helper()
		harness.Eventually(t, func(c *assert.CollectT) {
			var live v1.ManagedCluster
			require.NoError(c, admin.Get(t.Context(), client.ObjectKeyFromObject(cluster), &live))
			stalled := meta.FindStatusCondition(live.Status.Conditions, v1.ConditionStalled)
			require.NotNil(c, stalled)
			assert.Contains(c, stalled.Message, cause)
			assert.Equal(c, live.Generation, stalled.ObservedGeneration)
			assert.Equal(c, live.Generation, live.Status.ObservedGeneration)
			assert.True(c, meta.IsStatusConditionFalse(live.Status.Conditions, v1.ConditionReady))
		})
	}
	t.Run("a missing reference warns, then stalls", func(t *testing.T) {
		warned = nil
		require.NoError(t, admin.Create(t.Context(), cluster))
		require.Len(t, warned, 1)
		assert.Contains(t, warned[0], `there is no Site "local"`)
		stallsOn(t, `there is no Site "local"`)

		require.NoError(t, admin.Create(t.Context(), object(t, siteYAML)))
		stallsOn(t, "no NodeImage with Kubernetes 1.34")
	})

	t.Run("a missing prerequisite stalls before anything is made", func(t *testing.T) {
		require.NoError(t, admin.Create(t.Context(), object(t, imageYAML)))
		stallsOn(t, "root")
		for _, list := range []client.ObjectList{&v1.ClusterRevisionList{}, &clusterv1.ClusterList{}, &clusterv1.MachineDeploymentList{}} {
			require.NoError(t, admin.List(t.Context(), list))
			assert.Zero(t, meta.LenList(list), "%T", list)
		}
		assert.Regexp(t, `early +local +- +- +False .*root`, p.Must(t, "get").Stdout)
		assert.Regexp(t, `State: +Stalled: .*root`, p.Must(t, "describe", "early").Stdout)
		assert.Contains(t, p.Run(t, "kubeconfig", "early").Stderr, "has no kubeconfig yet")
	})

	t.Run("a request that never started can be corrected", func(t *testing.T) {
		require.NoError(t, admin.Patch(t.Context(), cluster, mergePatch(`{"spec":{"version":"1.33"}}`)))
		stallsOn(t, "no NodeImage with Kubernetes 1.33")
	})

	t.Run("a NodeImage is immutable but for its metadata", func(t *testing.T) {
		require.ErrorContains(t, admin.Patch(t.Context(), object(t, imageYAML), mergePatch(`{"spec":{"version":"1.34.4"}}`)), "cannot be changed")
		require.NoError(t, admin.Patch(t.Context(), object(t, imageYAML), mergePatch(`{"metadata":{"labels":{"a":"b"}}}`)))
	})

	t.Run("a site is closed to other namespaces", func(t *testing.T) {
		require.NoError(t, admin.Create(t.Context(), &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: "tenant"}}))
		cluster = object(t, clusterYAML("theirs", `site: local, version: "1.34"`))
		cluster.SetNamespace("tenant")
		require.NoError(t, admin.Create(t.Context(), cluster))
		stallsOn(t, `does not allow clusters in namespace "tenant"`)
	})

	t.Run("a plan says nothing of another namespace", func(t *testing.T) {
		document, err := yaml.YAMLToJSON([]byte(clusterYAML("early", `site: local, version: "1.34"`)))
		require.NoError(t, err)
		plan := &v1.ClusterPlan{
			ObjectMeta: metav1.ObjectMeta{Namespace: "tenant", Name: "peek"},
			Spec:       v1.ClusterPlanSpec{Documents: []runtime.RawExtension{{Raw: document}}},
		}
		require.NoError(t, admin.Create(t.Context(), plan))
		harness.Eventually(t, func(c *assert.CollectT) {
			require.NoError(c, admin.Get(t.Context(), client.ObjectKeyFromObject(plan), plan))
			assert.Equal(c, plan.Generation, plan.Status.ObservedGeneration)
		})
		require.NotEmpty(t, plan.Status.Findings)
		assert.Equal(t, "metadata.namespace", plan.Status.Findings[0].Field)
		assert.Empty(t, plan.Status.Changes)
	})

	t.Run("deleting a namespace deletes what it holds, and owned objects follow their owner", func(t *testing.T) {
		tenant := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: "tenant"}}
		owner := object(t, clusterYAML("owner", `site: local, version: "1.34"`))
		require.NoError(t, admin.Create(t.Context(), owner))
		owned := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{
			Namespace: "default", Name: "owned", OwnerReferences: []metav1.OwnerReference{*metav1.NewControllerRef(owner, owner.GroupVersionKind())},
		}}
		require.NoError(t, admin.Create(t.Context(), owned))

		require.NoError(t, admin.Delete(t.Context(), tenant))
		require.NoError(t, admin.Delete(t.Context(), owner))
		harness.Eventually(t, func(c *assert.CollectT) {
			for _, gone := range []client.Object{tenant, cluster, owned} {
				assert.True(c, apierrors.IsNotFound(admin.Get(t.Context(), client.ObjectKeyFromObject(gone), gone)), gone.GetName())
			}
		})
	})
}

func mergePatch(patch string) client.Patch {
	return client.RawPatch(types.MergePatchType, []byte(patch))
}
