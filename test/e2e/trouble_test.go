//go:build e2e

package e2e

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	controlplanev1 "sigs.k8s.io/cluster-api/api/controlplane/kubeadm/v1beta2"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	localv1 "github.com/slipway-k8s/slipway/api/local/v1alpha1"
	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/test/harness"
)

func named(name string) metav1.ObjectMeta { return metav1.ObjectMeta{Namespace: "default", Name: name} }

func TestClustersInTrouble(t *testing.T) {
	p := harness.NewLocalPlane(t, harness.Binary(t))
	admin := p.Client(t)
	says := func(t *testing.T, name, condition, message string) {
		t.Helper()
		harness.Eventually(t, func(c *assert.CollectT) {
			var cluster v1.ManagedCluster
			require.NoError(c, admin.Get(t.Context(), inDefault(name), &cluster))
			found := meta.FindStatusCondition(cluster.Status.Conditions, condition)
			require.NotNil(c, found)
			assert.Contains(c, found.Message, message)
		})
	}
	nothingIsLeft := func(t *testing.T) {
		t.Helper()
		harness.Eventually(t, func(c *assert.CollectT) {
			for _, list := range []client.ObjectList{
				&v1.ManagedClusterList{}, &v1.ClusterRevisionList{}, &clusterv1.ClusterList{}, &clusterv1.MachineDeploymentList{}, &clusterv1.MachineList{},
				&controlplanev1.KubeadmControlPlaneList{}, &localv1.LocalClusterList{}, &localv1.LocalMachineTemplateList{}, &corev1.SecretList{},
			} {
				require.NoError(c, admin.List(t.Context(), list, client.InNamespace("default")))
				assert.Zero(c, meta.LenList(list), "%T", list)
			}
		})
	}

	t.Run("a mislabelled image is refused", func(t *testing.T) {
		image := harness.Decode[struct{ Items []v1.NodeImage }](t, p.Must(t, "get", "images", "-o", "json")).Items[0]
		result := p.Run(t, "apply", "-f", p.Write(t, "image.yaml",
			"{apiVersion: slipway.dev/v1, kind: NodeImage, metadata: {name: wrong}, spec: {site: local, os: debian, version: 1.34.9, ref: "+image.Spec.Ref+"}}"))
		assert.Equal(t, 2, result.Code)
		assert.Contains(t, result.Stderr, "holds Kubernetes "+harness.NodeVersion)
	})

	t.Run("someone else's Cluster is neither changed nor deleted", func(t *testing.T) {
		theirs := &clusterv1.Cluster{ObjectMeta: named("taken"), Spec: foreignCluster()}
		require.NoError(t, admin.Create(t.Context(), theirs))
		result := p.Run(t, "apply", "-f", clusterFile(t, p, "taken", ""))
		assert.Equal(t, 2, result.Code)
		assert.Contains(t, result.Stderr, "does not belong to this cluster")
		require.NoError(t, admin.Create(t.Context(), &v1.ManagedCluster{ObjectMeta: named("taken"), Spec: v1.ManagedClusterSpec{Site: "local", Version: "1.34"}}))
		says(t, "taken", v1.ConditionStalled, "does not belong to this cluster")
		p.Must(t, "delete", "taken", "--yes")

		require.NoError(t, admin.Get(t.Context(), inDefault("taken"), theirs))
		assert.EqualValues(t, 1, theirs.Generation)
		require.NoError(t, admin.Patch(t.Context(), theirs, client.RawPatch(types.MergePatchType, []byte(`{"spec":{"paused":false}}`))))
		require.NoError(t, admin.Delete(t.Context(), theirs))
		nothingIsLeft(t)
	})

	t.Run("a half-made cluster says why, and can be deleted", func(t *testing.T) {
		defer forbidClusters(t, admin)()
		p.Must(t, "apply", "-f", clusterFile(t, p, "half", "nodeGroups: [{name: a}]"))
		says(t, "half", v1.ConditionReconciling, "no Clusters today")
		p.Must(t, "delete", "half", "--yes", "--timeout", harness.Patience.String())
		nothingIsLeft(t)
	})

	t.Run("a cluster that loses its finalizer still takes its machines along", func(t *testing.T) {
		p.Must(t, "apply", "-f", clusterFile(t, p, "replaced", ""))
		says(t, "replaced", v1.ConditionReconciling, "running kubeadm")
		id, cluster := clusterID(t, p, "replaced"), &v1.ManagedCluster{ObjectMeta: named("replaced")}
		dropFinalizer := client.RawPatch(types.MergePatchType, []byte(`{"metadata":{"finalizers":null}}`))

		require.NoError(t, admin.Patch(t.Context(), cluster, dropFinalizer))
		harness.Eventually(t, func(c *assert.CollectT) {
			require.NoError(c, admin.Get(t.Context(), inDefault("replaced"), cluster))
			assert.NotEmpty(c, cluster.Finalizers)
		})
		require.NoError(t, admin.Delete(t.Context(), cluster))
		require.NoError(t, client.IgnoreNotFound(admin.Patch(t.Context(), cluster, dropFinalizer)))
		nothingIsLeft(t)
		assert.Equal(t, footprint{}, footprintOf(t, id))
	})

	t.Run("a machine that dies ends the wait, with its name", func(t *testing.T) {
		file := clusterFile(t, p, "dying", "")
		p.Must(t, "apply", "-f", file)
		says(t, "dying", v1.ConditionReconciling, "running kubeadm")
		machine := machines(t, p, "dying")[0].Name
		killMachine(t, clusterID(t, p, "dying"), machine)

		result := p.Run(t, "apply", "--wait", "--timeout", harness.Patience.String(), "-f", file)
		assert.Equal(t, 1, result.Code)
		assert.Contains(t, result.Stderr, "is stalled: machine "+machine+" failed")
		p.Must(t, "delete", "dying", "--yes")
		nothingIsLeft(t)
	})

	t.Run("a booting cluster can be deleted in the foreground, as GitOps tools do", func(t *testing.T) {
		p.Must(t, "apply", "-f", clusterFile(t, p, "brief", "nodeGroups: [{name: a}]"))
		says(t, "brief", v1.ConditionReconciling, "running kubeadm")
		id := clusterID(t, p, "brief")
		require.NoError(t, admin.Delete(t.Context(), &v1.ManagedCluster{ObjectMeta: named("brief")}, client.PropagationPolicy(metav1.DeletePropagationForeground)))
		nothingIsLeft(t)
		assert.Equal(t, footprint{}, footprintOf(t, id))
	})
}

func foreignCluster() clusterv1.ClusterSpec {
	return clusterv1.ClusterSpec{
		Paused:            new(true),
		InfrastructureRef: clusterv1.ContractVersionedObjectReference{APIGroup: localv1.GroupVersion.Group, Kind: "LocalCluster", Name: "theirs"},
	}
}

// forbidClusters makes the last of a cluster's objects impossible to create.
func forbidClusters(t *testing.T, admin client.Client) (allow func()) {
	t.Helper()
	name := metav1.ObjectMeta{Name: "no-clusters"}
	policy := &admissionv1.ValidatingAdmissionPolicy{ObjectMeta: name, Spec: admissionv1.ValidatingAdmissionPolicySpec{
		MatchConstraints: &admissionv1.MatchResources{ResourceRules: []admissionv1.NamedRuleWithOperations{{RuleWithOperations: admissionv1.RuleWithOperations{
			Operations: []admissionv1.OperationType{admissionv1.Create},
			Rule:       admissionv1.Rule{APIGroups: []string{clusterv1.GroupVersion.Group}, APIVersions: []string{"*"}, Resources: []string{"clusters"}},
		}}}},
		Validations: []admissionv1.Validation{{Expression: "false", Message: "no Clusters today", Reason: new(metav1.StatusReasonForbidden)}},
	}}
	binding := &admissionv1.ValidatingAdmissionPolicyBinding{ObjectMeta: name, Spec: admissionv1.ValidatingAdmissionPolicyBindingSpec{
		PolicyName: name.Name, ValidationActions: []admissionv1.ValidationAction{admissionv1.Deny},
	}}
	awaitForbidden := func(want bool) {
		harness.Eventually(t, func(c *assert.CollectT) {
			probe := &clusterv1.Cluster{ObjectMeta: named("probe"), Spec: foreignCluster()}
			assert.Equal(c, want, apierrors.IsForbidden(admin.Create(t.Context(), probe, client.DryRunAll)))
		})
	}
	require.NoError(t, admin.Create(t.Context(), policy))
	require.NoError(t, admin.Create(t.Context(), binding))
	awaitForbidden(true)
	return func() {
		require.NoError(t, admin.Delete(t.Context(), binding))
		awaitForbidden(false)
	}
}
