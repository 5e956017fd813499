//go:build linux

package plane

import (
	"bytes"
	"crypto/tls"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	certutil "k8s.io/client-go/util/cert"

	"github.com/slipway-k8s/slipway/internal/plane"
	"github.com/slipway-k8s/slipway/test/harness"
)

func TestSecurity(t *testing.T) {
	t.Parallel()
	p := harness.NewUnprivilegedPlane(t).Up(t)
	admin := p.Client(t)
	config, err := p.Home.Config()
	require.NoError(t, err)

	t.Run("no anonymous access", func(t *testing.T) {
		for _, path := range []string{"/api", "/version", "/healthz"} {
			code, err := get(t, p, plane.APIAuthority, "", config.Server()+path)
			require.NoError(t, err)
			assert.Equal(t, http.StatusUnauthorized, code, path)
		}
	})

	t.Run("an identity without a role is denied", func(t *testing.T) {
		account := &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: "tenant"}}
		token := &authenticationv1.TokenRequest{}
		require.NoError(t, admin.Create(t.Context(), account))
		require.NoError(t, admin.SubResource("token").Create(t.Context(), account, token))

		tenant := rest.AnonymousClientConfig(p.Config(t))
		tenant.BearerToken = token.Status.Token
		_, err := kubernetes.NewForConfigOrDie(tenant).CoreV1().Secrets("default").List(t.Context(), metav1.ListOptions{})
		assert.True(t, apierrors.IsForbidden(err), "got %v", err)
	})

	t.Run("etcd and the webhooks answer only the API server", func(t *testing.T) {
		for _, url := range []string{plane.URL(config.Etcd()) + "/livez", plane.URL(config.EtcdPeer()) + "/version", plane.URL(config.Webhook()) + "/livez"} {
			code, err := get(t, p, plane.InternalAuthority, plane.InternalClientCertificate, url)
			require.NoError(t, err, url)
			assert.Equal(t, http.StatusOK, code, url)

			for _, certificate := range []string{"", plane.ControllersCertificate} {
				_, err := get(t, p, plane.InternalAuthority, certificate, url)
				require.Error(t, err, "%s with certificate %q", url, certificate)
			}
		}
	})

	t.Run("Secrets are encrypted at rest", func(t *testing.T) {
		meta := metav1.ObjectMeta{Namespace: "default", Name: "marker"}
		require.NoError(t, admin.Create(t.Context(), &corev1.Secret{ObjectMeta: meta, StringData: map[string]string{"key": "a-secret-marker"}}))
		require.NoError(t, admin.Create(t.Context(), &corev1.ConfigMap{ObjectMeta: meta, Data: map[string]string{"key": "a-public-marker"}}))
		assert.True(t, folderHolds(t, p.Home, "a-public-marker"), "the search must be able to find plain text")
		assert.False(t, folderHolds(t, p.Home, "a-secret-marker"))
	})

	t.Run("everything listens on loopback", func(t *testing.T) {
		var want []string
		for _, port := range []uint16{config.APIServer.Port(), config.EtcdPort, config.PeerPort, config.WebhookPort} {
			want = append(want, fmt.Sprintf("0100007F:%04X", port))
		}
		assert.ElementsMatch(t, want, listeners(t, p.PIDs(t)))
	})

	t.Run("only the owner can read its files", func(t *testing.T) {
		require.NoError(t, filepath.Walk(string(p.Home), func(path string, info fs.FileInfo, err error) error {
			if err == nil {
				assert.Zero(t, info.Mode().Perm()&0o077, "%s is %s", path, info.Mode())
			}
			return err
		}))
	})
}

// get trusts one of the plane's authorities, and shows one of its certificates or none.
func get(t *testing.T, p *harness.Plane, authority, certificate, url string) (int, error) {
	t.Helper()
	roots, err := certutil.NewPool(p.Home.PKI(authority))
	require.NoError(t, err)
	var pair tls.Certificate
	if certificate != "" {
		pair, err = tls.LoadX509KeyPair(p.Home.PKI(certificate), p.Home.PKI(certificate))
		require.NoError(t, err)
	}
	transport := &http.Transport{DisableKeepAlives: true, TLSClientConfig: &tls.Config{
		RootCAs:              roots,
		GetClientCertificate: func(*tls.CertificateRequestInfo) (*tls.Certificate, error) { return &pair, nil },
	}}
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, url, http.NoBody)
	require.NoError(t, err)
	response, err := transport.RoundTrip(request)
	if err != nil {
		return 0, err
	}
	return response.StatusCode, response.Body.Close()
}

func folderHolds(t *testing.T, home plane.Home, text string) (found bool) {
	t.Helper()
	require.NoError(t, filepath.WalkDir(string(home), func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := os.ReadFile(path)
		found = found || bytes.Contains(data, []byte(text))
		return err
	}))
	return found
}

// listeners returns the processes' listening TCP addresses, in the kernel's hexadecimal.
func listeners(t *testing.T, pids []int) []string {
	t.Helper()
	sockets := map[string]bool{}
	for _, pid := range pids {
		descriptors, err := filepath.Glob(fmt.Sprintf("/proc/%d/fd/*", pid))
		require.NoError(t, err)
		for _, descriptor := range descriptors {
			target, _ := os.Readlink(descriptor)
			sockets[target] = true
		}
	}
	const address, state, inode, listening = 1, 3, 9, "0A"
	var addresses []string
	for _, table := range []string{"/proc/net/tcp", "/proc/net/tcp6"} {
		data, _ := os.ReadFile(table)
		for line := range strings.Lines(string(data)) {
			if fields := strings.Fields(line); fields[state] == listening && sockets["socket:["+fields[inode]+"]"] {
				addresses = append(addresses, fields[address])
			}
		}
	}
	return addresses
}
