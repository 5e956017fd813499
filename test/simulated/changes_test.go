package simulated

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/types"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/test/harness"
)

func TestChanges(t *testing.T) {
	inParallel(t, map[string]func(*testing.T, *harness.Plane){
		"plans and refusals":     plansAndRefusals,
		"manual approval":        manualApproval,
		"labels and taints":      labelsAndTaints,
		"pause and resume":       pauseAndResume,
		"templates and refresh":  templatesAndRefresh,
		"certificate renewal":    certificateRenewal,
		"deletion":               deletion,
		"deletion with volumes":  deletionWithVolumes,
		"patches in their place": patches,
		"kube-proxy rolls first": workersWaitForKubeProxy,
		"kube-proxy is stuck":    workersOutwaitKubeProxy,
	})
}

func plansAndRefusals(t *testing.T, p *harness.Plane) {
	const groups = "nodeGroups: [{name: a, replicas: 2}]"
	c := create(t, p, "plans", groups)
	workers := c.names("a")
	assert.Contains(t, c.must("plan", "--exit-code", "-f", c.file(groups)).Stdout, "Nothing would change.")
	assert.Regexp(t, `CERTS-EXPIRE.*\n.* \d{4}-\d\d-\d\d .*\(simulated\)`, c.must("get", c.name).Stdout)

	bigger := c.file("nodeGroups: [{name: a, replicas: 2, size: {memory: 8Gi, disk: 9Gi}}]")
	result := p.Run(t, "plan", "--exit-code", "-f", bigger)
	assert.Equal(t, 3, result.Code)
	assert.Contains(t, result.Stdout, "  1. a: replace 2 machines, with Kubernetes 1.33.4 from v1-33-4\n"+
		"       because of spec.nodeGroups[0].size.memory: 4Gi to 8Gi\n       replace "+workers[0]+"\n       replace "+workers[1]+"\n"+
		"  at the peak: 4 machines and 5 addresses\n")
	assert.True(t, harness.Decode[planned](t, c.must("plan", "-o", "json", "-f", bigger)).Simulated)

	c.refused("this would replace 2 machines; pass --yes", "apply", "-f", bigger)
	c.refused("this would remove 2 machines; pass --yes", "scale", c.name, "--replicas", "0")
	c.refused("runs Kubernetes 1.33.4, and going back to 1.32 is a downgrade", "upgrade", c.name, "--to", "1.32", "--yes")
	c.refused("has no NodeImage with Kubernetes 1.36", "upgrade", c.name, "--to", "1.36", "--yes")
	c.refused("would be newer than the control plane", "upgrade", c.name, "--group", "a", "--to", "1.34", "--yes")
	c.refused("2 is even", "scale", c.name, "--group", "control-plane", "--replicas", "2", "--yes")
	c.refused(`has no group "b"`, "replace", c.name, "--group", "b", "--yes")
	c.refused("is empty", "replace", c.name, "--node", "", "--yes")
	c.refused("leaves at most 1", "scale", c.name, "--remove", workers[0], "--replicas", "2", "--yes")
	err := c.admin.Patch(t.Context(), c.stored(), client.RawPatch(types.MergePatchType, []byte(`{"spec": {"version": "1.32"}}`)))
	require.ErrorContains(t, err, "is a downgrade")

	c.patch(`{"metadata": {"labels": {"kustomize.toolkit.fluxcd.io/name": "fleet"}}}`)
	assert.Contains(t, c.must("scale", c.name, "--remove", workers[1], "--yes", "--wait").Stderr, "warning: Flux owns managedcluster/plans, and may undo this")
	assert.Equal(t, workers[:1], c.names("a"), "the newer one was named")
}

func manualApproval(t *testing.T, p *harness.Plane) {
	c := create(t, p, "manual", "approval: Manual, nodeGroups: [{name: a}]")
	c.refused("no plan that waits", "approve", c.name, "0123")
	c.patch(`{"spec": {"nodeGroups": [{"name": "a", "replicas": 2}]}}`)
	c.awaitReady()
	workers := c.names("a")
	require.Len(t, workers, 2, "growing needs no approval")

	held := func() string {
		c.await(v1.ConditionStalled, v1.ReasonAwaitingApproval)
		return c.stored().Status.HeldPlan.ID
	}
	c.must("replace", c.name, "--yes")
	held()
	c.must("replace", c.name, "--cancel", "--wait")

	c.patch(`{"spec": {"nodeGroups": [{"name": "a", "replicas": 1}]}}`)
	stale := held()
	assert.Contains(t, c.must("why", c.name).Stdout, "remove  "+workers[0])

	// Neither lifting the rule in the same edit, nor an approval of the earlier plan, lets it through.
	c.patch(`{"metadata": {"annotations": {"slipway.dev/approved-plan": "` + stale + `"}}, "spec": {"approval": "Automatic", "nodeGroups": [{"name": "a", "replicas": 0}]}}`)
	current := held()
	c.refused("is stale", "approve", c.name, stale)
	c.refused("name the plan above, "+current, "approve", c.name)
	assert.Equal(t, workers, c.names("a"))

	c.must("approve", c.name, current, "--wait")
	assert.Empty(t, c.names("a"))
}

func labelsAndTaints(t *testing.T, p *harness.Plane) {
	c := create(t, p, "marks", "nodeGroups: [{name: a, zone: east, labels: {team: x, old: y}, taints: [{key: gpu, value: v, effect: NoSchedule}]}]")
	name := c.names("a")[0]
	node := c.node(name)
	assert.Subset(t, node.Labels, map[string]string{
		"node-role.kubernetes.io/worker": "", "slipway.dev/node-group": "a", "team": "x", "old": "y",
		"topology.kubernetes.io/zone": "east", "topology.kubernetes.io/region": "local",
	})
	assert.Equal(t, []corev1.Taint{{Key: "gpu", Value: "v", Effect: corev1.TaintEffectNoSchedule}}, node.Spec.Taints)

	byHand := `{"metadata": {"labels": {"team": null, "theirs": "z"}}, "spec": {"taints": [{"key": "theirs", "effect": "NoSchedule"}]}}`
	require.NoError(t, p.Workload(t, c.name).Patch(t.Context(), node, client.RawPatch(types.MergePatchType, []byte(byHand))))
	harness.Eventually(t, func(t *assert.CollectT) {
		node := c.node(name)
		assert.Equal(t, "x", node.Labels["team"])
		assert.Len(t, node.Spec.Taints, 2)
	})

	c.must("apply", "-f", c.file("nodeGroups: [{name: a, zone: east, role: edge, labels: {team: w}}]"), "--wait")
	node = c.node(name)
	assert.Subset(t, node.Labels, map[string]string{"node-role.kubernetes.io/edge": "", "team": "w", "theirs": "z"})
	assert.NotContains(t, node.Labels, "old")
	assert.NotContains(t, node.Labels, "node-role.kubernetes.io/worker")
	assert.Equal(t, []corev1.Taint{{Key: "theirs", Effect: corev1.TaintEffectNoSchedule}}, node.Spec.Taints)
}

func pauseAndResume(t *testing.T, p *harness.Plane) {
	harness.Long(t)
	c := create(t, p, "still", "nodeGroups: [{name: a}]")
	before := c.names("")
	c.must("pause", c.name)
	assert.Contains(t, c.must("scale", c.name, "--replicas", "0", "--yes").Stderr, "waits for as long as the cluster is paused")
	c.must("apply", "--yes", "-f", c.file("nodeGroups: [{name: a, replicas: 0}]"))
	c.await(v1.ConditionStalled, v1.ReasonPaused)
	harness.Eventually(t, func(t *assert.CollectT) {
		for _, machine := range c.listMachines().Items {
			assert.True(t, meta.IsStatusConditionTrue(machine.Status.Conditions, "Paused"), "Cluster API has stopped too")
		}
	})
	assert.Equal(t, before, c.names(""))

	c.refused("this would remove 1 machine", "resume", c.name)
	c.must("resume", c.name, "--yes", "--wait")
	assert.Equal(t, before[:1], c.names(""))

	c.must("pause", c.name)
	c.must("delete", c.name, "--yes", "--wait")
}

func templatesAndRefresh(t *testing.T, p *harness.Plane) {
	harness.Long(t)
	document := func(kind, name, spec string) string {
		return p.Write(t, "refresh-"+kind+".yaml", "{apiVersion: slipway.dev/v1, kind: "+kind+", metadata: {name: "+name+"}, spec: "+spec+"}")
	}
	template := func(cpu string) string {
		return document("ClusterTemplate", "small", "{site: local, version: 1.32, nodeGroups: [{name: a, size: {cpu: "+cpu+"}}]}")
	}
	c := clusterOn(t, p, "follower")
	c.must("apply", "-f", template("1"), "-f", document("ManagedCluster", c.name, "{clusterTemplate: small}"), "--wait")
	assert.Regexp(t, `small +local +1.32`, c.must("get", "templates").Stdout)
	before := c.names("")
	updates := func(want ...string) {
		harness.Eventually(t, func(t *assert.CollectT) { assert.Equal(t, want, c.stored().Status.Updates) })
	}

	c.must("apply", "-f", template("3"))
	updates("new values of ClusterTemplate small")
	c.must("scale", c.name, "--replicas", "2", "--wait")
	assert.Subset(t, c.names(""), before, "a resize takes nothing new")

	refresh := harness.Decode[planned](t, c.must("upgrade", c.name, "--refresh", "--yes", "-o", "json", "--wait"))
	require.Len(t, refresh.Changes, 1)
	assert.Equal(t, []v1.Cause{{Field: "spec.nodeGroups[0].size.cpu", Change: "1 to 3"}}, refresh.Changes[0].Causes)
	assert.NotContains(t, c.names(""), before[1])
	updates()

	c.must("scale", c.name, "--replicas", "0", "--yes", "--wait")
	c.must("apply", "-f", document("NodeImage", "v1-32-3-rebuilt", "{site: local, ref: rebuilt, version: 1.32.3, os: debian}"))
	updates("image v1-32-3-rebuilt (Kubernetes 1.32.3)")
	c.patch(`{"spec": {"revision": "2"}}`)
	c.awaitReady()
	assert.Equal(t, "v1-32-3-rebuilt", c.stored().Status.Image)
	assert.NotContains(t, c.names(""), before[0], "a new image of the same version rolls")
}

func certificateRenewal(t *testing.T, p *harness.Plane) {
	harness.Long(t)
	c := create(t, p, "renew", "healing: {renewCertificates: false}")
	old, soon := c.listMachines().Items[0], time.Now().UTC().AddDate(0, 0, 29)
	// Cluster API takes this annotation over what it reads from the certificate.
	aged := fmt.Sprintf(`{"metadata": {"annotations": {%q: %q}}}`, clusterv1.MachineCertificatesExpiryDateAnnotation, soon.Format(time.RFC3339))
	require.NoError(t, c.admin.Patch(t.Context(), &old, client.RawPatch(types.MergePatchType, []byte(aged))))
	harness.Eventually(t, func(t *assert.CollectT) {
		assert.Equal(t, soon.Format(time.DateOnly), c.stored().Status.CertificatesExpire)
	})

	assert.Contains(t, c.apply("").Stderr, "replace "+old.Name, "the default renews, and the plan knows it")
	harness.Eventually(t, func(t *assert.CollectT) {
		assert.Greater(t, c.stored().Status.CertificatesExpire, soon.AddDate(0, 6, 0).Format(time.DateOnly))
	})
}
