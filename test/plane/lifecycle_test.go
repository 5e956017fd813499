//go:build linux

package plane

import (
	"bufio"
	"crypto/x509"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/discovery"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/slipway-k8s/slipway/internal/buildinfo"
	"github.com/slipway-k8s/slipway/internal/plane"
	"github.com/slipway-k8s/slipway/internal/plane/pki"
	"github.com/slipway-k8s/slipway/test/harness"
)

// keepsake stores a Secret, and returns a check that the same client still reads it.
func keepsake(t *testing.T, p *harness.Plane) (check func()) {
	t.Helper()
	admin := p.Client(t)
	secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: "kept"}, Data: map[string][]byte{"home": []byte(p.Home)}}
	require.NoError(t, admin.Create(t.Context(), secret))
	return func() {
		t.Helper()
		var read corev1.Secret
		harness.Eventually(t, func(c *assert.CollectT) {
			assert.NoError(c, admin.Get(t.Context(), client.ObjectKeyFromObject(secret), &read))
		})
		assert.Equal(t, secret.Data, read.Data)
	}
}

func TestStateSurvivesEveryKindOfStop(t *testing.T) {
	t.Parallel()
	p := harness.NewUnprivilegedPlane(t)
	assert.Equal(t, 1, p.Run(t, "status").Code)
	isKept := keepsake(t, p.Up(t))

	t.Run("down", func(t *testing.T) {
		pids := p.PIDs(t)
		p.Must(t, "down")
		for _, pid := range pids[1:] {
			assert.False(t, harness.Alive(pid))
		}
		assert.Contains(t, p.Must(t, "down").Stderr, "No plane is running")
		get := p.Run(t, "get")
		assert.Equal(t, 1, get.Code)
		assert.Contains(t, get.Stderr, "slipway up")
		p.Up(t)
		isKept()
	})

	t.Run("kill -9 of the supervisor leaves no orphan", func(t *testing.T) {
		p.Kill(t)
		assert.False(t, p.Status(t).Running)
		p.Up(t)
		isKept()
	})

	for i, name := range []string{plane.PartEtcd, plane.PartAPIServer, plane.PartControllers} {
		t.Run("kill -9 of "+name, func(t *testing.T) {
			before := p.Status(t).Parts[i]
			require.NoError(t, syscall.Kill(before.PID, syscall.SIGKILL))
			harness.Eventually(t, func(c *assert.CollectT) {
				status, err := p.Home.Status()
				require.NoError(c, err)
				require.True(c, status.Ready)
				assert.Equal(c, before.Restarts+1, status.Parts[i].Restarts)
			})
			assert.Contains(t, p.Must(t, "status").Stdout, name+" last ended with: signal: killed")
			isKept()
		})
	}

	t.Run("a part restarts from the running binary after an upgrade on disk", func(t *testing.T) {
		before := p.Status(t).Parts[2]
		require.NoError(t, os.Remove(p.Binary))
		require.NoError(t, os.WriteFile(p.Binary, []byte("#!/bin/sh\nexit 1\n"), 0o755))

		require.NoError(t, syscall.Kill(before.PID, syscall.SIGKILL))
		harness.Eventually(t, func(c *assert.CollectT) {
			status, err := p.Home.Status()
			require.NoError(c, err)
			assert.True(c, status.Ready && status.Parts[2].Restarts > before.Restarts)
		})
	})
}

func TestPlanesRunSideBySideButOnlyOneInAFolder(t *testing.T) {
	t.Parallel()
	first, second := harness.NewUnprivilegedPlane(t), harness.NewUnprivilegedPlane(t).Up(t)
	rival := first.Command("up", "--detach")
	require.NoError(t, rival.Start())
	first.Up(t)
	require.NoError(t, rival.Wait(), "both of two at once succeed, as they do one after the other")
	firstIsKept, secondIsKept := keepsake(t, first), keepsake(t, second)
	pids := first.PIDs(t)

	again := first.Run(t, "up")
	assert.Equal(t, 2, again.Code)
	assert.Contains(t, again.Stderr, "already running")
	assert.Contains(t, first.Must(t, "up", "--detach").Stderr, "already running")
	assert.Equal(t, 2, first.Run(t, "up", "--detach", "--listen", "127.0.0.2").Code)
	assert.Equal(t, pids, first.PIDs(t))

	copied := harness.NewPlane(t, harness.Binary(t))
	kubeconfig, err := os.ReadFile(first.Home.Kubeconfig())
	require.NoError(t, err)
	require.NoError(t, copied.Home.Create())
	require.NoError(t, os.WriteFile(copied.Home.Kubeconfig(), kubeconfig, 0o600))
	assert.Contains(t, copied.Run(t, "get").Stderr, "is not running", "a copy of the folder does not lead to the original")

	firstIsKept()
	first.Must(t, "down")
	secondIsKept()
}

func TestForegroundPlaneStopsOnInterrupt(t *testing.T) {
	t.Parallel()
	p := harness.NewUnprivilegedPlane(t)
	up := p.Command("up")
	stderr, err := up.StderrPipe()
	require.NoError(t, err)
	require.NoError(t, up.Start())
	line, err := bufio.NewReader(stderr).ReadString('\n')
	require.NoError(t, err)
	require.Contains(t, line, "The plane is ready")

	server, err := discovery.NewDiscoveryClientForConfigOrDie(p.Config(t)).ServerVersion()
	require.NoError(t, err)
	assert.Regexp(t, `^v1\.\d+\.\d+$`, server.GitVersion)
	assert.Equal(t, harness.Decode[buildinfo.Versions](t, p.Must(t, "version", "-o", "json")).Kubernetes, server.GitVersion)

	pids := p.PIDs(t)
	require.NoError(t, up.Process.Signal(os.Interrupt))
	require.NoError(t, up.Wait())
	for _, pid := range pids {
		assert.False(t, harness.Alive(pid))
	}
}

func TestListenOpensTheAPIServerAlone(t *testing.T) {
	t.Parallel()
	// Another loopback address stands for one on the network.
	p := harness.NewUnprivilegedPlane(t).Up(t, "--listen", "127.0.0.2", "--san", "manager.example.org")
	p.Must(t, "down")
	p.Up(t)

	var opened []string
	for _, address := range listeners(t, p.PIDs(t)) {
		if !strings.HasPrefix(address, "0100007F:") {
			opened = append(opened, address)
		}
	}
	config, err := p.Home.Config()
	require.NoError(t, err)
	assert.Equal(t, []string{fmt.Sprintf("0200007F:%04X", config.APIServer.Port())}, opened)

	versionAs := func(name string) error {
		remote := p.Config(t)
		remote.ServerName = name
		_, err := discovery.NewDiscoveryClientForConfigOrDie(remote).ServerVersion()
		return err
	}
	require.NoError(t, versionAs("manager.example.org"))
	require.ErrorContains(t, versionAs("other.example.org"), "certificate is valid for")

	p.Must(t, "down")
	assert.Equal(t, fmt.Sprintf("127.0.0.1:%d", config.APIServer.Port()), p.Up(t, "--listen", "127.0.0.1").Status(t).Listen)
	require.ErrorContains(t, versionAs("manager.example.org"), "certificate is valid for")
}

func TestCertificatesAreRenewedWhileRunning(t *testing.T) {
	t.Parallel()
	p := harness.NewUnprivilegedPlane(t).Up(t)
	isKept := keepsake(t, p)
	started := p.Status(t)

	// Put in a certificate that was issued eleven months ago.
	path := p.Home.PKI(plane.InternalClientCertificate)
	authority, err := pki.Load(p.Home.PKI("internal-ca.pem"))
	require.NoError(t, err)
	subject := pki.Subject{Name: "old", Usages: []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth}}
	_, err = pki.EnsureLeaf(path+".old", subject, authority, time.Now().AddDate(0, -11, 0))
	require.NoError(t, err)
	require.NoError(t, os.Chmod(path+".old", 0o644))
	require.NoError(t, os.Rename(path+".old", path))

	harness.Eventually(t, func(c *assert.CollectT) {
		status, err := p.Home.Status()
		require.NoError(c, err)
		require.True(c, status.Ready)
		assert.Equal(c, started.PID, status.PID)
		assert.NotEqual(c, started.Parts[1].PID, status.Parts[1].PID, "the API server must load the new certificate")
	})
	renewed, err := pki.Load(path)
	require.NoError(t, err)
	assert.True(t, renewed.Certificate.NotAfter.After(time.Now().AddDate(0, 11, 0)))
	isKept()
}

func TestUpRefusesWhatWouldLoseState(t *testing.T) {
	t.Parallel()
	p := harness.NewUnprivilegedPlane(t).Up(t)
	isKept := keepsake(t, p)
	p.Must(t, "down")
	config, err := p.Home.Config()
	require.NoError(t, err)
	refuses := func(t *testing.T, message string, args ...string) {
		t.Helper()
		result := p.Run(t, append([]string{"up", "--detach"}, args...)...)
		assert.Equal(t, 2, result.Code)
		assert.Contains(t, result.Stderr, message)
	}

	t.Run("a port that is taken", func(t *testing.T) {
		taken, err := new(net.ListenConfig).Listen(t.Context(), "tcp", config.Etcd().String())
		require.NoError(t, err)
		defer taken.Close()
		refuses(t, config.Etcd().String(), "--listen", "127.0.0.3")
	})
	t.Run("a bad address or name", func(t *testing.T) {
		refuses(t, "put names in --san", "--listen", "manager.example.org")
		refuses(t, "without a scheme or port", "--san", "https://manager.example.org")
	})
	t.Run("a lost encryption key or database", func(t *testing.T) {
		for _, path := range []string{p.Home.PKI(plane.EncryptionConfig), p.Home.EtcdData()} {
			require.NoError(t, os.Rename(path, path+".away"))
			refuses(t, "restore it")
			require.NoError(t, os.Rename(path+".away", path))
		}
	})
	t.Run("a folder from a newer Slipway", func(t *testing.T) {
		path := filepath.Join(string(p.Home), "plane.json")
		original, err := os.ReadFile(path)
		require.NoError(t, err)
		require.NoError(t, os.WriteFile(path, []byte(`{"format": 99}`), 0o600))
		refuses(t, "newer Slipway")
		require.NoError(t, os.WriteFile(path, original, 0o600))
	})

	// No refusal stored anything, so the plane is still where it was.
	assert.Equal(t, config.APIServer.String(), p.Up(t).Status(t).Listen)
	isKept()
}
