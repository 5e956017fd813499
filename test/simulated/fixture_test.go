package simulated

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/explain"
	"github.com/slipway-k8s/slipway/test/harness"
)

// planned is what "plan -o json" and the commands that change machines print.
type planned struct {
	Findings  []v1.Finding
	Changes   []v1.MachineChange
	Clusters  []v1.PlanSummary
	Simulated bool
}

// explained is what "why -o json" prints.
type explained struct {
	State, Reason string
	v1.Diagnosis
}

// cluster is one test's cluster, on a plane that tests may share.
type cluster struct {
	*testing.T
	plane *harness.Plane
	admin client.Client
	name  string
}

func clusterOn(t *testing.T, p *harness.Plane, name string) cluster {
	t.Helper()
	return cluster{T: t, plane: p, admin: p.Client(t), name: name}
}

// create makes a cluster of Kubernetes 1.33 and waits for it.
func create(t *testing.T, p *harness.Plane, name, spec string) cluster {
	t.Helper()
	c := clusterOn(t, p, name)
	c.apply(spec)
	return c
}

func (c cluster) key() client.ObjectKey { return client.ObjectKey{Namespace: "default", Name: c.name} }

func (c cluster) file(spec string) string {
	return c.plane.Write(c, c.name+".yaml", fmt.Sprintf(
		"apiVersion: slipway.dev/v1\nkind: ManagedCluster\nmetadata: {name: %s}\nspec: {site: local, version: 1.33, %s}\n", c.name, spec))
}

// must runs a command that has to succeed, and adds a limit to its wait.
func (c cluster) must(args ...string) harness.Result {
	c.Helper()
	if args[len(args)-1] == "--wait" {
		args = append(args, "--timeout", harness.Patience.String())
	}
	return c.plane.Must(c, args...)
}

func (c cluster) apply(spec string) harness.Result {
	c.Helper()
	return c.must("apply", "-f", c.file(spec), "--yes", "--wait")
}

// refused runs a command that has to exit 2, and say something.
func (c cluster) refused(says string, args ...string) {
	c.Helper()
	before := c.stored()
	result := c.plane.Run(c, args...)
	require.Equal(c, 2, result.Code, result.Stderr)
	assert.Contains(c, result.Stderr, says)
	after := c.stored()
	assert.Equal(c, before.Generation, after.Generation, "a refusal stores nothing")
	assert.Equal(c, before.Annotations, after.Annotations, "a refusal stores nothing")
}

func (c cluster) stored() *v1.ManagedCluster {
	c.Helper()
	stored := &v1.ManagedCluster{}
	require.NoError(c, c.admin.Get(c.Context(), c.key(), stored))
	return stored
}

// patch edits the cluster as kubectl or a GitOps tool would.
func (c cluster) patch(merge string) {
	c.Helper()
	require.NoError(c, c.admin.Patch(c.Context(), c.stored(), client.RawPatch(types.MergePatchType, []byte(merge))))
}

// machines lists one group's machines, oldest first, or all for an empty name.
func (c cluster) machines(group string) (machines []explain.Machine) {
	c.Helper()
	for _, machine := range harness.Decode[struct{ Machines []explain.Machine }](c, c.must("describe", c.name, "-o", "json")).Machines {
		if group == "" || machine.Group == group {
			machines = append(machines, machine)
		}
	}
	return machines
}

func (c cluster) names(group string) (names []string) {
	c.Helper()
	for _, machine := range c.machines(group) {
		names = append(names, machine.Name)
	}
	return names
}

func (c cluster) node(name string) *corev1.Node {
	c.Helper()
	node := &corev1.Node{}
	require.NoError(c, c.plane.Workload(c, c.name).Get(c.Context(), client.ObjectKey{Name: name}, node))
	return node
}

// await waits for a state and reason, and returns what "why" then says. The
// Ready condition has to say the same.
func (c cluster) await(state, reason string) (why explained) {
	c.Helper()
	harness.Eventually(c, func(t *assert.CollectT) {
		stored := c.stored()
		ready := meta.FindStatusCondition(stored.Status.Conditions, v1.ConditionReady)
		require.NotNil(t, ready)
		require.Equal(t, reason, ready.Reason, ready.Message)
		require.True(t, meta.IsStatusConditionTrue(stored.Status.Conditions, state), ready.Message)

		why = harness.Decode[explained](c, c.must("why", c.name, "-o", "json"))
		assert.Equal(t, []string{state, reason}, []string{why.State, why.Reason})
		assert.Contains(t, ready.Message, why.Cause)
		assert.Contains(t, ready.Message, why.Cure)
	})
	return why
}

func (c cluster) awaitReady() { c.await(v1.ConditionReady, v1.ReasonReady) }

// inParallel runs subtests together on one plane. Planes take turns, since a busy one needs both cores of a small machine.
func inParallel(t *testing.T, tests map[string]func(*testing.T, *harness.Plane)) {
	p := harness.NewSimulatedPlane(t)
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, p)
		})
	}
}
