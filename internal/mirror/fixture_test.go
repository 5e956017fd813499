package mirror_test

import (
	"encoding/pem"
	"io"
	"log"
	"math/rand"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/registry"
	imagev1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/random"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/types"
	"github.com/google/go-containerregistry/pkg/v1/validate"
	"github.com/stretchr/testify/require"

	"github.com/slipway-k8s/slipway/internal/egress"
	"github.com/slipway-k8s/slipway/internal/mirror"
)

// server is a registry with a private authority, which notes its requests and can be made to fail.
type server struct {
	*httptest.Server
	t *testing.T

	lock     sync.Mutex
	requests []string
	// fault reports whether it has answered.
	fault func(http.ResponseWriter, *http.Request) bool
}

func newServer(t *testing.T) *server {
	t.Helper()
	s, images := &server{t: t}, registry.New(registry.Logger(log.New(io.Discard, "", 0)))
	s.Server = httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.lock.Lock()
		s.requests = append(s.requests, r.Method+" "+r.URL.RequestURI())
		fault := s.fault
		s.lock.Unlock()
		if fault == nil || !fault(w, r) {
			images.ServeHTTP(w, r)
		}
	}))
	s.Config.ErrorLog = log.New(io.Discard, "", 0)
	s.StartTLS()
	t.Cleanup(s.Close)
	return s
}

func (s *server) host() string { return s.Listener.Addr().String() }

// fail also forgets the requests so far.
func (s *server) fail(fault func(http.ResponseWriter, *http.Request) bool) {
	s.lock.Lock()
	defer s.lock.Unlock()
	s.fault, s.requests = fault, nil
}

func (s *server) count(method, part string) int {
	s.lock.Lock()
	defer s.lock.Unlock()
	return len(slices.DeleteFunc(slices.Clone(s.requests), func(r string) bool { return !strings.HasPrefix(r, method) || !strings.Contains(r, part) }))
}

func (s *server) way() egress.Settings {
	return egress.Settings{Mirror: s.host() + "/m", CABundle: string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: s.Certificate().Raw}))}
}

func (s *server) open() *mirror.Registry {
	return mirror.Open(s.way(), mirror.Access{Waits: []time.Duration{0, 0}})
}

func (s *server) reference(item mirror.Item) name.Reference {
	s.t.Helper()
	reference, err := name.ParseReference(item.In(s.way()))
	require.NoError(s.t, err)
	return reference
}

func (s *server) put(reference string, content remote.Taggable) mirror.Item {
	s.t.Helper()
	item, err := mirror.NewItem(mirror.Image, reference, "test")
	require.NoError(s.t, err)
	require.NoError(s.t, remote.Push(s.reference(item), content, remote.WithTransport(s.Client().Transport)))
	return item
}

// whole reads all of an item, and returns its digest. That is empty if the registry does not have its name.
func (s *server) whole(item mirror.Item) string {
	s.t.Helper()
	found, err := remote.Get(s.reference(item), remote.WithTransport(s.Client().Transport))
	if err != nil {
		require.ErrorContains(s.t, err, "_UNKNOWN")
		return ""
	}
	if found.MediaType.IsIndex() {
		index, err := found.ImageIndex()
		require.NoError(s.t, err)
		require.NoError(s.t, validate.Index(index))
	} else {
		image, err := found.Image()
		require.NoError(s.t, err)
		require.NoError(s.t, validate.Image(image))
	}
	return found.Digest.String()
}

func layer(t *testing.T, seed int64) imagev1.Layer {
	t.Helper()
	made, err := random.Layer(100<<10, types.DockerLayer, random.WithSource(rand.NewSource(seed)))
	require.NoError(t, err)
	return made
}

func digestOf(t *testing.T, content interface{ Digest() (imagev1.Hash, error) }) string {
	t.Helper()
	digest, err := content.Digest()
	require.NoError(t, err)
	return digest.String()
}

// image has a layer for each seed.
func image(t *testing.T, architecture string, seeds ...int64) imagev1.Image {
	t.Helper()
	made, err := mutate.ConfigFile(empty.Image, &imagev1.ConfigFile{OS: "linux", Architecture: architecture, RootFS: imagev1.RootFS{Type: "layers"}})
	require.NoError(t, err)
	for _, seed := range seeds {
		made, err = mutate.AppendLayers(made, layer(t, seed))
		require.NoError(t, err)
	}
	return made
}

func index(t *testing.T, seed int64) imagev1.ImageIndex {
	t.Helper()
	var made imagev1.ImageIndex = empty.Index
	for i, architecture := range []string{"amd64", "arm64"} {
		made = mutate.AppendManifests(made, mutate.IndexAddendum{
			Add: image(t, architecture, seed+int64(i)), Descriptor: imagev1.Descriptor{Platform: &imagev1.Platform{OS: "linux", Architecture: architecture}},
		})
	}
	return made
}

// stock fills an origin with an item of each form. The first two share a layer.
func stock(t *testing.T) (*server, []mirror.Item) {
	t.Helper()
	s, pinned := newServer(t), index(t, 20)
	items := []mirror.Item{
		s.put("a.example/one:1", image(t, "amd64", 1, 2)),
		s.put("a.example:5000/team/two:1", image(t, "amd64", 1, 3)),
		s.put("many", index(t, 10)),
		s.put("a.example/pinned:1@"+digestOf(t, pinned), pinned),
		s.put("a.example/nested:1", mutate.AppendManifests(empty.Index, mutate.IndexAddendum{Add: index(t, 30)})),
	}
	s.fail(nil)
	return s, items
}

func requireCopied(t *testing.T, from, to *server, items []mirror.Item) {
	t.Helper()
	for _, item := range items {
		require.NotEmpty(t, to.whole(item), item.Name)
		require.Equal(t, from.whole(item), to.whole(item), item.Name)
	}
}

// cut breaks off the answers about a blob, some number of times.
func cut(blob string, times int) func(http.ResponseWriter, *http.Request) bool {
	left := make(chan struct{}, times)
	for range times {
		left <- struct{}{}
	}
	close(left)
	return func(w http.ResponseWriter, r *http.Request) bool {
		if !strings.Contains(r.URL.RequestURI(), strings.TrimPrefix(blob, "sha256:")) {
			return false
		}
		if _, again := <-left; again {
			w.Header().Set("Content-Length", "99999")
			w.WriteHeader(map[bool]int{true: http.StatusOK, false: http.StatusBadGateway}[r.Method == http.MethodGet])
			return true
		}
		return false
	}
}
