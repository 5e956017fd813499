//go:build e2e && linux

package host

import (
	"crypto/rand"
	"fmt"
	"io/fs"
	"net/netip"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/slipway-k8s/slipway/internal/localinfra/nodeimage"
)

func TestMachineLife(t *testing.T) {
	f := newFixture(t).up(t)
	began := time.Now()
	status := f.boot(t, "cp")
	t.Logf("booted after %s, bootstrapped %s later", status.BootedAt.Sub(began), status.BootstrappedAt.Sub(status.BootedAt))
	require.WithinRange(t, status.BootedAt, began, status.BootstrappedAt)
	require.Equal(t, "running", f.mustShell(t, "cp", "systemctl is-system-running --wait || systemctl --failed"))
	require.Equal(t, "cp", f.mustShell(t, "cp", "hostname"))

	t.Run("it is tied to nothing of ours", func(t *testing.T) {
		for _, name := range []string{"cp", balancerID} {
			session, err := unix.Getsid(f.process(t, name).PID)
			require.NoError(t, err)
			require.Equal(t, f.process(t, name).PID, session)
		}
	})
	t.Run("its disk is for root alone", func(t *testing.T) {
		info, err := os.Stat(f.dir())
		require.NoError(t, err)
		require.Equal(t, fs.FileMode(0o700), info.Mode().Perm())
	})
	t.Run("once settled, nothing is written", func(t *testing.T) {
		before := recordTimes(t, f)
		f.up(t)
		require.Equal(t, status, ensure(t, f.machine("cp")))
		require.Equal(t, before, recordTimes(t, f))
	})
	t.Run("other owners cannot touch it", func(t *testing.T) {
		impostor := f.machine("cp")
		impostor.Owner.UID = "another"
		_, err := Host{}.EnsureMachine(t.Context(), impostor)
		require.ErrorIs(t, err, ErrNotOwner)
		require.ErrorIs(t, Host{}.DeleteMachine(t.Context(), impostor.MachineRef), ErrNotOwner)

		namesake := f.Cluster
		namesake.Owner.UID, namesake.Endpoint = "another", netip.Addr{}
		require.ErrorIs(t, Host{}.DeleteCluster(t.Context(), namesake), ErrNotOwner)
		namesake.Directory = t.TempDir()
		_, err = Host{}.EnsureCluster(t.Context(), namesake)
		require.ErrorContains(t, err, "has the same ID")
		require.NoError(t, Host{}.DeleteCluster(t.Context(), namesake))
		require.Equal(t, status, ensure(t, f.machine("cp")))
	})
	t.Run("an owner restored from a backup can", func(t *testing.T) {
		f.Owner.UID = "restored"
		restored := f.up(t).machine("cp")
		restored.Owner.UID, restored.Provisioned = "restored", true
		require.Equal(t, status, ensure(t, restored))
	})
	t.Run("a hub that was removed is rebuilt around it", func(t *testing.T) {
		require.NoError(t, f.hub().Remove(t.Context()))
		serveAPI(t, f, "cp").ready.Store(true)
		require.Equal(t, status, ensure(t, f.up(t).machine("cp")))
		awaitAnswers(t, f, "cp")
	})
	t.Run("once dead, it stays dead", func(t *testing.T) {
		f.kill(t, "cp")
		require.Equal(t, Stopped, ensure(t, f.machine("cp")).Phase)
		require.Equal(t, Stopped, ensure(t, f.up(t).machine("cp")).Phase)
	})
	t.Run("once gone, it is not made again", func(t *testing.T) {
		gone := f.machine("cp")
		gone.Provisioned = true
		for range 2 {
			require.NoError(t, Host{}.DeleteMachine(t.Context(), gone.MachineRef))
		}
		require.Equal(t, Missing, ensure(t, gone).Phase)
		require.NoDirExists(t, f.machineDir("cp"))
	})
}

func recordTimes(t *testing.T, f *fixture) map[string]time.Time {
	times := map[string]time.Time{}
	for _, pattern := range []string{"*", "balancer/*", "machines/*/*.json"} {
		paths, err := filepath.Glob(filepath.Join(f.dir(), pattern))
		require.NoError(t, err)
		for _, path := range paths {
			if info, err := os.Stat(path); err == nil && filepath.Ext(path) != ".log" {
				times[path] = info.ModTime()
			}
		}
	}
	return times
}

func TestFailedBootstrapIsExplained(t *testing.T) {
	f := newFixture(t).up(t)
	m := f.machine("worker")
	m.BootstrapData = userData(fmt.Sprintf(`#cloud-config
runcmd:
  - kubeadm join %s:6443 --token abcdef.0123456789abcdef --discovery-token-unsafe-skip-ca-verification --node-name not_a_name
`, f.Endpoint))
	status := settle(t, m)
	require.Equal(t, BootstrapFailed, status.Phase)
	require.Contains(t, status.Failure, "not_a_name")
	require.FileExists(t, status.Log)
}

func TestMissingImageMakesNothing(t *testing.T) {
	f := newFixture(t).up(t)
	f.Image = "no-such-image"
	_, err := Host{}.EnsureMachine(t.Context(), f.machine("worker"))
	require.ErrorIs(t, err, nodeimage.ErrNotFound)
	require.Empty(t, f.cgroups())
}

func TestDeletionSurvivesALostDirectory(t *testing.T) {
	f := newFixture(t).up(t)
	ensure(t, f.machine("cp"))
	require.NoError(t, os.Rename(f.dir(), filepath.Join(f.Directory, "lost")))
	require.NotEmpty(t, f.remains(t))
}

func TestReboot(t *testing.T) {
	f := newFixture(t).up(t)
	// The worker succeeds unobserved, as when the plane is down.
	ensure(t, f.machine("worker"))
	before, endpoint := f.boot(t, "cp"), f.Endpoint
	f.mustShell(t, "worker", "cloud-init status --wait || true")
	ensure(t, f.machine("unfinished"))

	for _, name := range []string{"unfinished", "worker", "cp", balancerID} {
		f.kill(t, name)
	}
	require.NoError(t, f.hub().Remove(t.Context()))
	require.NoError(t, os.RemoveAll(f.containers().Root()))
	replaceFile(t, "/proc/sys/kernel/random/boot_id", rand.Text())

	_, err := Host{}.EnsureMachine(t.Context(), f.machine("cp"))
	require.ErrorIs(t, err, ErrNetworkDown)
	require.NotEqual(t, endpoint, newFixture(t).up(t).Endpoint, "the subnet of a cluster that is still down was given away")

	require.Equal(t, endpoint, f.up(t).Endpoint)
	require.Equal(t, before, ensure(t, f.machine("cp")))
	require.Equal(t, Running, ensure(t, f.machine("worker")).Phase)
	f.boot(t, "unfinished")
	serveAPI(t, f, "cp").ready.Store(true)
	awaitAnswers(t, f, "cp")
	for _, name := range []string{"cp", "worker", "unfinished"} {
		require.Equal(t, "bootstrapped", f.mustShell(t, name, "systemctl is-system-running --wait -q; cat /root/runs"), name)
	}
}

// On a v1 host, the v2 tree has none of the controllers that the kubelet and
// the limits need, but all the rest of a machine's life can be tried on it.
func TestCgroupV2(t *testing.T) {
	f := newFixture(t)
	if _, err := os.Stat("/sys/fs/cgroup/cgroup.controllers"); err == nil {
		t.Skip("every test runs on cgroup v2 on this host")
	}
	require.NoError(t, unix.Mount("cgroup2", "/sys/fs/cgroup", "cgroup2", 0, ""))
	t.Cleanup(func() { require.NoError(t, unix.Unmount("/sys/fs/cgroup", unix.MNT_DETACH)) })

	f.Unlimited = true
	f.up(t).boot(t, "cp")
	require.Equal(t, "cgroup2fs", f.mustShell(t, "cp", "stat -f -c %T /sys/fs/cgroup"))
	require.Contains(t, f.mustShell(t, "cp", "cat /proc/1/cgroup"), "0::/init.scope")
	require.NoError(t, Host{}.DeleteCluster(t.Context(), f.Cluster))
	require.Empty(t, f.remains(t))
}
