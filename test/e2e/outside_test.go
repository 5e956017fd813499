//go:build e2e

package e2e

import (
	"crypto"
	"crypto/rand"
	"crypto/rsa"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"encoding/json"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-containerregistry/pkg/registry"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/slipway-k8s/slipway/internal/localinfra/network"
	"github.com/slipway-k8s/slipway/internal/plane/pki"
	"github.com/slipway-k8s/slipway/test/harness"
)

// No name server knows these, so whatever reaches them has come through the proxy.
const mirrorHost, issuerHost = "mirror.test", "issuer.test"

// outside is the world beyond a cluster: a mirror and an OIDC issuer on loopback,
// each with a private authority of its own, and a proxy that leads only to those two.
type outside struct {
	mirror, issuer privateServer
	signer         *rsa.PrivateKey

	lock sync.Mutex
	// pulled holds the paths that the mirror was asked for, and strays what the proxy refused.
	pulled, strays []string
}

type privateServer struct {
	*httptest.Server
	authority string
}

func newOutside(t *testing.T) *outside {
	t.Helper()
	o := &outside{signer: newSigner(t)}
	images := registry.New(registry.Logger(log.New(io.Discard, "", 0)))
	o.mirror = servePrivately(t, mirrorHost, func(w http.ResponseWriter, r *http.Request) {
		o.notePull(r)
		images.ServeHTTP(w, r)
	})
	o.issuer = servePrivately(t, issuerHost, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		assert.NoError(t, json.NewEncoder(w).Encode(map[string]any{
			"/.well-known/openid-configuration": map[string]string{"issuer": "https://" + issuerHost, "jwks_uri": "https://" + issuerHost + "/keys"},
			"/keys": map[string]any{"keys": []map[string]string{
				{"kty": "RSA", "kid": "only", "alg": "RS256", "e": "AQAB", "n": base64.RawURLEncoding.EncodeToString(o.signer.N.Bytes())},
			}},
		}[r.URL.Path]))
	})
	return o
}

func servePrivately(t *testing.T, host string, handler http.HandlerFunc) privateServer {
	t.Helper()
	dir := t.TempDir()
	authority, err := pki.EnsureAuthority(filepath.Join(dir, "ca.pem"), host+" authority", time.Now())
	require.NoError(t, err)
	subject := pki.Subject{Name: host, Hosts: []string{host, "127.0.0.1"}, Usages: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth}}
	leaf, err := pki.EnsureLeaf(filepath.Join(dir, "server.pem"), subject, authority, time.Now())
	require.NoError(t, err)
	server := httptest.NewUnstartedServer(handler)
	server.TLS = &tls.Config{Certificates: []tls.Certificate{{Certificate: [][]byte{leaf.Certificate.Raw}, PrivateKey: leaf.Key}}}
	server.StartTLS()
	t.Cleanup(server.Close)
	return privateServer{server, string(authority.CertificatePEM())}
}

// notePull passes over the questions of a plan, which fetch nothing.
func (o *outside) notePull(r *http.Request) {
	if strings.HasPrefix(r.UserAgent(), "containerd") || strings.Contains(r.URL.Path, "/blobs/") {
		o.note(&o.pulled, r.URL.Path)
	}
}

func (o *outside) note(list *[]string, entry string) {
	o.lock.Lock()
	defer o.lock.Unlock()
	*list = append(*list, entry)
}

func (o *outside) noted(list *[]string) []string {
	o.lock.Lock()
	defer o.lock.Unlock()
	return slices.Clone(*list)
}

// serveProxy listens inside a cluster's own network namespace, as soon as that is there.
func (o *outside) serveProxy(t *testing.T, id, address string) {
	t.Helper()
	var listener net.Listener
	harness.Eventually(t, func(c *assert.CollectT) {
		assert.NoError(c, network.Within("/run/slipway-"+id+".net", func() (err error) {
			listener, err = new(net.ListenConfig).Listen(t.Context(), "tcp", address)
			return err
		}))
	})
	server := &http.Server{Handler: http.HandlerFunc(o.tunnel)}
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(func() { assert.NoError(t, server.Close()) })
}

func (o *outside) tunnel(w http.ResponseWriter, r *http.Request) {
	target, known := map[string]privateServer{mirrorHost + ":443": o.mirror, issuerHost + ":443": o.issuer}[r.Host]
	if !known || r.Method != http.MethodConnect {
		o.note(&o.strays, r.Host)
		http.Error(w, "not a host of this test", http.StatusForbidden)
		return
	}
	far, err := new(net.Dialer).DialContext(r.Context(), "tcp", target.Listener.Addr().String())
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadGateway)
		return
	}
	defer far.Close()
	near, _, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	defer near.Close()
	_, _ = io.WriteString(near, "HTTP/1.1 200 OK\r\n\r\n")
	go func() {
		defer far.Close()
		_, _ = io.Copy(far, near)
	}()
	_, _ = io.Copy(near, far)
}

func newSigner(t *testing.T) *rsa.PrivateKey {
	t.Helper()
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	require.NoError(t, err)
	return key
}

// idToken is for the user ada of the group builders, and claims to be the issuer's.
func idToken(t *testing.T, signer *rsa.PrivateKey, audience string) string {
	t.Helper()
	claims, err := json.Marshal(map[string]any{
		"iss": "https://" + issuerHost, "aud": audience, "sub": "ada", "groups": []string{"builders"}, "exp": time.Now().Add(time.Hour).Unix(),
	})
	require.NoError(t, err)
	encode := base64.RawURLEncoding.EncodeToString
	signed := encode([]byte(`{"alg":"RS256","kid":"only"}`)) + "." + encode(claims)
	digest := sha256.Sum256([]byte(signed))
	signature, err := rsa.SignPKCS1v15(nil, signer, crypto.SHA256, digest[:])
	require.NoError(t, err)
	return signed + "." + encode(signature)
}
