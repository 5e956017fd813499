package simulated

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

// TestClustersInTrouble runs its cases in turn, since each must leave the whole plane empty.
func TestClustersInTrouble(t *testing.T) {
	p := harness.NewSimulatedPlane(t)
	run := func(title, name string, test func(cluster)) {
		t.Run(title, func(t *testing.T) {
			c := clusterOn(t, p, name)
			test(c)
			c.awaitEmptyPlane()
		})
	}
	run("someone else's Cluster is neither changed nor deleted", "taken", nameIsTaken)
	run("a half-made cluster says why, and can be deleted", "half", halfMade)
	run("a cluster that loses its finalizer still takes its machines along", "replaced", losesFinalizer)
	run("a booting cluster can be deleted in the foreground, as GitOps tools do", "brief", deletedInForeground)
}

func nameIsTaken(c cluster) {
	theirs := &clusterv1.Cluster{ObjectMeta: c.objectMeta(), Spec: foreignCluster()}
	require.NoError(c, c.admin.Create(c.Context(), theirs))
	result := c.plane.Run(c, "apply", "-f", c.file(""))
	assert.Equal(c, 2, result.Code)
	assert.Contains(c, result.Stderr, "does not belong to this cluster")
	require.NoError(c, c.admin.Create(c.Context(), &v1.ManagedCluster{ObjectMeta: c.objectMeta(), Spec: v1.ManagedClusterSpec{Site: "local", Version: "1.34"}}))
	c.awaitMessage(v1.ConditionStalled, "does not belong to this cluster")
	c.must("delete", c.name, "--yes", "--wait")

	require.NoError(c, c.admin.Get(c.Context(), c.key(), theirs))
	assert.EqualValues(c, 1, theirs.Generation)
	require.NoError(c, c.admin.Patch(c.Context(), theirs, client.RawPatch(types.MergePatchType, []byte(`{"spec":{"paused":false}}`))))
	require.NoError(c, c.admin.Delete(c.Context(), theirs))
}

func halfMade(c cluster) {
	defer forbidClusters(c.T, c.admin)()
	c.must("apply", "-f", c.file("nodeGroups: [{name: a}]"))
	c.awaitMessage(v1.ConditionReconciling, "no Clusters today")
	c.must("delete", c.name, "--yes", "--wait")
}

func losesFinalizer(c cluster) {
	c.apply("")
	dropFinalizer := client.RawPatch(types.MergePatchType, []byte(`{"metadata":{"finalizers":null}}`))
	stored := c.stored()
	require.NoError(c, c.admin.Patch(c.Context(), stored, dropFinalizer))
	harness.Eventually(c, func(t *assert.CollectT) { assert.NotEmpty(t, c.stored().Finalizers) })
	require.NoError(c, c.admin.Delete(c.Context(), stored))
	require.NoError(c, client.IgnoreNotFound(c.admin.Patch(c.Context(), stored, dropFinalizer)))
}

func deletedInForeground(c cluster) {
	c.must("apply", "-f", c.file("paused: true"))
	c.fault("never-boots")
	c.must("apply", "-f", c.file("paused: false, nodeGroups: [{name: a}]"))
	c.awaitMessage(v1.ConditionReconciling, "is Booting")
	require.NoError(c, c.admin.Delete(c.Context(), c.stored(), client.PropagationPolicy(metav1.DeletePropagationForeground)))
}

func (c cluster) objectMeta() metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: c.key().Namespace, Name: c.name}
}

func (c cluster) awaitMessage(condition, message string) {
	c.Helper()
	harness.Eventually(c, func(t *assert.CollectT) {
		found := meta.FindStatusCondition(c.stored().Status.Conditions, condition)
		require.NotNil(t, found)
		assert.Contains(t, found.Message, message)
	})
}

func (c cluster) awaitEmptyPlane() {
	c.Helper()
	harness.Eventually(c, func(t *assert.CollectT) {
		for _, list := range []client.ObjectList{
			&v1.ManagedClusterList{}, &v1.ClusterRevisionList{}, &clusterv1.ClusterList{}, &clusterv1.MachineDeploymentList{},
			&clusterv1.MachineList{}, &clusterv1.MachineHealthCheckList{}, &controlplanev1.KubeadmControlPlaneList{},
			&localv1.LocalClusterList{}, &localv1.LocalMachineList{}, &localv1.LocalMachineTemplateList{}, &corev1.SecretList{},
		} {
			require.NoError(t, c.admin.List(c.Context(), list, client.InNamespace("default")))
			assert.Zero(t, meta.LenList(list), "%T", list)
		}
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
			probe := &clusterv1.Cluster{ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: "probe"}, Spec: foreignCluster()}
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
