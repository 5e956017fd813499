//go:build e2e

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/autoscaler"
	"github.com/slipway-k8s/slipway/internal/names"
	"github.com/slipway-k8s/slipway/test/harness"
	"github.com/slipway-k8s/slipway/test/releases"
)

// TestTheRealAutoscaler needs a static cluster-autoscaler, which go.mod's replace lines keep "go install" from building.
func TestTheRealAutoscaler(t *testing.T) {
	takesLong(t)
	program := os.Getenv("SLIPWAY_TEST_AUTOSCALER")
	if program == "" {
		t.Skip("set SLIPWAY_TEST_AUTOSCALER to a cluster-autoscaler, built as docs/autoscaling.md says")
	}
	p := harness.NewLocalPlane(t, harness.Binary(t))
	c, shop := cluster{Plane: p, admin: p.Client(t), name: "tide"}, releases.NewShop(t, p)
	// The machines have all of their images, so only the manager asks this mirror.
	p.Must(t, "apply", "-f", p.Write(t, "site.yaml", fmt.Sprintf(
		"{apiVersion: slipway.dev/v1, kind: Site, metadata: {name: local}, spec: {local: {}, registry: {mirror: %q, plainHTTP: true}}}", shop.Host())))
	const group = "name: batch, labels: {team: night}, taints: [{key: batch, effect: NoSchedule}]"
	p.Must(t, "apply", "-f", c.file(t, fmt.Sprintf("version: %s, nodeGroups: [{%s, autoscale: {min: 0, max: 2}}]", harness.NodeVersion, group)))

	t.Log("an image that is missing is named")
	why := c.await(t, v1.ReasonAutoscaler, `does not run: image \S+/registry.k8s.io/autoscaling/cluster-autoscaler:v1\.34\.`)
	assert.Contains(t, why.Cure, "mirror")
	shop.PushAs(t, "registry.k8s.io/autoscaling/cluster-autoscaler:"+c.status(t).Autoscaler.Version, program, autoscaler.Program)
	c.await(t, v1.ReasonReady, "1 node ready")
	process := p.Status(t).Managers[0]

	t.Log("a pod that only the empty group can take gets a node")
	workload := c.Workload(t, c.name)
	job := &corev1.Pod{ObjectMeta: named("job"), Spec: corev1.PodSpec{
		NodeSelector: map[string]string{"team": "night"}, Tolerations: []corev1.Toleration{{Key: "batch"}}, TerminationGracePeriodSeconds: new(int64(0)),
		Containers: []corev1.Container{{Name: "job", Image: "localhost/slipway/busybox:stable", Command: []string{"sleep", "infinity"}}},
	}}
	harness.Eventually(t, func(collect *assert.CollectT) { assert.NoError(collect, workload.Create(t.Context(), job)) })
	workload.Kubectl(t, "wait", "--for=condition=Ready", "pod/job", "--timeout", harness.Patience.String())
	c.await(t, v1.ReasonReady, "2 nodes ready")
	assert.Equal(t, v1.MachineCounts{Desired: 1, Current: 1, Ready: 1}, c.status(t).NodeGroups[0].MachineCounts)

	t.Log("a pause stops it")
	p.Must(t, "pause", c.name)
	harness.Eventually(t, func(collect *assert.CollectT) { assert.False(collect, harness.Alive(process.PID)) })

	t.Log("a node that is not needed goes")
	// These, and the restart, spare the test its ten minutes of patience.
	require.NoError(t, c.admin.Patch(t.Context(), &clusterv1.MachineDeployment{ObjectMeta: named(names.Group(c.name, "batch"))},
		client.RawPatch(types.MergePatchType, []byte(`{"metadata": {"annotations": {"cluster.x-k8s.io/autoscaling-options-scaledownunneededtime": "1s"}}}`))))
	require.NoError(t, workload.Delete(t.Context(), job))
	workload.Kubectl(t, "scale", "-n", "kube-system", "deployment/coredns", "--replicas=0")
	p.Must(t, "resume", c.name)
	c.await(t, v1.ReasonReady, "1 node ready")
	log, err := os.ReadFile(process.Log)
	require.NoError(t, err)
	assert.NotContains(t, string(log), "forbidden")

	t.Log("it goes with the last group that autoscales")
	c.change(t, "apply", "-f", c.file(t, fmt.Sprintf("version: %s, nodeGroups: [{%s, replicas: 0}]", harness.NodeVersion, group)))
	harness.Eventually(t, func(collect *assert.CollectT) {
		assert.Empty(collect, p.Status(t).Managers)
		assert.Nil(collect, c.status(t).Autoscaler)
		assert.NoDirExists(collect, filepath.Join(p.Home.Runs(), process.Name))
	})
}
