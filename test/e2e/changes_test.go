//go:build e2e

package e2e

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	localv1 "github.com/slipway-k8s/slipway/api/local/v1alpha1"
	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/test/harness"
)

// grows adds the group "lag", which the next steps use, and shrinks removes.
func (c cluster) grows(t *testing.T) {
	before := namesOf(machines(t, c.Plane, c.name))
	edit := c.Must(t, "apply", "-f", c.Write(t, "site.yaml",
		"{apiVersion: slipway.dev/v1, kind: Site, metadata: {name: local}, spec: {local: {cidr: 10.212.0.0/16}}}"))
	assert.Contains(t, edit.Stderr, "existing clusters keep")

	c.change(t, "apply", "-f", c.file(t, shopSpec("1.34", "{name: lag, replicas: 0, version: 1.33, size: {cpu: 1, memory: 1Gi}}")))
	assert.Contains(t, c.change(t, "scale", c.name, "--group", "lag", "--replicas", "1").Stderr, "lag: add 1 machine")
	added := c.names(t, "lag")
	require.Len(t, added, 1)
	assert.ElementsMatch(t, append(before, added...), namesOf(machines(t, c.Plane, c.name)))

	var node corev1.Node
	require.NoError(t, c.Workload(t, c.name).Get(t.Context(), client.ObjectKey{Name: added[0]}, &node))
	assert.Equal(t, "v"+middleVersion, node.Status.NodeInfo.KubeletVersion)
}

func (c cluster) shrinks(t *testing.T) {
	workload, node := c.Workload(t, c.name), c.names(t, "lag")[0]
	workload.Kubectl(t, "apply", "-f", "testdata/pinned.yaml")
	workload.Kubectl(t, "wait", "--for=jsonpath={.status.currentHealthy}=1", "poddisruptionbudget/pinned", "--timeout", harness.Patience.String())
	warning := `warning: .*disruption budget default/pinned allows no eviction, and would block the drain of ` + node
	assert.Regexp(t, warning, c.Must(t, "upgrade", c.name, "--group", "lag", "--to", "1.34", "--dry-run").Stderr)

	// The file also takes away what another tool has added.
	require.NoError(t, c.admin.Patch(t.Context(), &v1.ManagedCluster{ObjectMeta: named(c.name)},
		client.RawPatch(types.JSONPatchType, []byte(`[{"op": "add", "path": "/spec/nodeGroups/-", "value": {"name": "theirs", "replicas": 0}}]`))))
	before, file := namesOf(machines(t, c.Plane, c.name)), c.file(t, shopSpec("1.34", ""))
	unasked := c.Run(t, "apply", "-f", file)
	assert.Equal(t, 2, unasked.Code)
	assert.Contains(t, unasked.Stderr, "lag: remove 1 machine")
	assert.Regexp(t, warning, unasked.Stderr)

	c.Must(t, "apply", "--yes", "-f", file)
	c.await(t, v1.ReasonDrainBlocked, "the drain of "+node+`, .* is blocked: disruption budget pinned allows no eviction of pod default/pinned`)
	workload.Kubectl(t, "delete", "poddisruptionbudget/pinned")
	c.change(t, "apply", "-f", file)
	assert.ElementsMatch(t, before, append(namesOf(requireWhole(t, c.Plane, c.name, 5)), node))
	harness.Eventually(t, func(collect *assert.CollectT) {
		var templates localv1.LocalMachineTemplateList
		require.NoError(collect, c.admin.List(t.Context(), &templates))
		assert.Len(collect, templates.Items, 2, "those of earlier versions and removed groups are gone")
	})
}

func (c cluster) isGuarded(t *testing.T) {
	assert.Equal(t, 2, c.Run(t, "delete", "site", "local").Code)
	image := &v1.NodeImage{ObjectMeta: metav1.ObjectMeta{Name: c.status(t).Image}}
	require.ErrorContains(t, c.admin.Delete(t.Context(), image), "default/"+c.name)

	var groups clusterv1.MachineDeploymentList
	require.NoError(t, c.admin.List(t.Context(), &groups))
	group := &groups.Items[0]
	want := group.Spec.MachineNaming
	require.NoError(t, c.admin.Patch(t.Context(), group, client.RawPatch(types.MergePatchType, []byte(`{"spec":{"machineNaming":{"template":"x-{{ .random }}"}}}`))))
	harness.Eventually(t, func(collect *assert.CollectT) {
		require.NoError(collect, c.admin.Get(t.Context(), client.ObjectKeyFromObject(group), group))
		assert.Equal(collect, want, group.Spec.MachineNaming, "an edit to a rendered object is undone")
	})
}
