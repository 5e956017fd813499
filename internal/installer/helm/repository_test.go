package helm

import (
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/go-containerregistry/pkg/name"
	ociregistry "github.com/google/go-containerregistry/pkg/registry"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/static"
	"github.com/google/go-containerregistry/pkg/v1/types"
	"github.com/stretchr/testify/require"
	"helm.sh/helm/v4/pkg/registry"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/installer"
)

// server is on loopback. It is a web server, and under /v2/ a registry.
type server struct {
	*httptest.Server
	*http.ServeMux
	registry http.Handler
	// login, if set, is asked of every request, as USER:PASSWORD.
	login string

	connections, logins atomic.Int32
}

func newServer(t *testing.T, withTLS bool, login string) *server {
	t.Helper()
	quiet := log.New(io.Discard, "", 0)
	s := &server{ServeMux: http.NewServeMux(), registry: ociregistry.New(ociregistry.Logger(quiet)), login: login}
	s.Handle("/v2/", s.registry)
	s.Server = httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		user, password, given := r.BasicAuth()
		if given {
			s.logins.Add(1)
		}
		if s.login != "" && user+":"+password != s.login {
			w.Header().Set("WWW-Authenticate", `Basic realm="charts"`)
			http.Error(w, "go away, "+password, http.StatusUnauthorized)
			return
		}
		s.ServeHTTP(w, r)
	}))
	s.Config.ErrorLog = quiet
	s.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateNew {
			s.connections.Add(1)
		}
	}
	if withTLS {
		s.StartTLS()
	} else {
		s.Start()
	}
	t.Cleanup(s.Close)
	return s
}

func (s *server) host() string { return s.Listener.Addr().String() }

func (s *server) authority() string {
	if s.Certificate() == nil {
		return ""
	}
	return string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: s.Certificate().Raw}))
}

func (s *server) file(path string, content []byte) {
	s.HandleFunc(path, func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(content) })
}

// index lists shop 1.0.0 at a URL.
func (s *server) index(folder, at, digest string) {
	s.file(folder+"/index.yaml", fmt.Appendf(nil, "apiVersion: v1\nentries:\n  shop:\n  - {version: 1.10, urls: [none]}\n  - {version: 1.0.0, urls: [%q], digest: %q}\n", at, digest))
}

// publish makes a folder a repository with one chart.
func (s *server) publish(folder string, archive []byte) {
	s.index(folder, "all/shop.tgz", checksum(archive))
	s.file(folder+"/all/shop.tgz", archive)
}

// push stores a layer as "helm push" does.
func (s *server) push(t *testing.T, reference string, kind types.MediaType, content []byte) {
	t.Helper()
	door := httptest.NewServer(s.registry)
	defer door.Close()
	artifact, err := mutate.AppendLayers(mutate.ConfigMediaType(mutate.MediaType(empty.Image, types.OCIManifestSchema1), registry.ConfigMediaType), static.NewLayer(content, kind))
	require.NoError(t, err)
	tag, err := name.NewTag(strings.TrimPrefix(door.URL, "http://") + "/" + reference)
	require.NoError(t, err)
	require.NoError(t, remote.Write(tag, artifact))
}

// job is a tenant's, at a Site that allows the repository and has the server's authority.
func (s *server) job(repository string) installer.Job {
	job := newJob()
	job.Addon.Chart = &v1.Chart{Repository: repository, Name: "shop", Version: "1.0.0"}
	job.Reach.Allowed, job.Addon.Pods.CABundle = []string{repository}, s.authority()
	return job
}

func smallChart(t *testing.T) []byte {
	t.Helper()
	return pack(t, files{"templates/all.yaml": configMap("main", "one")})
}
