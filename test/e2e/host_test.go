//go:build e2e

package e2e

import (
	"io/fs"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/test/harness"
)

const siteDirectory = "/var/lib/slipway-local"

func inDefault(name string) client.ObjectKey {
	return client.ObjectKey{Namespace: "default", Name: name}
}

func clusterID(t *testing.T, p *harness.Plane, name string) string {
	t.Helper()
	var revision v1.ClusterRevision
	require.NoError(t, p.Client(t).Get(t.Context(), inDefault(name), &revision))
	return revision.Spec.ID
}

// footprint is what bears a cluster's ID on the host. It is read from the
// kernel and the disk, not from the provider's records.
type footprint struct {
	Processes, Mounts, Links, Cgroups, Files []string
}

func footprintOf(t *testing.T, id string) (f footprint) {
	t.Helper()
	for _, process := range glob(t, "/proc/[0-9]*") {
		// A process may end while it is looked at.
		cgroups, _ := os.ReadFile(filepath.Join(process, "cgroup"))
		command, _ := os.ReadFile(filepath.Join(process, "cmdline"))
		if len(command) > 0 && strings.Contains(string(cgroups)+string(command), id) {
			f.Processes = append(f.Processes, process)
		}
	}
	mounts, err := os.ReadFile("/proc/self/mountinfo")
	require.NoError(t, err)
	for mount := range strings.Lines(string(mounts)) {
		if strings.Contains(mount, id) {
			f.Mounts = append(f.Mounts, mount)
		}
	}
	links, err := net.Interfaces()
	require.NoError(t, err)
	for _, link := range links {
		if strings.Contains(link.Name, id) {
			f.Links = append(f.Links, link.Name)
		}
	}
	_ = filepath.WalkDir("/sys/fs/cgroup", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && strings.Contains(entry.Name(), id) {
			f.Cgroups = append(f.Cgroups, path)
			return fs.SkipDir
		}
		return nil
	})
	f.Files = append(glob(t, "/run/*"+id+"*"), glob(t, filepath.Join(siteDirectory, "clusters", id))...)
	return f
}

// namespacesOf lists the namespaces that the processes are in, other than this test's own.
func namespacesOf(t *testing.T, processes []string) map[string]bool {
	t.Helper()
	namespaces := map[string]bool{}
	for _, process := range processes {
		for _, kind := range []string{"net", "mnt", "pid"} {
			own, _ := os.Readlink("/proc/self/ns/" + kind)
			if theirs, err := os.Readlink(process + "/ns/" + kind); err == nil && theirs != own {
				namespaces[theirs] = true
			}
		}
	}
	return namespaces
}

// containers lists the machines that runc knows of, without the load balancer.
func containers(t *testing.T, id string) []string {
	t.Helper()
	var names []string
	for _, state := range glob(t, "/run/slipway-"+id+"/*/state.json") {
		if name := filepath.Base(filepath.Dir(state)); !strings.HasSuffix(name, "balancer") {
			names = append(names, name)
		}
	}
	return names
}

func killMachine(t *testing.T, id, name string) {
	t.Helper()
	harness.MustExec(t, exec.CommandContext(t.Context(), "runc", "--root", "/run/slipway-"+id, "kill", name, "KILL"))
}

func inMachine(t *testing.T, id, name string, command ...string) string {
	t.Helper()
	args := append([]string{"--root", "/run/slipway-" + id, "exec", name}, command...)
	return harness.MustExec(t, exec.CommandContext(t.Context(), "runc", args...)).Stdout
}

func glob(t *testing.T, pattern string) []string {
	t.Helper()
	paths, err := filepath.Glob(pattern)
	require.NoError(t, err)
	return paths
}
