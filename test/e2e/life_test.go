//go:build e2e

package e2e

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/slipway-k8s/slipway/internal/names"
	"github.com/slipway-k8s/slipway/test/harness"
)

const (
	oldVersion, middleVersion = "1.32.3", "1.33.4"

	// awkwardText would not survive cloud-init's templates, a shell or careless YAML.
	awkwardText = "## template: jinja\n{{ x }} {% if %} \"double\" 'single' $HOME `id` \\n\n\tkey: é # no line end "
)

// shopSpec is the spec of the cluster that TestLifeOfACluster's steps share.
func shopSpec(version, moreGroups string) string {
	return fmt.Sprintf(`version: %s, controlPlane: {replicas: 3},
  network: {pods: 10.32.0.0/20, services: 10.33.0.0/24, domain: shop.test},
  apiServer: {extraArgs: {service-node-port-range: 30080-30081}}, kubelet: {extraArgs: {max-pods: "42"}},
  files: [{path: /etc/shop/all.txt, content: %q, permissions: "0640"}, {path: /etc/shop/web.txt, groups: [web]}],
  nodeGroups: [{name: web, replicas: 2, role: edge, labels: {team: shop}, taints: [{key: dedicated, value: shop, effect: NoSchedule}]}, %s]`,
		version, awkwardText, moreGroups)
}

// TestLifeOfACluster has one cluster for all its steps, since making one takes
// minutes. Each step builds on the one before.
func TestLifeOfACluster(t *testing.T) {
	p := harness.NewLocalPlane(t, harness.Binary(t))
	// A machine holds the container images of only those versions that were built before it.
	p.BuildImage(t, oldVersion)
	p.BuildImage(t, middleVersion)
	c := cluster{Plane: p, name: "shop"}

	for _, step := range []struct {
		name string
		run  func(cluster, *testing.T)
	}{
		{"it is made as asked", cluster.isMade},
		{"its manager is backed up", long(cluster.isBackedUp)},
		{"one command upgrades it by two minors while a Service answers", long(cluster.isUpgraded)},
		{"its manager is lost, and restored from that old backup", long(cluster.isRestored)},
		{"the manager of that time comes back, and stands down", long(cluster.outlastsOldManager)},
		{"a killed worker is named and replaced", long(cluster.healsWorker)},
		{"a group that lags a minor is added, and no machine replaced", long(cluster.grows)},
		{"a mislabelled image stops the rollout and is named", long(cluster.catchesMislabelledImage)},
		{"a budget that blocks a removal is warned of and named", long(cluster.shrinks)},
		{"what it rests on is guarded", cluster.isGuarded},
		{"the API survives the loss of a control-plane machine", cluster.losesControlPlaneMachine},
	} {
		// A restored plane has other ports and keys.
		c.admin = p.Client(t)
		if !t.Run(step.name, func(t *testing.T) { step.run(c, t) }) {
			t.Log(p.Run(t, "describe", c.name).Stdout, p.Run(t, "why", c.name).Stdout)
			return
		}
	}
}

// long is for a step whose like runs on the simulator in "make test".
func long(step func(cluster, *testing.T)) func(cluster, *testing.T) {
	return func(c cluster, t *testing.T) {
		takesLong(t)
		step(c, t)
	}
}

func (c cluster) isMade(t *testing.T) {
	c.change(t, "apply", "-f", c.file(t, shopSpec("1.32", "")))
	requireWholeAt(t, c.Plane, c.name, 5, oldVersion)
	assert.Regexp(t, `├─ control-plane +3/3 ready\n│  ├─ shop-cp-\w{5} +Ready +10\.213\.\d+\.\d+ +1\.32\.3\n`, c.Must(t, "describe", c.name).Stdout)
	c.checkSettings(t)

	workload := c.Workload(t, c.name)
	workload.Kubectl(t, "apply", "-f", "testdata/web.yaml")
	awaitWeb(t, workload)
	assert.Regexp(t, `^10\.32\.\S+ 10\.32\.\S+$`, workload.Kubectl(t, "get", "pods", "-o", "jsonpath={.items[*].status.podIP}"))
}

// checkSettings looks for what shopSpec asks for in the machines themselves.
func (c cluster) checkSettings(t *testing.T) {
	t.Helper()
	id, workload := clusterID(t, c.Plane, c.name), c.Workload(t, c.name)
	for _, machine := range machines(t, c.Plane, c.name) {
		assert.Equal(t, awkwardText, inMachine(t, id, machine.Name, "cat", "/etc/shop/all.txt"))
		assert.Equal(t, "640\n", inMachine(t, id, machine.Name, "stat", "-c", "%a", "/etc/shop/all.txt"))
		files := inMachine(t, id, machine.Name, "ls", "/etc/shop")

		var node corev1.Node
		require.NoError(t, workload.Get(t.Context(), client.ObjectKey{Name: machine.Name}, &node))
		assert.EqualValues(t, 42, node.Status.Capacity.Pods().Value())
		if machine.Group == names.ControlPlane {
			assert.Equal(t, "all.txt\n", files)
			continue
		}
		assert.Equal(t, "all.txt\nweb.txt\n", files)
		assert.Subset(t, node.Labels, map[string]string{"team": "shop", "node-role.kubernetes.io/edge": "", "slipway.dev/node-group": "web"})
		assert.Contains(t, node.Spec.Taints, corev1.Taint{Key: "dedicated", Value: "shop", Effect: corev1.TaintEffectNoSchedule})
	}

	outOfRange := &corev1.Service{ObjectMeta: named("out-of-range"), Spec: corev1.ServiceSpec{
		Type: corev1.ServiceTypeNodePort, Ports: []corev1.ServicePort{{Port: 80, NodePort: 31000}},
	}}
	harness.Eventually(t, func(collect *assert.CollectT) {
		require.ErrorContains(collect, workload.Create(t.Context(), outOfRange), "30080-30081")
		expiry, err := time.Parse(time.DateOnly, c.status(t).CertificatesExpire)
		require.NoError(collect, err)
		assert.WithinDuration(collect, time.Now().AddDate(1, 0, 0), expiry, 72*time.Hour)
	})
}

func awaitWeb(t *testing.T, workload harness.Workload) {
	t.Helper()
	harness.Eventually(t, func(c *assert.CollectT) {
		var budget policyv1.PodDisruptionBudget
		require.NoError(c, workload.Get(t.Context(), inDefault("web"), &budget))
		assert.EqualValues(c, 2, budget.Status.CurrentHealthy)
	})
}
