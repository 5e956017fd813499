//go:build bench

package bench

import (
	"crypto/tls"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	certutil "k8s.io/client-go/util/cert"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/slipway-k8s/slipway/internal/plane"
	"github.com/slipway-k8s/slipway/test/harness"
)

// managers are the folders of Cluster API's three programs in its module.
var managers = []string{"core", "bootstrap/kubeadm", "controlplane/kubeadm"}

func webhookPort(manager int) int { return 9443 + manager }
func healthPort(manager int) int  { return 9440 + manager }

// programs are upstream's own main packages, at the versions that Slipway compiles in.
type programs struct{ dir, clusterAPIModule string }

func (p programs) path(name string) string {
	return filepath.Join(p.dir, strings.ReplaceAll(name, "/", "-"))
}

func buildUpstream(b *testing.B) programs {
	goTool := func(args ...string) string {
		cmd := exec.CommandContext(b.Context(), "go", args...)
		cmd.Dir = harness.Root()
		return strings.TrimSpace(harness.MustExec(b, cmd).Stdout)
	}
	p := programs{dir: b.TempDir(), clusterAPIModule: goTool("list", "-m", "-f", "{{.Dir}}", "sigs.k8s.io/cluster-api")}
	version := goTool("list", "-m", "-f", "{{.Version}}", "k8s.io/kubernetes")
	goTool("build", "-o", p.path("etcd"), "go.etcd.io/etcd/server/v3")
	goTool("build", "-o", p.path("kube-apiserver"), "-ldflags=-X k8s.io/component-base/version.gitVersion="+version, "k8s.io/kubernetes/cmd/kube-apiserver")
	for _, manager := range managers {
		goTool("build", "-o", p.path(manager), "sigs.k8s.io/cluster-api/"+manager)
	}
	return p
}

// upstream is etcd, kube-apiserver and Cluster API's three managers as five
// processes with default settings. It borrows the ports and certificates of a
// stopped Slipway plane, and so gets the same security without the time to make them.
type upstream struct {
	programs
	borrowed  *harness.Plane
	config    plane.Config
	dir       string
	manifests manifests
	installed bool
	running   []*exec.Cmd
}

func newUpstream(b *testing.B, p programs, borrowed *harness.Plane) *upstream {
	config, err := borrowed.Home.Config()
	require.NoError(b, err)
	return &upstream{programs: p, borrowed: borrowed, config: config, dir: b.TempDir(), manifests: readManifests(b, p.clusterAPIModule, borrowed.Home)}
}

func (u *upstream) start(b *testing.B) {
	pki, etcd, peer := u.borrowed.Home.PKI, plane.URL(u.config.Etcd()), plane.URL(u.config.EtcdPeer())
	u.run(b, "etcd", "--data-dir", filepath.Join(u.dir, "etcd"),
		"--listen-client-urls", etcd, "--advertise-client-urls", etcd,
		"--listen-peer-urls", peer, "--initial-advertise-peer-urls", peer, "--initial-cluster", "default="+peer,
		"--client-cert-auth", "--trusted-ca-file", pki(plane.InternalAuthority),
		"--cert-file", pki(plane.EtcdCertificate), "--key-file", pki(plane.EtcdCertificate),
		"--peer-cert-file", pki(plane.EtcdCertificate), "--peer-key-file", pki(plane.EtcdCertificate))
	// The API server may start while etcd still elects itself, as it does in Slipway.
	u.await(b, "", "", "tcp://"+u.config.Etcd().String())

	u.run(b, "kube-apiserver", "--bind-address=127.0.0.1", "--secure-port", strconv.Itoa(int(u.config.APIServer.Port())),
		"--advertise-address=127.0.0.1", "--endpoint-reconciler-type=none", "--service-cluster-ip-range=10.0.0.0/24",
		"--tls-cert-file", pki(plane.APIServerCertificate), "--tls-private-key-file", pki(plane.APIServerCertificate),
		"--anonymous-auth=false", "--authorization-mode=RBAC", "--client-ca-file", pki(plane.APIAuthority),
		"--service-account-issuer=https://kubernetes.default.svc",
		"--service-account-key-file", pki(plane.ServiceAccountKey), "--service-account-signing-key-file", pki(plane.ServiceAccountKey),
		"--etcd-servers", etcd, "--etcd-cafile", pki(plane.InternalAuthority),
		"--etcd-certfile", pki(plane.InternalClientCertificate), "--etcd-keyfile", pki(plane.InternalClientCertificate),
		"--encryption-provider-config", pki(plane.EncryptionConfig))
	u.await(b, plane.APIAuthority, plane.ControllersCertificate, u.config.Server()+"/readyz")

	if !u.installed {
		u.manifests.install(b, u.client(b))
		u.installed = true
	}
	for i, manager := range managers {
		u.run(b, manager, "--kubeconfig", u.borrowed.Home.Kubeconfig(), "--diagnostics-address=0",
			"--health-addr", fmt.Sprintf("127.0.0.1:%d", healthPort(i)), "--webhook-port", strconv.Itoa(webhookPort(i)),
			"--webhook-cert-dir", pki(""), "--webhook-cert-name", plane.WebhookCertificate, "--webhook-key-name", plane.WebhookCertificate)
	}
	for i := range managers {
		u.await(b, "", "", fmt.Sprintf("http://127.0.0.1:%d/readyz", healthPort(i)))
	}
}

func (u *upstream) run(b *testing.B, name string, args ...string) {
	log, err := os.Create(filepath.Join(u.dir, filepath.Base(u.path(name))+".log"))
	require.NoError(b, err)
	defer log.Close()
	cmd := exec.CommandContext(b.Context(), u.path(name), args...)
	cmd.Stdout, cmd.Stderr = log, log
	require.NoError(b, cmd.Start())
	u.running = append(u.running, cmd)
}

// await polls as often as Slipway's supervisor does, over one kept connection.
func (u *upstream) await(b *testing.B, authority, certificate, url string) {
	transport := &http.Transport{}
	defer transport.CloseIdleConnections()
	if authority != "" {
		roots, err := certutil.NewPool(u.borrowed.Home.PKI(authority))
		require.NoError(b, err)
		pair, err := tls.LoadX509KeyPair(u.borrowed.Home.PKI(certificate), u.borrowed.Home.PKI(certificate))
		require.NoError(b, err)
		transport.TLSClientConfig = &tls.Config{RootCAs: roots, Certificates: []tls.Certificate{pair}}
	}
	request, err := http.NewRequestWithContext(b.Context(), http.MethodGet, url, http.NoBody)
	require.NoError(b, err)
	require.Eventually(b, func() bool {
		if request.URL.Scheme == "tcp" {
			connection, err := new(net.Dialer).DialContext(b.Context(), "tcp", request.URL.Host)
			return err == nil && connection.Close() == nil
		}
		response, err := transport.RoundTrip(request)
		if err != nil {
			return false
		}
		_, _ = io.Copy(io.Discard, response.Body)
		return response.Body.Close() == nil && response.StatusCode == http.StatusOK
	}, time.Minute, 20*time.Millisecond, url)
}

func (u *upstream) stop(b *testing.B) {
	for _, cmd := range slices.Backward(u.running) {
		require.NoError(b, cmd.Process.Signal(syscall.SIGTERM))
		_ = cmd.Wait()
	}
	u.running = nil
}

func (u *upstream) pids(*testing.B) (pids []int) {
	for _, cmd := range u.running {
		pids = append(pids, cmd.Process.Pid)
	}
	return pids
}

func (u *upstream) client(b *testing.B) client.Client { return u.borrowed.Client(b) }
