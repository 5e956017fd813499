//go:build e2e && linux

package host

import (
	"context"
	"crypto/rand"
	"io/fs"
	"net/netip"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/vishvananda/netlink"
	"golang.org/x/sys/unix"

	"github.com/slipway-k8s/slipway/internal/localinfra/container"
	"github.com/slipway-k8s/slipway/internal/localinfra/network"
	"github.com/slipway-k8s/slipway/internal/localinfra/nodeimage"
)

const (
	imageSite = "/var/lib/slipway-local"
	patience  = 90 * time.Second
	tick      = 20 * time.Millisecond

	// quickBootstrap stands in for kubeadm, which the end-to-end suite runs.
	quickBootstrap = `#cloud-config
runcmd:
  - echo bootstrapped >> /root/runs
  - echo success > /run/cluster-api/bootstrap-success.complete
`
)

var testPods = netip.MustParsePrefix("10.244.0.0/16")

// fixture is a cluster in a site directory of its own. At the end of the test
// it is deleted and the host is searched for remains.
type fixture struct {
	Cluster
	Image string
	// Unlimited leaves out the machines' limits.
	Unlimited bool
}

func newFixture(t *testing.T) *fixture {
	t.Helper()
	images, err := nodeimage.Open(imageSite).List()
	if os.Geteuid() != 0 || err != nil || len(images) == 0 {
		stop := t.Skip
		if os.Getenv("CI") == "true" {
			stop = t.Fatal
		}
		stop("needs root and a node image in " + imageSite + ": build one with `slipway image build`, then run the tests as root")
	}
	// Beside the images, for hard links; and with a name that overlayfs needs escaped.
	site, err := os.MkdirTemp(imageSite, "test, a:")
	require.NoError(t, err)
	require.NoError(t, os.Symlink(filepath.Join(imageSite, "images"), filepath.Join(site, "images")))

	f := &fixture{Image: images[len(images)-1].Ref, Cluster: Cluster{
		Location: Location{Directory: site, ID: strings.ToLower(rand.Text()[:10])},
		Owner:    Owner{Name: "default/test", UID: rand.Text()},
		CIDR:     netip.MustParsePrefix("10.217.0.0/16"),
	}}
	t.Cleanup(func() {
		require.NoError(t, Host{}.DeleteCluster(context.Background(), f.Cluster))
		assert.Empty(t, f.remains(t))
		require.NoError(t, os.RemoveAll(site))
	})
	return f
}

// up ensures the cluster, and notes its endpoint as the reconciler would.
func (f *fixture) up(t *testing.T) *fixture {
	t.Helper()
	endpoint, err := Host{}.EnsureCluster(t.Context(), f.Cluster)
	require.NoError(t, err)
	f.Endpoint = endpoint.Addr()
	return f
}

func (f *fixture) hub() network.Hub {
	return network.Hub{ID: f.ID, Subnet: network.SubnetOf(f.Endpoint)}
}

// machine describes a machine, which is a control plane if its name starts with "cp".
func (f *fixture) machine(name string) Machine {
	m := Machine{
		MachineRef:    MachineRef{Cluster: f.Location, Name: name, Owner: Owner{Name: "default/" + name, UID: "uid-" + name}},
		ClusterOwner:  f.Owner,
		ControlPlane:  strings.HasPrefix(name, "cp"),
		Image:         f.Image,
		Pods:          testPods,
		BootstrapData: userData(quickBootstrap),
	}
	if !f.Unlimited {
		m.CPU, m.Memory = 2, 1<<30
	}
	return m
}

func userData(text string) func(context.Context) ([]byte, error) {
	return func(context.Context) ([]byte, error) { return []byte(text), nil }
}

func ensure(t *testing.T, m Machine) MachineStatus {
	t.Helper()
	status, err := Host{}.EnsureMachine(t.Context(), m)
	require.NoError(t, err)
	return status
}

// settle ensures a machine until its bootstrap is over.
func settle(t *testing.T, m Machine) MachineStatus {
	t.Helper()
	var status MachineStatus
	var err error
	require.Eventually(t, func() bool {
		status, err = Host{}.EnsureMachine(t.Context(), m)
		return err != nil || status.Phase != Bootstrapping
	}, patience, 5*tick)
	require.NoError(t, err)
	return status
}

func (f *fixture) boot(t *testing.T, name string) MachineStatus {
	t.Helper()
	status := settle(t, f.machine(name))
	require.Equal(t, Running, status.Phase, "%+v", status)
	return status
}

// process returns the first process of a running machine, or of the balancer.
func (f *fixture) process(t *testing.T, name string) container.Process {
	t.Helper()
	process, state, err := f.container(name).Inspect()
	require.NoError(t, err)
	require.Equal(t, container.Running, state)
	return process
}

func (f *fixture) container(name string) container.Container {
	c := f.machineContainer(name)
	if name == balancerID {
		c.Bundle = f.balancerDir()
	}
	return c
}

func (f *fixture) kill(t *testing.T, name string) {
	t.Helper()
	require.NoError(t, unix.Kill(f.process(t, name).PID, unix.SIGKILL))
	require.Eventually(t, func() bool {
		_, state, _ := f.container(name).Inspect()
		return state == container.Exited
	}, patience, tick)
}

// shell runs a script in a machine, the way the manual says to.
func (f *fixture) shell(t *testing.T, name, script string) (string, error) {
	output, err := exec.CommandContext(t.Context(), "runc", "--root", f.containers().Root(), "exec", name, "sh", "-ec", script).CombinedOutput()
	return strings.TrimSpace(string(output)), err
}

func (f *fixture) mustShell(t *testing.T, name, script string) string {
	t.Helper()
	output, err := f.shell(t, name, script)
	require.NoError(t, err, output)
	return output
}

// remains lists whatever on the host bears the cluster's ID. Processes and
// their mounts and namespaces cannot remain without a cgroup.
func (f *fixture) remains(t *testing.T) []string {
	t.Helper()
	found := f.cgroups()
	note := func(what string) {
		if strings.Contains(what, f.ID) {
			found = append(found, what)
		}
	}
	for _, pattern := range []string{"/run/*", filepath.Join(f.Directory, "clusters", "*"), network.HostLedger().Dir + "/*"} {
		paths, err := filepath.Glob(pattern)
		require.NoError(t, err)
		for _, path := range paths {
			target, _ := os.Readlink(path)
			note(path + " " + target)
		}
	}
	links, err := netlink.LinkList()
	require.NoError(t, err)
	for _, link := range links {
		note("link " + link.Attrs().Name)
	}
	mounts, err := os.ReadFile("/proc/self/mountinfo")
	require.NoError(t, err)
	for line := range strings.Lines(string(mounts) + run(t, "nft", "list", "ruleset")) {
		note(line)
	}
	return found
}

func (f *fixture) cgroups() []string {
	var found []string
	_ = filepath.WalkDir("/sys/fs/cgroup", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && strings.Contains(entry.Name(), f.ID) {
			found = append(found, path)
			return fs.SkipDir
		}
		return nil
	})
	return found
}

func run(t *testing.T, program string, args ...string) string {
	t.Helper()
	output, err := exec.CommandContext(context.WithoutCancel(t.Context()), program, args...).CombinedOutput()
	require.NoError(t, err, "%s", output)
	return string(output)
}

// replaceFile shows other content at path until the test ends.
func replaceFile(t *testing.T, path, content string) {
	t.Helper()
	standIn := filepath.Join(t.TempDir(), "stand-in")
	require.NoError(t, os.WriteFile(standIn, []byte(content), 0o644))
	require.NoError(t, unix.Mount(standIn, path, "", unix.MS_BIND, ""))
	t.Cleanup(func() { require.NoError(t, unix.Unmount(path, unix.MNT_DETACH)) })
}
