package simulated

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/test/harness"
)

func TestChangesToAClusterThatIsNotAtRest(t *testing.T) {
	harness.Long(t)
	inParallel(t, map[string]func(*testing.T, *harness.Plane){
		"a rollout that is undone":              undoneRollout,
		"a dead node in a group that waits":     deadNodeWhileWaiting,
		"a dead control-plane machine":          deadControlPlaneMachine,
		"a paused cluster that does not answer": pausedAndSilent,
	})
}

// follow runs a command, does more while it is under way, and holds the result to its plan.
func (c cluster) follow(meanwhile func(), command ...string) {
	c.Helper()
	var before []string
	for _, machine := range c.machines("") {
		if machine.Phase != "Deleting" {
			before = append(before, machine.Name)
		}
	}
	history := c.record()
	promise := harness.Decode[planned](c, c.must(append(command, "--yes", "-o", "json")...))
	meanwhile()
	c.awaitReady()
	c.requireSameMachines(promise, before, c.end(history))
}

func undoneRollout(t *testing.T, p *harness.Plane) {
	const groups = "nodeGroups: [{name: a, size: {cpu: N}}, {name: b, replicas: 2, size: {cpu: N}}]"
	c := create(t, p, "undo", strings.ReplaceAll(groups, "N", "2"))
	old := c.names("b")
	c.fault("blocked-drain", "--machine", old[0])
	c.must("apply", "--yes", "-f", c.file(strings.ReplaceAll(groups, "N", "3")))
	c.await(v1.ConditionReconciling, v1.ReasonDrainBlocked)

	// Group b is free to go on with the old plan while a has its turn in the new one.
	c.fault("blocked-drain", "--machine", c.names("a")[0])
	c.follow(func() {
		harness.Eventually(t, func(t *assert.CollectT) { assert.Len(t, c.names("a"), 2) })
		c.must("fault", "clear", c.name)
	}, "apply", "-f", c.file(strings.ReplaceAll(groups, "N", "2")))
	assert.Contains(t, c.names("b"), old[1])
}

func deadNodeWhileWaiting(t *testing.T, p *harness.Plane) {
	c := create(t, p, "queue", "nodeGroups: [{name: a}, {name: b}]")
	c.fault("blocked-drain", "--machine", c.names("a")[0])
	c.must("upgrade", c.name, "--to", "1.34", "--yes")
	c.await(v1.ConditionReconciling, v1.ReasonDrainBlocked)
	dead := c.names("b")[0]
	c.patch(`{"spec": {"healing": {"unhealthyAfter": "2s"}}}`)
	c.fault("dead-node", "--machine", dead)
	harness.Eventually(t, func(t *assert.CollectT) {
		if b := c.machines("b"); assert.Len(t, b, 1) {
			assert.NotEqual(t, dead, b[0].Name)
			assert.Equal(t, "1.33.4", b[0].Kubelet, "it is healed as it was, and upgraded in its turn")
		}
	})

	// The limit has to reach a group that is no longer rendered.
	c.patch(`{"spec": {"nodeGroups": [{"name": "b", "replicas": 0}]}}`)
	harness.Eventually(t, func(t *assert.CollectT) { assert.Len(t, c.names(""), 2) })
	c.patch(`{"spec": {"healing": {"drainTimeout": "1s"}}}`)
	c.awaitReady()
}

func deadControlPlaneMachine(t *testing.T, p *harness.Plane) {
	c := create(t, p, "limp", "controlPlane: {replicas: 3}, healing: {enabled: false}")
	kill := func() string {
		newest := c.names("")[2]
		c.fault("dead-node", "--machine", newest)
		c.await(v1.ConditionStalled, v1.ReasonNodeDown)
		return newest
	}
	dead := kill()
	c.must("replace", c.name, "--yes")
	c.follow(func() {}, "replace", c.name, "--node", dead)
	kill()
	c.follow(func() {}, "scale", c.name, "--group", "control-plane", "--replicas", "1")
}

func pausedAndSilent(t *testing.T, p *harness.Plane) {
	c := create(t, p, "silent", "")
	c.must("pause", c.name)
	c.fault("unreachable")
	assert.Contains(t, c.must("delete", c.name, "--yes", "--wait").Stdout, "not checked")
}
