//go:build e2e

package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/names"
	"github.com/slipway-k8s/slipway/test/harness"
)

const backups, oldHome = "backups", "old-home"

// isBackedUp also keeps a copy of the plane's folder, as a manager that will be out of date.
func (c cluster) isBackedUp(t *testing.T) {
	c.Must(t, "backup", backups, "-r", c.NewBackupKey(t))
	c.Must(t, "down")
	harness.MustExec(t, exec.CommandContext(t.Context(), "cp", "-a", string(c.Home), filepath.Join(c.Dir, oldHome)))
	c.Up(t).Must(t, "apply", "-f", c.name+".yaml", "--wait")
}

// nodeUIDs tells a node from one that was made again under its name.
func nodeUIDs(t *testing.T, workload harness.Workload) map[string]types.UID {
	t.Helper()
	var nodes corev1.NodeList
	require.NoError(t, workload.List(t.Context(), &nodes))
	uids := map[string]types.UID{}
	for _, node := range nodes.Items {
		uids[node.Name] = node.UID
	}
	return uids
}

func (c cluster) isRestored(t *testing.T) {
	c.change(t, "scale", c.name, "--replicas", "3")
	c.AwaitJournal(t, c.name)
	id, workload := clusterID(t, c.Plane, c.name), c.Workload(t, c.name)
	before, uids := namesOf(requireWhole(t, c.Plane, c.name, 6)), nodeUIDs(t, workload)
	c.Kill(t)
	require.NoError(t, os.RemoveAll(string(c.Home)))
	c.Up(t)

	t.Run("without the journal, every machine differs and nothing resumes", func(t *testing.T) {
		var journal corev1.ConfigMap
		require.NoError(t, workload.Get(t.Context(), client.ObjectKey{Namespace: "kube-system", Name: "slipway-journal"}, &journal))
		require.NoError(t, workload.Delete(t.Context(), &journal))
		c.Must(t, "restore", backups, "-i", harness.BackupKey)
		held := c.Holds(t)
		require.Len(t, held, 1)
		assert.Zero(t, held[0].Comparison.Matching)
		assert.Len(t, held[0].Comparison.Differences, 5+6)
		refused := c.Run(t, "restore", "resume", "--all")
		assert.Equal(t, 2, refused.Code, refused.Stderr)
		assert.Regexp(t, `shop-cp-\w+ +it is a control-plane node, and there is no record of it`, refused.Stdout)
		assert.Regexp(t, `shop-web-\w+ +the site no longer has it`, refused.Stdout)

		c.Must(t, "forget", c.name, "--yes")
		journal.ResourceVersion = ""
		require.NoError(t, workload.Create(t.Context(), &journal))
	})

	restored := c.Must(t, "restore", backups, "-i", harness.BackupKey)
	assert.Contains(t, restored.Stderr, "from its own journal")
	require.Contains(t, restored.Stdout, "6 machines as recorded, 0 differences")
	c.Must(t, "restore", "resume", "--all")
	c.admin = c.Client(t)
	c.await(t, v1.ReasonReady, "6 nodes ready")
	assert.ElementsMatch(t, before, namesOf(requireWhole(t, c.Plane, c.name, 6)))
	assert.Equal(t, id, clusterID(t, c.Plane, c.name))
	assert.Equal(t, uids, nodeUIDs(t, workload))

	// The next steps have this manager make machines too.
	removed := c.names(t, "web")[0]
	c.change(t, "scale", c.name, "--remove", removed)
	assert.ElementsMatch(t, slices.DeleteFunc(before, func(name string) bool { return name == removed }), namesOf(requireWhole(t, c.Plane, c.name, 5)))
}

// outlastsOldManager starts one whose every record is of a machine that is gone. Left to itself, its Cluster API would empty etcd.
func (c cluster) outlastsOldManager(t *testing.T) {
	id, workload := clusterID(t, c.Plane, c.name), c.Workload(t, c.name)
	uids, running := nodeUIDs(t, workload), containers(t, id)
	old := cluster{Plane: harness.NewPlane(t, c.Binary), name: c.name}
	require.NoError(t, os.Rename(filepath.Join(c.Dir, oldHome), string(old.Home)))
	old.admin = old.Up(t).Client(t)

	why := old.await(t, string(v1.HoldLost), "has claimed it, so this one has stood down")
	assert.Contains(t, why.Cure, "slipway forget shop")
	refused := old.Run(t, "delete", c.name, "--yes")
	assert.Equal(t, 2, refused.Code, refused.Stderr)
	old.Must(t, "forget", c.name, "--yes")
	assert.Contains(t, old.Must(t, "get").Stderr, "There are no ManagedClusters")
	old.Must(t, "down")

	c.await(t, v1.ReasonReady, "5 nodes ready")
	assert.Equal(t, running, containers(t, id))
	assert.Equal(t, uids, nodeUIDs(t, workload))
	assert.Len(t, c.names(t, names.ControlPlane), 3)
}
