//go:build e2e

package e2e

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	localv1 "github.com/slipway-k8s/slipway/api/local/v1alpha1"
	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/test/harness"
)

func clusterFile(t *testing.T, p *harness.Plane, name, spec string) string {
	t.Helper()
	return p.Write(t, name+".yaml", fmt.Sprintf(
		"apiVersion: slipway.dev/v1\nkind: ManagedCluster\nmetadata: {name: %s}\nspec: {site: local, version: 1.34, %s}\n", name, spec))
}

func TestThreeControlPlaneMachinesAndChanges(t *testing.T) {
	p := harness.NewLocalPlane(t, harness.Binary(t))
	admin := p.Client(t)
	file := func(groups string) string {
		return clusterFile(t, p, "ha", "controlPlane: {replicas: 3}, network: {pods: 10.32.0.0/20, services: 10.33.0.0/24, domain: ha.test}, nodeGroups: ["+groups+"]")
	}
	p.Must(t, "apply", "--wait", "-f", file("{name: a}"))
	original := requireWhole(t, p, "ha", 4)
	workload := p.Workload(t, "ha")
	runHello(t, workload)
	assert.Regexp(t, `^10\.32\.`, pod(t, workload, "hello").Status.PodIP)
	assert.Regexp(t, `├─ control-plane +3/3 ready\n│  ├─ ha-cp-\w{5} +Ready +10\.213\.\d+\.\d+ +1\.34\.3\n`, p.Must(t, "describe", "ha").Stdout)

	t.Run("a change that would replace machines is refused", func(t *testing.T) {
		result := p.Run(t, "apply", "--yes", "-f", file("{name: a, size: {memory: 8Gi}}"))
		assert.Equal(t, 2, result.Code)
		assert.Contains(t, result.Stderr, "ha.yaml:4: error: spec.nodeGroups[0].size.memory")
		err := admin.Patch(t.Context(), &v1.ManagedCluster{ObjectMeta: named("ha")}, client.RawPatch(types.MergePatchType, []byte(`{"spec":{"version":"1.33"}}`)))
		assert.ErrorContains(t, err, "would replace running machines")
	})

	t.Run("a Site or image in use cannot be deleted", func(t *testing.T) {
		assert.Equal(t, 2, p.Run(t, "delete", "site", "local").Code)
		assert.ErrorContains(t, admin.DeleteAllOf(t.Context(), &v1.NodeImage{}), "first delete default/ha")
	})

	t.Run("growing, after an edit to the Site, replaces no machine", func(t *testing.T) {
		edit := p.Must(t, "apply", "-f", p.Write(t, "site.yaml",
			"{apiVersion: slipway.dev/v1, kind: Site, metadata: {name: local}, spec: {local: {cidr: 10.212.0.0/16}}}"))
		assert.Contains(t, edit.Stderr, "existing clusters keep")
		grown := p.Must(t, "apply", "--wait", "-f", file("{name: a, size: {memory: 4096Mi}}, {name: b, size: {cpu: 1, memory: 1Gi}}"))
		assert.Contains(t, grown.Stderr, "default/ha, b: add 1 machine")
		assert.Subset(t, namesOf(requireWhole(t, p, "ha", 5)), namesOf(original))
	})

	t.Run("an edit to a rendered object is undone", func(t *testing.T) {
		var groups clusterv1.MachineDeploymentList
		require.NoError(t, admin.List(t.Context(), &groups))
		group := &groups.Items[0]
		want := group.Spec.MachineNaming
		require.NoError(t, admin.Patch(t.Context(), group, client.RawPatch(types.MergePatchType, []byte(`{"spec":{"machineNaming":{"template":"x-{{ .random }}"}}}`))))
		harness.Eventually(t, func(c *assert.CollectT) {
			require.NoError(c, admin.Get(t.Context(), client.ObjectKeyFromObject(group), group))
			assert.Equal(c, want, group.Spec.MachineNaming)
		})
	})

	t.Run("removing machines needs a yes, also those that another tool added", func(t *testing.T) {
		require.NoError(t, admin.Patch(t.Context(), &v1.ManagedCluster{ObjectMeta: named("ha")},
			client.RawPatch(types.JSONPatchType, []byte(`[{"op": "add", "path": "/spec/nodeGroups/-", "value": {"name": "c", "replicas": 0}}]`))))
		unasked := p.Run(t, "apply", "-f", file("{name: a}"))
		assert.Equal(t, 2, unasked.Code)
		assert.Contains(t, unasked.Stderr, "b: remove 1 machine")
		require.Len(t, machines(t, p, "ha"), 5)

		p.Must(t, "apply", "--wait", "--yes", "-f", file("{name: a}"))
		assert.Equal(t, namesOf(original), namesOf(requireWhole(t, p, "ha", 4)))
		harness.Eventually(t, func(c *assert.CollectT) {
			var templates localv1.LocalMachineTemplateList
			require.NoError(c, admin.List(t.Context(), &templates))
			assert.Len(c, templates.Items, 2)
		})
	})

	t.Run("the API survives the loss of a control-plane machine, which is named", func(t *testing.T) {
		lost := original[0].Name
		killMachine(t, clusterID(t, p, "ha"), lost)

		harness.Eventually(t, func(c *assert.CollectT) {
			var cluster v1.ManagedCluster
			require.NoError(c, admin.Get(t.Context(), inDefault("ha"), &cluster))
			assert.Equal(c, "3/4", cluster.Status.Nodes)
			assert.Contains(c, cluster.Status.Conditions[0].Message, lost)
		})
		harness.Eventually(t, func(c *assert.CollectT) {
			assert.NoError(c, client.IgnoreAlreadyExists(workload.Create(t.Context(), &corev1.ConfigMap{ObjectMeta: named("after-the-loss")})))
		})
	})
}
