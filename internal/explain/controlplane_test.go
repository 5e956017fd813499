package explain

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/yaml"

	v1 "github.com/slipway-k8s/slipway/api/v1"
)

const rolledOut = `{kind: KamajiControlPlane, metadata: {generation: 2}, spec: {replicas: 2, version: v1.35.9}, status: {version: v1.35.9, replicas: 2, readyReplicas: 2, upToDateReplicas: 2,
  conditions: [{type: KamajiControlPlaneIsReady, status: "True", observedGeneration: 2}]}}`

func controlPlaneOf(t *testing.T, text string) *ControlPlane {
	t.Helper()
	object := &unstructured.Unstructured{}
	require.NoError(t, yaml.Unmarshal([]byte(text), object))
	return ReadControlPlane(object)
}

func TestAHostedControlPlaneHasRolledOutOnlyWhenAllOfItsStatusSaysSo(t *testing.T) {
	require.True(t, controlPlaneOf(t, rolledOut).HasRolledOut())
	for from, to := range map[string]string{
		"{version: v1.35.9": "{version: v1.34.3", " replicas: 2": " replicas: 3", "readyReplicas: 2": "readyReplicas: 1",
		"upToDateReplicas: 2": "upToDateReplicas: 1", "observedGeneration: 2": "observedGeneration: 1", `"True"`: `"False"`,
	} {
		require.False(t, controlPlaneOf(t, strings.Replace(rolledOut, from, to, 1)).HasRolledOut(), to)
	}
}

func TestWhatAControlPlaneSaysOfItselfExplainsItsCluster(t *testing.T) {
	now := time.Date(2026, 1, 1, 12, 0, 0, 0, time.UTC)
	observed := func(cluster v1.ManagedClusterSpec, controlPlane string) Observed {
		cluster.ControlPlane.Replicas = new(int32(2))
		o := Observed{Name: "prod", Now: now, Revision: &v1.ClusterRevisionSpec{Cluster: cluster}, DeadEnd: func(string, string) bool { return false }}
		o.Cluster, o.ControlPlane = &clusterv1.Cluster{ObjectMeta: metav1.ObjectMeta{CreationTimestamp: metav1.NewTime(now)}}, controlPlaneOf(t, controlPlane)
		o.Cluster.Status.Initialization.InfrastructureProvisioned = new(true)
		return o
	}
	hosted := v1.ManagedClusterSpec{ControlPlane: v1.ControlPlane{Type: v1.ControlPlaneKamaji}}

	whole := observed(hosted, rolledOut)
	whole.Cluster.Status.Initialization.ControlPlaneInitialized = new(true)
	require.Equal(t, Settled, Cluster(whole).State, "it has no machine, and has lost none")
	require.Equal(t, "the control plane has 1 of 2 pods ready", Cluster(observed(hosted, strings.Replace(rolledOut, "readyReplicas: 2", "readyReplicas: 1", 1))).Message)
	require.Contains(t, Cluster(observed(hosted, "{kind: KamajiControlPlane}")).Message, "has not taken up")

	whole.Revision.Image.Version = "1.36.4"
	whole.Revision.Rollout = &v1.Rollout{Since: metav1.NewTime(now), Steps: []v1.RolloutStep{{Group: "control-plane", Replicas: 2}}}
	require.Equal(t, "bringing the control plane to 2 pods of Kubernetes 1.36.4", Cluster(whole).Message)
	require.Contains(t, Cluster(whole).Evidence[0], "says that it runs 1.35.9")

	waiting := observed(hosted, `{kind: KamajiControlPlane, status: {conditions: [
  {type: TenantControlPlaneAddressReady, status: "False", message: "not \e[31myet", lastTransitionTime: "2026-01-01T11:00:00Z"}]}}`)
	waiting.Cluster.Status.Initialization.InfrastructureProvisioned = nil
	verdict := Cluster(waiting)
	require.Equal(t, Stalled, verdict.State)
	require.Contains(t, verdict.Line(), "the control plane has no address: not ")
	require.Contains(t, verdict.Cure, "LoadBalancer")
	require.NotContains(t, verdict.Line(), "\x1b")

	verdict = Cluster(observed(v1.ManagedClusterSpec{Bootstrap: v1.BootstrapTalos}, `{kind: TalosControlPlane, status: {conditions: [
  {type: MachinesCreated, status: "True"}, {type: MachinesBootstrapped, status: "False", severity: Info, message: i/o timeout}]}}`))
	require.Equal(t, "Talos's provider says: i/o timeout", verdict.Evidence[0])
	require.Contains(t, verdict.Evidence[1], "port 50000")
}
