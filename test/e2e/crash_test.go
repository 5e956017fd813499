//go:build e2e

package e2e

import (
	"bytes"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/slipway-k8s/slipway/internal/explain"
	"github.com/slipway-k8s/slipway/internal/site/all"
	"github.com/slipway-k8s/slipway/test/harness"
)

func TestKillingThePlaneLosesNothing(t *testing.T) {
	p := harness.NewLocalPlane(t, harness.Binary(t))
	admin := p.Client(t)

	// One "apply --wait" sits through all the crashes.
	var progress bytes.Buffer
	apply := p.Command("apply", "-f", "cluster.yaml", "--wait", "--timeout", "15m")
	apply.Stderr = &progress
	require.NoError(t, apply.Start())
	t.Cleanup(func() { _ = apply.Process.Kill() })

	var seen []string
	for _, moment := range []struct {
		name    string
		reached func([]explain.Machine) bool
	}{
		{"the cluster's objects are made", func([]explain.Machine) bool {
			return admin.Get(t.Context(), inDefault("demo"), &clusterv1.Cluster{}) == nil
		}},
		{"the control plane runs kubeadm", func(m []explain.Machine) bool {
			return len(m) > 0 && m[0].Phase != explain.Pending && m[0].Address != ""
		}},
		{"the worker is made", func(m []explain.Machine) bool { return len(m) > 1 }},
		{"the worker runs kubeadm", hasBooted(1)},
	} {
		harness.Eventually(t, func(c *assert.CollectT) {
			var list clusterv1.MachineList
			require.NoError(c, admin.List(t.Context(), &list))
			current := explain.Machines(list.Items, all.Providers().IsDeadEnd)
			seen = append(seen, namesOf(current)...)
			assert.True(c, moment.reached(current), moment.name)
		})
		p.Kill(t)
		t.Log("killed the plane when", moment.name)
		// The shell's proxy, here a closed port, must not come between the plane and its clusters.
		up := p.Command("up", "--detach")
		up.Env = append(up.Env, "HTTPS_PROXY=http://127.0.0.1:1", "NO_PROXY=", "no_proxy=")
		harness.MustExec(t, up)
	}
	require.NoError(t, apply.Wait(), progress.String())

	nodes := requireWhole(t, p, "demo", 2)
	assert.ElementsMatch(t, namesOf(nodes), slices.Compact(slices.Sorted(slices.Values(seen))), "no machine was made twice or given up")

	t.Run("pods keep running while the plane is down", func(t *testing.T) {
		takesLong(t)
		workload := p.Workload(t, "demo")
		runHello(t, workload)
		before := pod(t, workload, "hello")
		harness.Eventually(t, func(c *assert.CollectT) { assert.True(c, answersOnNodePort(t, nodes[0])) })

		p.Kill(t)
		// This outlasts the 50 seconds after which Kubernetes gives up on a silent node.
		require.Never(t, func() bool { return !answersOnNodePort(t, nodes[0]) }, time.Minute, time.Second)
		callsAcrossNodes(t, workload)
		after := pod(t, workload, "hello")
		assert.Equal(t, before.UID, after.UID)
		assert.Zero(t, after.Status.ContainerStatuses[0].RestartCount)

		p.Up(t).Must(t, "apply", "-f", "cluster.yaml", "--wait")
		assert.Equal(t, namesOf(nodes), namesOf(requireWhole(t, p, "demo", 2)))
	})

	t.Run("a deletion goes on after a crash", func(t *testing.T) {
		id := clusterID(t, p, "demo")
		p.Must(t, "delete", "demo", "--yes", "--wait=false")
		p.Kill(t)
		p.Up(t).Must(t, "delete", "demo", "--yes", "--ignore-not-found")
		assert.Equal(t, footprint{}, footprintOf(t, id))
	})
}

// hasBooted is also true of later phases, since a poll may miss a short one.
func hasBooted(i int) func([]explain.Machine) bool {
	return func(machines []explain.Machine) bool {
		return len(machines) > i && (machines[i].Address != "" || strings.Contains(machines[i].Detail, "running kubeadm"))
	}
}
