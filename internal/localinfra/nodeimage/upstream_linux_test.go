package nodeimage

import (
	"crypto/sha256"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/registry"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/random"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/stretchr/testify/require"
)

// upstream stands in for the official servers on loopback: files under
// /release, and a registry with its images under the prefix "mirror".
type upstream struct {
	*httptest.Server

	mu       sync.Mutex
	handlers map[string]http.HandlerFunc // by path; these come before the registry
	requests []string
}

func newUpstream(t *testing.T) *upstream {
	t.Helper()
	// Keep the developer's registry logins out of it.
	t.Setenv("HOME", t.TempDir())
	t.Setenv("DOCKER_CONFIG", t.TempDir())

	u := &upstream{handlers: map[string]http.HandlerFunc{}}
	images := registry.New(registry.Logger(log.New(io.Discard, "", 0)))
	u.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		u.mu.Lock()
		u.requests = append(u.requests, r.URL.Path)
		handler := u.handlers[r.URL.Path]
		u.mu.Unlock()
		switch {
		case handler != nil:
			handler(w, r)
		case strings.HasPrefix(r.URL.Path, "/v2/"):
			images.ServeHTTP(w, r)
		default:
			http.NotFound(w, r)
		}
	}))
	t.Cleanup(u.Close)
	return u
}

func (u *upstream) options(version string) BuildOptions {
	return BuildOptions{
		Version:      version,
		ReleaseURL:   u.URL + "/release",
		Registry:     u.Listener.Addr().String() + "/mirror",
		DebianMirror: u.URL + "/debian",
	}
}

// handle overrides the answer for a path. A nil handler takes that back.
func (u *upstream) handle(path string, handler http.HandlerFunc) {
	u.mu.Lock()
	defer u.mu.Unlock()
	u.handlers[path] = handler
}

func (u *upstream) serve(path string, content []byte) {
	u.handle(path, func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(content) })
}

func binaryPath(version, name string) string {
	return fmt.Sprintf("/release/v%s/bin/linux/%s/%s", version, runtime.GOARCH, name)
}

func (u *upstream) serveBinary(name string, content []byte) {
	const version = "1.34.3"
	u.serve(binaryPath(version, name), content)
	u.serve(binaryPath(version, name)+".sha256", fmt.Appendf(nil, "%x", sha256.Sum256(content)))
}

// push publishes image the way Kubernetes does: in an index with other platforms.
func (u *upstream) push(t *testing.T, official string, image v1.Image) {
	t.Helper()
	other := v1.Platform{OS: "linux", Architecture: "s390x"}
	index := mutate.AppendManifests(empty.Index,
		mutate.IndexAddendum{Add: randomImage(t, other), Descriptor: v1.Descriptor{Platform: &other}},
		mutate.IndexAddendum{Add: image, Descriptor: v1.Descriptor{Platform: &hostPlatform}},
	)
	require.NoError(t, remote.WriteIndex(u.tag(t, official), index, remote.WithContext(t.Context())))
}

func (u *upstream) tag(t *testing.T, official string) name.Tag {
	t.Helper()
	tag, err := name.NewTag(u.options("").Registry + strings.TrimPrefix(official, officialRegistry))
	require.NoError(t, err)
	return tag
}

// takeRequests returns the paths asked for since it was last called.
func (u *upstream) takeRequests() []string {
	u.mu.Lock()
	defer u.mu.Unlock()
	requests := slices.Clone(u.requests)
	u.requests = nil
	return requests
}

func randomImage(t *testing.T, platform v1.Platform) v1.Image {
	t.Helper()
	image, err := random.Image(256, 2)
	require.NoError(t, err)
	config, err := image.ConfigFile()
	require.NoError(t, err)
	config.OS, config.Architecture = platform.OS, platform.Architecture
	image, err = mutate.ConfigFile(image, config)
	require.NoError(t, err)
	return image
}
