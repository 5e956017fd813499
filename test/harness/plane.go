package harness

import (
	"cmp"
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/go-logr/logr"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	bootstrapv1 "sigs.k8s.io/cluster-api/api/bootstrap/kubeadm/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	localv1 "github.com/slipway-k8s/slipway/api/local/v1alpha1"
	"github.com/slipway-k8s/slipway/internal/controller"
	"github.com/slipway-k8s/slipway/internal/plane"
)

const nobody = 65534

// Plane is a $SLIPWAY_HOME, a working directory, and the binary to run there.
type Plane struct {
	Binary string
	Dir    string
	Home   plane.Home

	user *syscall.Credential
	env  []string
	// elsewhere is the kubeconfig of a manager that stands in the plane's place.
	elsewhere string
}

// NewPlane returns a plane that is not yet up, and is stopped when the test ends.
func NewPlane(t testing.TB, binary string) *Plane {
	t.Helper()
	// Not t.TempDir, which another user cannot enter.
	dir, err := os.MkdirTemp("", "slipway-test-")
	require.NoError(t, err)
	p := &Plane{Binary: binary, Dir: dir, Home: plane.Home(filepath.Join(dir, "home"))}
	t.Cleanup(func() {
		_, err := p.Home.Stop(context.Background())
		assert.NoError(t, err)
		// A benchmark fails by missing a target, which no log explains.
		if _, isTest := t.(*testing.T); isTest && t.Failed() {
			p.showLogs(t)
		}
		assert.NoError(t, os.RemoveAll(dir))
	})
	return p
}

// NewUnprivilegedPlane is NewPlane without root, even where the tests have it.
// It has its own copy of the binary, since that user may not reach the checkout.
func NewUnprivilegedPlane(t testing.TB) *Plane {
	t.Helper()
	p := NewPlane(t, Binary(t))
	if os.Geteuid() == 0 {
		p.user = &syscall.Credential{Uid: nobody, Gid: nobody}
		require.NoError(t, os.Chown(p.Dir, nobody, nobody))
	}
	p.OwnBinary(t)
	return p
}

// OwnBinary gives the plane its own copy of the binary.
func (p *Plane) OwnBinary(t testing.TB) {
	t.Helper()
	own := filepath.Join(p.Dir, "slipway")
	// Another process writes it, so that no fork of this one holds it open for writing.
	MustExec(t, exec.CommandContext(t.Context(), "install", "-m", "755", p.Binary, own))
	p.Binary = own
}

// Command prepares a slipway command. It is not tied to the test's context,
// which has ended by the time that clean-ups run.
func (p *Plane) Command(args ...string) *exec.Cmd {
	if p.elsewhere != "" {
		args = append([]string{"--kubeconfig", p.elsewhere}, args...)
	}
	cmd := exec.CommandContext(context.Background(), p.Binary, args...)
	cmd.Dir = p.Dir
	// A chart or release that a test forgot to stand in for meets a closed port, unless the test has a proxy of its own.
	cmd.Env = slices.Concat([]string{"HTTPS_PROXY=http://127.0.0.1:1"}, os.Environ(), p.env, []string{plane.HomeVariable + "=" + string(p.Home), "KUBECONFIG="})
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: p.user}
	return cmd
}

// Run runs slipway, whatever its exit code.
func (p *Plane) Run(t testing.TB, args ...string) Result {
	t.Helper()
	return Exec(t, p.Command(args...))
}

// Must runs a slipway command that has to succeed.
func (p *Plane) Must(t testing.TB, args ...string) Result {
	t.Helper()
	return MustExec(t, p.Command(args...))
}

// Up starts the plane and returns it.
func (p *Plane) Up(t testing.TB, args ...string) *Plane {
	t.Helper()
	p.Must(t, append([]string{"up", "--detach"}, args...)...)
	return p
}

// Write puts a file in the working directory and returns its name.
func (p *Plane) Write(t testing.TB, name, content string) string {
	t.Helper()
	require.NoError(t, os.WriteFile(filepath.Join(p.Dir, name), []byte(content), 0o644))
	return name
}

// Status is what "slipway status" says.
func (p *Plane) Status(t testing.TB) plane.Status {
	t.Helper()
	return Decode[plane.Status](t, p.Run(t, "status", "-o", "json"))
}

// PIDs lists the supervisor and its parts.
func (p *Plane) PIDs(t testing.TB) []int {
	t.Helper()
	status := p.Status(t)
	require.True(t, status.Ready)
	pids := []int{status.PID}
	for _, part := range status.Parts {
		pids = append(pids, part.PID)
	}
	return pids
}

// Kill sends SIGKILL to the supervisor alone, and waits until its parts have gone too.
func (p *Plane) Kill(t testing.TB) {
	t.Helper()
	pids := p.PIDs(t)
	require.NoError(t, syscall.Kill(pids[0], syscall.SIGKILL))
	Eventually(t, func(c *assert.CollectT) {
		for _, pid := range pids {
			assert.False(c, Alive(pid), "process %d", pid)
		}
	})
}

// Config returns the administrator's connection.
func (p *Plane) Config(t testing.TB) *rest.Config {
	t.Helper()
	config, err := clientcmd.BuildConfigFromFlags("", cmp.Or(p.elsewhere, p.Home.Kubeconfig()))
	require.NoError(t, err)
	config.QPS = -1
	return config
}

// Client returns the administrator's client.
func (p *Plane) Client(t testing.TB) client.Client {
	t.Helper()
	return NewClient(t, p.Config(t))
}

// NewClient returns a client that knows Kubernetes', Cluster API's and Slipway's kinds.
func NewClient(t testing.TB, config *rest.Config) client.Client {
	t.Helper()
	log.SetLogger(logr.Discard())
	scheme := runtime.NewScheme()
	require.NoError(t, errors.Join(
		clientgoscheme.AddToScheme(scheme), apiextensionsv1.AddToScheme(scheme), bootstrapv1.AddToScheme(scheme),
		controller.AddToScheme(scheme), localv1.AddToScheme(scheme),
	))
	c, err := client.New(config, client.Options{Scheme: scheme})
	require.NoError(t, err)
	return c
}

func (p *Plane) showLogs(t testing.TB) {
	logs, _ := filepath.Glob(p.Home.Log("*"))
	for _, log := range logs {
		data, _ := os.ReadFile(log)
		lines := strings.Split(string(data), "\n")
		t.Logf("end of %s:\n%s", filepath.Base(log), strings.Join(lines[max(0, len(lines)-15):], "\n"))
	}
}
