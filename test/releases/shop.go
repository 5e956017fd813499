// Package releases publishes providers on this machine, so that a test's plane downloads nothing.
package releases

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"log"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/registry"
	imagev1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	"github.com/stretchr/testify/require"

	"github.com/slipway-k8s/slipway/test/harness"
)

// Shop is a registry, and a folder of releases in clusterctl's layout, for one plane.
type Shop struct {
	plane    *harness.Plane
	Registry *httptest.Server
	Dir      string
}

// NewShop serves until the test ends.
func NewShop(t *testing.T, p *harness.Plane) *Shop {
	t.Helper()
	if runtime.GOOS != "linux" {
		t.Skip("upstream managers run only on Linux")
	}
	s := &Shop{plane: p, Registry: httptest.NewServer(registry.New(registry.Logger(log.New(io.Discard, "", 0)))), Dir: filepath.Join(p.Dir, "releases")}
	t.Cleanup(s.Registry.Close)
	return s
}

// Host is the registry's.
func (s *Shop) Host() string { return strings.TrimPrefix(s.Registry.URL, "http://") }

// Push packs a program as /manager, and returns its image's name with the tag and with the digest.
func (s *Shop) Push(t *testing.T, repository, program string) (tagged, pinned string) {
	t.Helper()
	return s.PushAs(t, repository, program, "/manager")
}

// PushAs is Push with another path for the program.
func (s *Shop) PushAs(t *testing.T, repository, program, path string) (tagged, pinned string) {
	t.Helper()
	image := Pack(t, program, path)
	reference, err := name.ParseReference(s.Host() + "/" + repository)
	require.NoError(t, err)
	require.NoError(t, remote.Write(reference, image))
	digest, err := image.Digest()
	require.NoError(t, err)
	return reference.String(), reference.Context().Digest(digest.String()).String()
}

// Pack returns an image that has only a program, at a path at its top.
func Pack(t *testing.T, program, path string) imagev1.Image {
	t.Helper()
	content, err := os.ReadFile(program)
	require.NoError(t, err)
	var files bytes.Buffer
	archive := tar.NewWriter(&files)
	require.NoError(t, archive.WriteHeader(&tar.Header{Name: path[1:], Mode: 0o755, Size: int64(len(content))}))
	_, err = archive.Write(content)
	require.NoError(t, err)
	require.NoError(t, archive.Close())
	layer, err := tarball.LayerFromOpener(func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(files.Bytes())), nil },
		tarball.WithCompressionLevel(gzip.NoCompression))
	require.NoError(t, err)

	image, err := mutate.ConfigFile(empty.Image, &imagev1.ConfigFile{OS: "linux", Architecture: runtime.GOARCH, Config: imagev1.Config{Entrypoint: []string{path}}})
	require.NoError(t, err)
	image, err = mutate.AppendLayers(image, layer)
	require.NoError(t, err)
	return image
}

// Publish puts a release in the folder.
func (s *Shop) Publish(t *testing.T, label, version, contract, file string, components []byte) {
	t.Helper()
	var major, minor int
	_, err := fmt.Sscanf(version, "v%d.%d.", &major, &minor)
	require.NoError(t, err)
	dir := filepath.Join(s.Dir, label, version)
	require.NoError(t, os.MkdirAll(dir, 0o755))
	require.NoError(t, os.WriteFile(filepath.Join(dir, file), components, 0o644))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "metadata.yaml"), fmt.Appendf(nil,
		"apiVersion: clusterctl.cluster.x-k8s.io/v1alpha3\nkind: Metadata\nreleaseSeries: [{major: %d, minor: %d, contract: %s}]\n", major, minor, contract), 0o644))
}

// InHome writes a file of the plane's, whoever runs that.
func (s *Shop) InHome(t *testing.T, name, content string) {
	t.Helper()
	require.NoError(t, os.WriteFile(filepath.Join(string(s.plane.Home), name), []byte(content), 0o644))
}

// AsOverrides has the plane find every release in the folder, through clusterctl's own setting.
func (s *Shop) AsOverrides(t *testing.T) {
	t.Helper()
	s.InHome(t, "clusterctl.yaml", "overridesFolder: "+s.Dir+"\n")
}
