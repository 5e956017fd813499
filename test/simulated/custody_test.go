package simulated

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/backup"
	"github.com/slipway-k8s/slipway/internal/custody"
	"github.com/slipway-k8s/slipway/internal/records"
	"github.com/slipway-k8s/slipway/test/harness"
)

// A simulated cluster lives in its plane, so another can hold and compare it, but only real nodes show it resumed.
func TestCustody(t *testing.T) {
	first := harness.NewSimulatedPlane(t)
	c := create(t, first, "kept", "nodeGroups: [{name: a, replicas: 1}]")
	require.NoError(t, c.admin.Create(t.Context(), &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: "values"}, StringData: map[string]string{"a": "b"}}))
	key := first.NewBackupKey(t)
	archive := filepath.Join(first.Dir, strings.TrimSpace(c.must("backup", "on-demand", "-r", key).Stdout))
	c.must("scale", c.name, "--replicas", "2", "--wait")
	first.AwaitJournal(t, c.name)

	second := harness.NewUnprivilegedPlane(t).Up(t, "--simulate")
	restore := []string{"restore", archive, "-i", filepath.Join(first.Dir, harness.BackupKey)}

	t.Run("a wrong key or a damaged archive writes nothing", func(t *testing.T) {
		whole, err := os.ReadFile(archive)
		require.NoError(t, err)
		second.NewBackupKey(t)
		before := snapshot(t, second)
		for says, args := range map[string][]string{
			"not made for this key": {"restore", archive, "-i", harness.BackupKey},
			"is damaged":            {"restore", second.Write(t, "cut.age", string(whole[:len(whole)-1])), "-i", restore[3]},
			"no age private key":    {"restore", archive, "-i", second.Write(t, "public", key)},
			"there is no":           {"restore", "missing.age", "-i", restore[3]},
		} {
			result := second.Run(t, args...)
			assert.Equal(t, 2, result.Code, result.Stderr)
			assert.Contains(t, result.Stderr, says)
		}
		assert.Equal(t, before, snapshot(t, second))
	})

	t.Run("a restore holds all that there was, paused, and can be repeated", func(t *testing.T) {
		assert.Contains(t, second.Must(t, restore...).Stderr, "from its own journal")
		there := clusterOn(t, second, c.name)
		why := there.await(v1.ConditionStalled, string(v1.HoldRestored))
		assert.Len(t, why.Evidence, 3, "its machines are in the other simulator")
		assert.ElementsMatch(t, c.names(""), there.names(""))
		assertSameRecords(t, snapshot(t, first), snapshot(t, second))

		assert.Contains(t, second.Must(t, restore...).Stderr, "is here already")
		there.refused("is on hold", "delete", c.name, "--yes")
		there.refused("give --accept", "restore", "resume", c.name)
		require.ErrorContains(t, there.admin.Delete(t.Context(), &clusterv1.Machine{ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: c.names("a")[0]}}), "on hold")

		second.Must(t, "forget", c.name, "--yes")
		left := records.Sort(snapshot(t, second))
		assert.Empty(t, left.Clusters)
		assert.Len(t, left.Shared, len(harness.SimulatedVersions)+1, "only the images and the Site stay")
		var secrets corev1.SecretList
		require.NoError(t, there.admin.List(t.Context(), &secrets, client.InNamespace("default")))
		assert.Len(t, secrets.Items, 1, "none of the cluster's keys stays")
	})

	t.Run("a manager stands down before it changes a cluster that another has claimed", func(t *testing.T) {
		c := clusterOn(t, first, c.name)
		before, inside := c.names(""), first.Workload(t, c.name)
		c.refused("is this manager's", "forget", c.name, "--yes")
		require.NoError(t, custody.Seize(t.Context(), inside, "successor"))
		require.Error(t, c.admin.Delete(t.Context(), &clusterv1.Machine{ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: before[1]}}))
		require.Error(t, c.admin.Delete(t.Context(), c.stored()))

		c.patch(`{"spec": {"nodeGroups": [{"name": "a", "replicas": 3}]}}`)
		assert.Contains(t, c.await(v1.ConditionStalled, string(v1.HoldLost)).Cause, `"successor"`)
		assert.Equal(t, before, c.names(""))

		c.must("restore", "resume", c.name)
		c.awaitReady()
		assert.Len(t, c.names(""), 4)
		assert.Subset(t, c.names(""), before)
		holder, err := custody.Holder(t.Context(), inside)
		require.NoError(t, err)
		assert.NotContains(t, []string{"", "successor"}, holder)
	})

	t.Run("a schedule saves at once, and deletes only its own old backups", func(t *testing.T) {
		first.Must(t, "backup", "schedule", "nightly", "on-demand", "-r", key)
		made := harness.Decode[[]backup.Entry](t, first.Must(t, "backup", "list", "on-demand", "-o", "json"))
		require.Len(t, made, 2)
		old := "on-demand/slipway-20200101T000000.000Z-" + made[0].Manager
		for _, name := range []string{old + "-nightly.age", old + "-weekly.age", old + ".age"} {
			first.Write(t, name, "")
		}
		first.Must(t, "backup", "schedule", "nightly", "on-demand", "-r", key)
		assert.NoFileExists(t, filepath.Join(first.Dir, old+"-nightly.age"))
		assert.Len(t, harness.Decode[[]backup.Entry](t, first.Must(t, "backup", "list", "on-demand", "-o", "json")), 5)
		assert.Equal(t, "default/kept\n", first.Must(t, "restore", "on-demand", "-i", harness.BackupKey, "--dry-run").Stdout)

		failing := first.Run(t, "backup", "schedule", "nightly", "/proc/none", "-r", key)
		assert.Equal(t, 1, failing.Code)
		assert.Contains(t, first.Must(t, "backup", "list").Stdout, "storing /proc/none/")
		first.Must(t, "backup", "unschedule", "nightly")
	})
}

func snapshot(t *testing.T, p *harness.Plane) []*records.Object {
	t.Helper()
	api, err := records.Open(t.Context(), p.Config(t))
	require.NoError(t, err)
	set, err := api.Snapshot(t.Context())
	require.NoError(t, err)
	return set.Objects
}

func refsOf(objects []*records.Object) (refs []string) {
	for _, object := range objects {
		refs = append(refs, object.Ref().String())
	}
	return refs
}

// assertSameRecords compares each object's content, owners and writers.
func assertSameRecords(t *testing.T, saved, restored []*records.Object) {
	t.Helper()
	require.Equal(t, refsOf(saved), refsOf(restored))
	index := records.IndexOf(restored)
	for i, was := range saved {
		is := restored[i]
		if !was.Is(records.Cluster, records.Revision) {
			assert.Equal(t, was.Fields, is.Fields, was.Ref())
		}
		require.Len(t, is.OwnerReferences, len(was.OwnerReferences), was.Ref())
		for _, reference := range is.OwnerReferences {
			assert.Equal(t, index.Owner(is, reference).UID, reference.UID, was.Ref())
		}
		assert.Subset(t, appliersOf(is), appliersOf(was), was.Ref())
	}
}

func appliersOf(o metav1.Object) (managers []string) {
	for _, entry := range o.GetManagedFields() {
		if entry.Operation == metav1.ManagedFieldsOperationApply {
			managers = append(managers, entry.Manager)
		}
	}
	return managers
}
