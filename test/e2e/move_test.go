//go:build e2e

package e2e

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"os/exec"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/test/harness"
)

// moving is a cluster, and both managers that it goes between. Commands follow the move by themselves.
type moving struct {
	hosted
	nodes map[string]types.UID
}

func TestMove(t *testing.T) {
	takesLong(t)
	p := harness.NewLocalPlane(t, harness.Binary(t))
	m := &moving{hosted: hosted{host: cluster{Plane: p, admin: p.Client(t), name: "host"}}}
	m.host.change(t, "apply", "-f", m.host.file(t, fmt.Sprintf("version: %s, nodeGroups: [{name: a}]", harness.NodeVersion)))
	m.w = p.Workload(t, "host")
	m.manager, m.nodes = p.At(m.w), nodeUIDs(t, m.w)
	p.LoadManagerImage(t, "host")
	// Only the plane can delete the cluster.
	t.Cleanup(func() { p.Run(t, "move", "--back") })
	m.w.ShowManagerOnFailure(t)

	require.True(t, t.Run("a difference calls the move off", m.isCalledOff))
	require.True(t, t.Run("the manager moves in, though killed at each step", m.movesIn))
	require.True(t, t.Run("it will not delete its own cluster", m.keepsItsHost))
	require.True(t, t.Run("it finishes a change after its leader is killed", m.outlivesItsLeader))
	require.True(t, t.Run("it moves back, though killed at each step", m.movesBack))
}

func (m *moving) isCalledOff(t *testing.T) {
	stranger := &corev1.Node{ObjectMeta: named("stranger")}
	require.NoError(t, m.w.Create(t.Context(), stranger))
	result := m.host.Run(t, "move", "host", "--image", harness.ManagerImage, "--yes")
	require.NoError(t, m.w.Delete(t.Context(), stranger))
	require.Equal(t, 1, result.Code, result.Stderr)
	require.Contains(t, result.Stderr, "nothing has moved")
	assert.Regexp(t, "stranger +it is a node, and there is no record of it", result.Stdout)
	m.host.await(t, v1.ReasonReady, "2 nodes ready")
	assertEmpty(t, m.manager.Client(t))
}

// killAtEachStep runs a move again and again, and kills it a step later each time.
func (m *moving) killAtEachStep(t *testing.T, from, to client.Client, args ...string) {
	t.Helper()
	has := func(manager client.Client, states ...v1.HoldState) func() bool {
		return func() bool {
			var revision v1.ClusterRevision
			return manager.Get(t.Context(), inDefault("host"), &revision) == nil && revision.Hold.Is(states...)
		}
	}
	for _, step := range []struct {
		name    string
		reached func() bool
	}{
		{"the cluster is held", has(from, v1.HoldLeaving)},
		{"its copy is begun", has(to, v1.HoldRestoring)},
		{"its copy is whole", has(to, v1.HoldRestored)},
		{"the copy takes over", has(to, v1.HoldClaiming, v1.HoldWaking)},
		{"the original is being dropped", has(from, v1.HoldForgetting)},
	} {
		var said bytes.Buffer
		move := m.host.Command(args...)
		move.Stdout, move.Stderr = &said, &said
		require.NoError(t, move.Start())
		running, stop := context.WithTimeout(t.Context(), harness.Patience)
		ended := make(chan error, 1)
		go func() {
			ended <- move.Wait()
			stop()
		}()
		missed := wait.PollUntilContextCancel(running, 20*time.Millisecond, true, func(context.Context) (bool, error) { return step.reached(), nil })
		_ = move.Process.Kill()
		require.ErrorAs(t, <-ended, new(*exec.ExitError), "it ended before %s: %s", step.name, &said)
		require.NoError(t, missed, "it failed before %s: %s", step.name, &said)
	}
	m.host.Must(t, args...)
	assertEmpty(t, from)
	m.host.admin = to
	m.host.await(t, v1.ReasonReady, "nodes ready")
	assert.Equal(t, m.nodes, nodeUIDs(t, m.w))
	assert.Len(t, machines(t, m.host.Plane, "host"), len(m.nodes))
}

func assertEmpty(t *testing.T, manager client.Client) {
	t.Helper()
	for _, list := range []client.ObjectList{&v1.ManagedClusterList{}, &v1.ClusterRevisionList{}, &v1.SiteList{}, &clusterv1.MachineList{}} {
		require.NoError(t, manager.List(t.Context(), list))
		assert.Zero(t, meta.LenList(list), "%T", list)
	}
}

func (m *moving) movesIn(t *testing.T) {
	m.killAtEachStep(t, m.host.Client(t), m.manager.Client(t), "move", "host", "--yes")
	m.host.Must(t, "move", "host")
	assert.Contains(t, m.host.Must(t, "status").Stdout, "The manager has moved")
}

func (m *moving) keepsItsHost(t *testing.T) {
	result := m.host.Run(t, "delete", "host", "--yes")
	assert.Equal(t, 2, result.Code)
	assert.Contains(t, result.Stderr, "slipway move --back")
	assert.Contains(t, m.host.Must(t, "backup", backups, "-r", m.host.NewBackupKey(t)).Stderr, "1 cluster")
}

func (m *moving) outlivesItsLeader(t *testing.T) {
	before := m.host.names(t, "a")
	m.host.Must(t, "scale", "host", "--replicas", "2")
	harness.Eventually(t, func(c *assert.CollectT) { assert.Len(c, m.host.names(t, "a"), 2) })
	leader := m.killLeader(t, clusterID(t, m.manager, "host"))
	require.NotEqual(t, v1.ReasonReady, meta.FindStatusCondition(m.host.status(t).Conditions, v1.ConditionReady).Reason, "the change was over too soon")

	m.host.await(t, v1.ReasonReady, "3 nodes ready")
	assert.NotEqual(t, leader, m.w.Leader(t))
	assert.Subset(t, m.host.names(t, "a"), before)
	m.nodes = nodeUIDs(t, m.w)
	assert.ElementsMatch(t, slices.Collect(maps.Keys(m.nodes)), containers(t, clusterID(t, m.manager, "host")))
	assert.NotContains(t, m.w.ManagerLog(t), "forbidden")
}

func (m *moving) movesBack(t *testing.T) {
	m.killAtEachStep(t, m.manager.Client(t), m.host.Client(t), "move", "--back")
	m.host.change(t, "scale", "host", "--replicas", "1")
	requireWhole(t, m.host.Plane, "host", 2)
}
