//go:build e2e

package e2e

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	localv1 "github.com/slipway-k8s/slipway/api/local/v1alpha1"
	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/test/harness"
)

// quietFor is longer than any of the controllers' short timers.
const quietFor = 35 * time.Second

func TestDemo(t *testing.T) {
	harness.NodeBinaries(t)
	p := harness.NewPlane(t, harness.Binary(t))
	makeTarget := func(t *testing.T, target string) harness.Result {
		t.Helper()
		cmd := exec.CommandContext(context.Background(), "make", "-C", harness.Root(), target)
		cmd.Env = append(os.Environ(), "DEMO_HOME="+string(p.Home), "DEMO_SOURCE=packages")
		return harness.MustExec(t, cmd)
	}
	t.Cleanup(func() { makeTarget(t, "demo-clean") })

	first := makeTarget(t, "demo")
	nodes := requireWhole(t, p, "demo", 2)
	workload := p.Workload(t, "demo")
	callsAcrossNodes(t, workload)
	assert.Contains(t, first.Stdout, "Hello from a pod on "+nodes[1].Name)
	assert.Regexp(t, `(?s)Next:.*kubectl --kubeconfig.*describe demo.*make demo-clean`, first.Stdout)
	assert.Contains(t, first.Stderr, nodes[1].Name+"   Booting", "progress is shown for each machine")

	t.Run("running it again changes nothing", func(t *testing.T) {
		pids, versions, server := p.PIDs(t), resourceVersions(t, p), pod(t, workload, "hello")
		again := makeTarget(t, "demo")
		assert.NotRegexp(t, `created|configured`, again.Stdout)
		assert.Equal(t, pids, p.PIDs(t))
		assert.Equal(t, versions, resourceVersions(t, p))
		assert.Equal(t, server.UID, pod(t, workload, "hello").UID)
	})

	t.Run("an inspector reads no Secrets and writes nothing", func(t *testing.T) { checkAccess(t, p, "demo") })

	t.Run("a settled system makes no writes", func(t *testing.T) {
		takesLong(t)
		// Cluster API now and then applies a machine's labels again. The resource
		// versions show that this changes nothing.
		ourWrites := func() []string {
			return slices.DeleteFunc(p.Writes(t), func(counter string) bool {
				return strings.Contains(counter, `resource="localmachines"`) && strings.Contains(counter, `verb="APPLY"`)
			})
		}
		writes, versions := ourWrites(), resourceVersions(t, p)
		staysQuiet := func() {
			t.Helper()
			for deadline, tick := time.Now().Add(quietFor), time.Tick(time.Second); time.Now().Before(deadline); <-tick {
				require.Equal(t, writes, ourWrites())
			}
		}
		staysQuiet()

		// A restart makes every controller look at every object again.
		controllers := p.Status(t).Parts[2].PID
		require.NoError(t, syscall.Kill(controllers, syscall.SIGKILL))
		harness.Eventually(t, func(c *assert.CollectT) {
			status, err := p.Home.Status()
			require.NoError(c, err)
			assert.True(c, status.Ready && status.Parts[2].PID != controllers)
		})
		staysQuiet()
		assert.Equal(t, versions, resourceVersions(t, p))
	})

	t.Run("demo-clean leaves nothing", func(t *testing.T) {
		id, pids := clusterID(t, p, "demo"), p.PIDs(t)
		before := footprintOf(t, id)
		namespaces := namespacesOf(t, before.Processes)
		for _, found := range [][]string{before.Processes, before.Mounts, before.Links, before.Cgroups, before.Files} {
			require.NotEmpty(t, found, "the search must find each kind of thing while it exists: %+v", before)
		}
		require.NotEmpty(t, namespaces)

		makeTarget(t, "demo-clean")
		assert.Equal(t, footprint{}, footprintOf(t, id))
		for namespace := range namespacesOf(t, glob(t, "/proc/[0-9]*")) {
			assert.False(t, namespaces[namespace], "%s is still in use", namespace)
		}
		assert.False(t, slices.ContainsFunc(pids, harness.Alive))
		assert.NoDirExists(t, string(p.Home))
	})
}

func resourceVersions(t *testing.T, p *harness.Plane) map[string]string {
	t.Helper()
	admin, versions := p.Client(t), map[string]string{}
	for _, list := range []client.ObjectList{
		&v1.SiteList{}, &v1.NodeImageList{}, &v1.ManagedClusterList{}, &v1.ClusterRevisionList{},
		&localv1.LocalClusterList{}, &localv1.LocalMachineList{}, &localv1.LocalMachineTemplateList{},
	} {
		require.NoError(t, admin.List(t.Context(), list))
		require.NoError(t, meta.EachListItem(list, func(item runtime.Object) error {
			object := item.(client.Object)
			versions[fmt.Sprintf("%T %s", object, object.GetName())] = object.GetResourceVersion()
			return nil
		}))
	}
	return versions
}
