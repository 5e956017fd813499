//go:build e2e

package e2e

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/test/harness"
)

// longWait bounds a wait for several machines in a row.
const longWait = 30 * time.Minute

// takesLong keeps a case that is mostly waiting, or that repeats another, out of "make e2e".
func takesLong(t *testing.T) {
	t.Helper()
	if testing.Short() {
		t.Skip("this takes over a minute: run make e2e-long")
	}
}

func named(name string) metav1.ObjectMeta { return metav1.ObjectMeta{Namespace: "default", Name: name} }

// cluster is a cluster in the default namespace of a plane.
type cluster struct {
	*harness.Plane
	admin client.Client
	name  string
}

// explained is what "why -o json" prints.
type explained struct {
	State, Reason string
	v1.Diagnosis
}

func (c cluster) file(t *testing.T, spec string) string {
	t.Helper()
	return c.Write(t, c.name+".yaml", fmt.Sprintf(
		"apiVersion: slipway.dev/v1\nkind: ManagedCluster\nmetadata: {name: %s}\nspec: {site: local, %s}\n", c.name, spec))
}

// change runs a command that changes machines, and waits for the cluster to be ready.
func (c cluster) change(t *testing.T, args ...string) harness.Result {
	t.Helper()
	return c.Must(t, append(args, "--yes", "--wait", "--timeout", longWait.String())...)
}

// patch edits the cluster as kubectl or a GitOps tool would.
func (c cluster) patch(t *testing.T, merge string) {
	t.Helper()
	require.NoError(t, c.admin.Patch(t.Context(), &v1.ManagedCluster{ObjectMeta: named(c.name)}, client.RawPatch(types.MergePatchType, []byte(merge))))
}

func (c cluster) status(t *testing.T) v1.ManagedClusterStatus {
	t.Helper()
	var stored v1.ManagedCluster
	require.NoError(t, c.admin.Get(t.Context(), inDefault(c.name), &stored))
	return stored.Status
}

// names lists a group's machines, oldest first.
func (c cluster) names(t *testing.T, group string) (names []string) {
	t.Helper()
	for _, machine := range machines(t, c.Plane, c.name) {
		if machine.Group == group {
			names = append(names, machine.Name)
		}
	}
	return names
}

// await waits until the Ready condition and "why" both give a reason, and a
// cause that matches a pattern.
func (c cluster) await(t *testing.T, reason, cause string) (why explained) {
	t.Helper()
	harness.Eventually(t, func(collect *assert.CollectT) {
		ready := meta.FindStatusCondition(c.status(t).Conditions, v1.ConditionReady)
		require.NotNil(collect, ready)
		require.Equal(collect, reason, ready.Reason, ready.Message)
		require.Regexp(collect, cause, ready.Message)

		why = harness.Decode[explained](t, c.Must(t, "why", c.name, "-o", "json"))
		assert.Equal(collect, reason, why.Reason)
		assert.Regexp(collect, cause, why.Cause)
	})
	t.Logf("why: %+v", why)
	return why
}
