package render_test

import (
	"testing"

	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/render"
	"github.com/slipway-k8s/slipway/internal/site/all"
	"github.com/slipway-k8s/slipway/internal/spec"
)

func TestAnAutoscaledGroupIsDescribedAndItsCountLeftAlone(t *testing.T) {
	revision := revisionWith("gpu")
	before := namesOf("demo", revision)
	group := &revision.Cluster.NodeGroups[0]
	group.Autoscale, group.Labels = &v1.Autoscale{Min: new(int32(0)), Max: new(int32(5))}, map[string]string{"card": "a100"}
	group.Taints = []v1.Taint{{Key: "gpu", Effect: "NoSchedule"}, {Key: "team", Value: "a", Effect: "NoExecute"}}
	require.Equal(t, before, namesOf("demo", revision), "autoscaling replaces no machine")

	group.Size.Disk, revision.Image.Arch, revision.Cluster.Kubelet.ExtraArgs = "40Gi", "arm64", map[string]string{"max-pods": "42"}
	deployment := func(count int32) *unstructured.Unstructured {
		objects, err := render.Renderer{Revision: revision, Provider: all.Providers()[0], Scaled: spec.Scaled{"gpu": count}}.Step(v1.RolloutStep{Group: "gpu", Replicas: 1})
		require.NoError(t, err)
		return objects.Owner()
	}
	const bounds, capacity = "cluster.x-k8s.io/cluster-api-autoscaler-node-group-", "capacity.cluster-autoscaler.kubernetes.io/"
	require.Equal(t, map[string]string{
		bounds + "min-size": "0", bounds + "max-size": "5",
		capacity + "cpu": "2", capacity + "memory": "4Gi", capacity + "ephemeral-disk": "40Gi", capacity + "maxPods": "42",
		capacity + "labels": "card=a100,kubernetes.io/arch=arm64,node-role.kubernetes.io/worker=,slipway.dev/node-group=gpu,topology.kubernetes.io/region=here",
		capacity + "taints": "gpu=:NoSchedule,team=a:NoExecute",
	}, deployment(3).GetAnnotations())
	require.NotContains(t, deployment(3).Object["spec"], "replicas")
	require.EqualValues(t, 5, deployment(6).Object["spec"].(map[string]any)["replicas"])
}
