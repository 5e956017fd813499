package simulated

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/test/harness"
)

func TestWhyNamesEachFault(t *testing.T) {
	inParallel(t, map[string]func(*testing.T, *harness.Plane){
		"a machine that never boots":              neverBoots,
		"a first machine that never boots":        firstMachineNeverBoots,
		"a dead node":                             deadNode,
		"a group that dies together":              groupDies,
		"replacements that keep dying":            replacementsKeepDying,
		"a worker with the wrong kubelet":         wrongWorkerKubelet,
		"a control plane with the wrong kubelet":  wrongControlPlaneKubelet,
		"a blocked drain":                         blockedDrain,
		"an unreachable cluster, and its removal": unreachable,
	})
}

func (c cluster) fault(kind string, flags ...string) {
	c.Helper()
	c.must(append([]string{"fault", "add", kind, c.name}, flags...)...)
}

func neverBoots(t *testing.T, p *harness.Plane) {
	const healing = ", healing: {progressDeadline: 20s}"
	c := create(t, p, "boot", "nodeGroups: [{name: old}]")
	old := c.names("old")
	c.fault("never-boots")
	c.must("apply", "--yes", "-f", c.file("nodeGroups: [{name: new}]"+healing))

	why := c.await(v1.ConditionStalled, v1.ReasonNotBooted)
	stuck := c.names("new")[0]
	assert.Regexp(t, "^machine "+stuck+".* has not booted", why.Cause)
	assert.Contains(t, strings.Join(why.Evidence, "\n"), "boot log: ")
	assert.Contains(t, why.Cure, "slipway replace boot --node "+stuck)

	c.must("apply", "--yes", "-f", c.file("nodeGroups: [{name: new, labels: {a: b}}]"+healing))
	c.await(v1.ConditionStalled, v1.ReasonNotBooted)
	assert.Equal(t, old, c.names("old"), "the old group stays until the new one is ready, whatever else is edited")

	c.must("fault", "clear", c.name)
	c.must("replace", c.name, "--node", stuck, "--yes")
	c.awaitReady()
	assert.Empty(t, c.names("old"))
}

func firstMachineNeverBoots(t *testing.T, p *harness.Plane) {
	harness.Long(t)
	const healing = "healing: {progressDeadline: 20s}"
	c := clusterOn(t, p, "first")
	c.must("apply", "-f", c.file("paused: true"))
	c.fault("never-boots")
	c.must("apply", "-f", c.file(healing+", paused: false"))
	assert.Contains(t, c.await(v1.ConditionStalled, v1.ReasonNotBooted).Cause, "first-cp-")

	c.must("fault", "clear", c.name)
	c.must("apply", "--yes", "-f", c.file(healing+", controlPlane: {size: {cpu: 4}}"))
	c.awaitReady()
}

func deadNode(t *testing.T, p *harness.Plane) {
	c := create(t, p, "dead", "nodeGroups: [{name: a}]")
	dead := c.names("a")[0]
	c.fault("dead-node", "--machine", dead)
	why := c.await(v1.ConditionReconciling, v1.ReasonNodeDown)
	assert.Regexp(t, "^node "+dead+" is down: .*stopped posting", why.Cause)
	assert.Contains(t, why.Cure, "replaced once Kubernetes has had it as not ready for 5m")

	c.patch(`{"spec": {"healing": {"enabled": false}}}`)
	assert.Contains(t, c.await(v1.ConditionStalled, v1.ReasonNodeDown).Cure, "healing is off")

	c.patch(`{"spec": {"healing": {"enabled": true, "unhealthyAfter": "1s"}}}`)
	c.awaitReady()
	assert.NotContains(t, c.names("a"), dead)
}

func groupDies(t *testing.T, p *harness.Plane) {
	harness.Long(t)
	c := create(t, p, "outage", "nodeGroups: [{name: a, replicas: 2}]")
	workers := c.names("a")
	for _, name := range workers {
		c.fault("dead-node", "--machine", name)
	}
	harness.Eventually(t, func(t *assert.CollectT) { assert.Equal(t, "1/3", c.stored().Status.Nodes) })
	c.patch(`{"spec": {"healing": {"unhealthyAfter": "1s"}}}`)
	assert.Contains(t, c.await(v1.ConditionStalled, v1.ReasonHealingStopped).Cause, "2 of its 2 machines are unhealthy, which is over 80%")
	assert.Equal(t, workers, c.names("a"))

	c.must("replace", c.name, "--group", "a", "--yes")
	c.awaitReady()
}

func replacementsKeepDying(t *testing.T, p *harness.Plane) {
	harness.Long(t)
	c := create(t, p, "again", "nodeGroups: [{name: a}], healing: {unhealthyAfter: 2s}")
	var last string
	for range 4 {
		harness.Eventually(t, func(t *assert.CollectT) {
			machines := c.machines("a")
			require.Len(t, machines, 1)
			require.NotEqual(t, last, machines[0].Name)
			require.EqualValues(t, "Ready", machines[0].Phase)
		})
		last = c.names("a")[0]
		c.fault("dead-node", "--machine", last)
	}
	assert.Contains(t, c.await(v1.ConditionStalled, v1.ReasonHealingStopped).Cause, "3 machines in a row failed; now node "+last)
	assert.Equal(t, []string{last}, c.names("a"))

	c.must("replace", c.name, "--node", last, "--yes")
	c.awaitReady()
	c.fault("dead-node", "--machine", c.names("a")[0])
	c.await(v1.ConditionReconciling, v1.ReasonNodeDown)
	c.awaitReady()
}

func wrongWorkerKubelet(t *testing.T, p *harness.Plane) {
	c := create(t, p, "worker", "nodeGroups: [{name: a, replicas: 2}, {name: b}]")
	history := c.record()
	c.fault("wrong-kubelet", "--kubelet", "1.33.0", "--group", "a")
	result := p.Run(t, "upgrade", c.name, "--to", "1.34", "--yes", "--wait")
	assert.Equal(t, 1, result.Code)
	assert.Regexp(t, `stalled: .*node worker-a-\w+ runs kubelet 1\.33\.0, but its NodeImage "v1-34-3" declares 1\.34\.3`, result.Stderr)
	c.await(v1.ConditionStalled, v1.ReasonKubeletMismatch)
	stopped := c.end(history)
	assert.Equal(t, []string{"control-plane v1.34.3", "a v1.34.3"}, stopped.made)
	assert.Len(t, stopped.gone, 1, "no worker is lost")

	// The group never ran 1.34, so going back is no downgrade.
	c.must("fault", "clear", c.name)
	good := c.names("a")[:2]
	c.must("upgrade", c.name, "--group", "a", "--to", "1.33", "--yes")
	c.awaitReady()
	assert.Equal(t, good, c.names("a"))

	if testing.Short() {
		return
	}
	// Going on with a sound image loses the wrong worker first, and no capacity.
	c.fault("wrong-kubelet", "--kubelet", "1.33.0")
	c.must("upgrade", c.name, "--group", "a", "--to", "1.34", "--yes")
	c.await(v1.ConditionStalled, v1.ReasonKubeletMismatch)
	c.must("fault", "clear", c.name)
	c.must("apply", "-f", p.Write(t, "sound.yaml",
		"{apiVersion: slipway.dev/v1, kind: NodeImage, metadata: {name: sound}, spec: {site: local, ref: sound, version: 1.34.3, os: rocky}}"))
	before, history := c.names(""), c.record()
	promise := harness.Decode[planned](t, c.must("upgrade", c.name, "--group", "a", "--image", "sound", "--yes", "-o", "json"))
	c.awaitReady()
	mended := c.end(history)
	c.requireKept(promise, before, mended)
	assert.NotContains(t, good, mended.gone[0])
}

func wrongControlPlaneKubelet(t *testing.T, p *harness.Plane) {
	harness.Long(t)
	c := create(t, p, "brain", "")
	history := c.record()
	c.fault("wrong-kubelet", "--kubelet", "1.33.0")
	assert.Equal(t, 1, p.Run(t, "upgrade", c.name, "--to", "1.35", "--yes", "--wait").Code)
	why := c.await(v1.ConditionStalled, v1.ReasonKubeletMismatch)
	assert.Contains(t, why.Cause, `"v1-34-3"`, "the image of the step, not of the goal")
	assert.Empty(t, c.end(history).gone)

	c.must("fault", "clear", c.name)
	c.must("apply", "-f", p.Write(t, "mended.yaml",
		"{apiVersion: slipway.dev/v1, kind: NodeImage, metadata: {name: mended}, spec: {site: local, ref: mended, version: 1.34.3, os: ubuntu}}"))
	_, cure, _ := strings.Cut(strings.Replace(why.Cure, "NAME", "mended", 1), "slipway ")
	c.must(append(strings.Fields(cure), "--yes")...)
	c.awaitReady()
	assert.Equal(t, "1.34.3", c.machines("")[0].Kubelet)
}

func blockedDrain(t *testing.T, p *harness.Plane) {
	c := create(t, p, "drain", "nodeGroups: [{name: a}]")
	node := c.names("a")[0]
	c.fault("blocked-drain", "--machine", node)
	c.fault("deprecated-api")
	warnings := c.must("upgrade", c.name, "--to", "1.34", "--dry-run").Stderr
	assert.Regexp(t, `warning: .*disruption budget \S+ allows no eviction, and would block the drain of `+node, warnings)
	assert.Regexp(t, `warning: .* is still in use, and Kubernetes 1\.34 no longer serves it`, warnings)
	assert.NotContains(t, c.must("replace", c.name, "--group", "control-plane", "--dry-run").Stderr, "disruption budget")

	c.must("apply", "--yes", "-f", c.file("nodeGroups: [{name: a, replicas: 0}], healing: {progressDeadline: 2s}"))
	why := c.await(v1.ConditionStalled, v1.ReasonDrainBlocked)
	assert.Regexp(t, `^the drain of `+node+`, begun at \S+, is blocked: disruption budget \S+ allows no eviction of pod \S+/\S+$`, why.Cause)
	assert.Regexp(t, `begun at \S+ \(\w+ ago\)`, c.must("why", c.name).Stdout)

	c.patch(`{"spec": {"healing": {"drainTimeout": "1s", "progressDeadline": null}}}`)
	c.awaitReady()
	assert.Empty(t, c.names("a"))
}

func unreachable(t *testing.T, p *harness.Plane) {
	harness.Long(t)
	c := create(t, p, "silent", "nodeGroups: [{name: a}]")
	c.fault("unreachable")
	assert.Contains(t, c.await(v1.ConditionReconciling, v1.ReasonUnreachable).Cause, "cannot reach the API server at 127.0.0.1:")
	assert.Contains(t, c.must("replace", c.name, "--dry-run").Stderr, "disruption budgets were not checked")
	assert.Contains(t, c.must("delete", c.name, "--yes").Stdout, "left at the site: any load balancers and volumes: not checked")
	assert.Empty(t, c.listMachines().Items)
}
