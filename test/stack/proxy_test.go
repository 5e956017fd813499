package stack

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/slipway-k8s/slipway/internal/plane/pki"
)

// standInForGitHub gives the planes that start from now on a proxy which leads
// only to a server on loopback, and returns that server's routes.
func standInForGitHub(t *testing.T) *http.ServeMux {
	t.Helper()
	keys := t.TempDir()
	authority, err := pki.EnsureAuthority(filepath.Join(keys, "ca"), "test", time.Now())
	require.NoError(t, err)
	subject := pki.Subject{Hosts: []string{"github.com", "api.github.com"}, Usages: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth}}
	leaf, err := pki.EnsureLeaf(filepath.Join(keys, "leaf"), subject, authority, time.Now())
	require.NoError(t, err)

	routes := http.NewServeMux()
	github := httptest.NewUnstartedServer(routes)
	github.TLS = &tls.Config{Certificates: []tls.Certificate{{Certificate: [][]byte{leaf.Certificate.Raw}, PrivateKey: leaf.Key}}}
	github.StartTLS()
	t.Cleanup(github.Close)
	proxy := httptest.NewServer(tunnelTo(github.Listener.Addr().String()))
	t.Cleanup(proxy.Close)

	// The plane's user has to read it.
	trusted, err := os.CreateTemp("", "slipway-test-ca-")
	require.NoError(t, err)
	t.Cleanup(func() { _ = os.Remove(trusted.Name()) })
	_, err = trusted.Write(authority.CertificatePEM())
	require.NoError(t, errors.Join(err, trusted.Chmod(0o644), trusted.Close()))
	t.Setenv("SSL_CERT_FILE", trusted.Name())
	t.Setenv("HTTPS_PROXY", proxy.URL)
	t.Setenv("NO_PROXY", "localhost")
	// With "off" or "direct", clusterctl asks GitHub's API for every file.
	t.Setenv("GOPROXY", proxy.URL)
	return routes
}

func tunnelTo(address string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		server, err := new(net.Dialer).DialContext(r.Context(), "tcp", address)
		if err != nil {
			http.Error(w, err.Error(), http.StatusBadGateway)
			return
		}
		defer server.Close()
		client, _, err := http.NewResponseController(w).Hijack()
		if err != nil {
			return
		}
		defer client.Close()
		_, _ = io.WriteString(client, "HTTP/1.1 200 OK\r\n\r\n")
		go func() { _, _ = io.Copy(client, server) }()
		_, _ = io.Copy(server, client)
	}
}
