package stack

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"context"
	"fmt"
	"io"
	"log"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"text/template"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/registry"
	imagev1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	"github.com/stretchr/testify/require"

	"github.com/slipway-k8s/slipway/internal/plane"
	"github.com/slipway-k8s/slipway/test/harness"
)

// shop is a registry, and a folder of releases in clusterctl's layout, for one plane.
type shop struct {
	plane    *harness.Plane
	registry *httptest.Server
	dir      string
	standIn  string
}

func newShop(t *testing.T, p *harness.Plane) *shop {
	t.Helper()
	if runtime.GOOS != "linux" {
		t.Skip("upstream managers run only on Linux")
	}
	s := &shop{plane: p, registry: httptest.NewServer(registry.New(registry.Logger(log.New(io.Discard, "", 0)))), dir: filepath.Join(p.Dir, "releases")}
	t.Cleanup(s.registry.Close)
	return s
}

func (s *shop) host() string { return strings.TrimPrefix(s.registry.URL, "http://") }

// push packs a program as /manager, and returns its image's name with the tag and with the digest.
func (s *shop) push(t *testing.T, repository, program string) (tagged, pinned string) {
	t.Helper()
	content, err := os.ReadFile(program)
	require.NoError(t, err)
	var files bytes.Buffer
	archive := tar.NewWriter(&files)
	require.NoError(t, archive.WriteHeader(&tar.Header{Name: "manager", Mode: 0o755, Size: int64(len(content))}))
	_, err = archive.Write(content)
	require.NoError(t, err)
	require.NoError(t, archive.Close())
	layer, err := tarball.LayerFromOpener(func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(files.Bytes())), nil },
		tarball.WithCompressionLevel(gzip.NoCompression))
	require.NoError(t, err)

	image, err := mutate.ConfigFile(empty.Image, &imagev1.ConfigFile{OS: "linux", Architecture: runtime.GOARCH, Config: imagev1.Config{Entrypoint: []string{"/manager"}}})
	require.NoError(t, err)
	image, err = mutate.AppendLayers(image, layer)
	require.NoError(t, err)
	reference, err := name.ParseReference(s.host() + "/" + repository)
	require.NoError(t, err)
	require.NoError(t, remote.Write(reference, image))
	digest, err := image.Digest()
	require.NoError(t, err)
	return reference.String(), reference.Context().Digest(digest.String()).String()
}

// publish puts a release in the folder.
func (s *shop) publish(t *testing.T, label, version, file string, components []byte) {
	t.Helper()
	var major, minor int
	_, err := fmt.Sscanf(version, "v%d.%d.", &major, &minor)
	require.NoError(t, err)
	dir := filepath.Join(s.dir, label, version)
	require.NoError(t, os.MkdirAll(dir, 0o755))
	require.NoError(t, os.WriteFile(filepath.Join(dir, file), components, 0o644))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "metadata.yaml"), fmt.Appendf(nil,
		"apiVersion: clusterctl.cluster.x-k8s.io/v1alpha3\nkind: Metadata\nreleaseSeries: [{major: %d, minor: %d, contract: v1beta2}]\n", major, minor), 0o644))
}

// inHome writes a file of the plane's, whoever runs that.
func (s *shop) inHome(t *testing.T, name, content string) {
	t.Helper()
	require.NoError(t, os.WriteFile(filepath.Join(string(s.plane.Home), name), []byte(content), 0o644))
}

// asOverrides has the plane find every release in the folder, through clusterctl's own setting.
func (s *shop) asOverrides(t *testing.T) {
	t.Helper()
	s.inHome(t, "clusterctl.yaml", "overridesFolder: "+s.dir+"\n")
}

var standInProgram = sync.OnceValues(func() (string, error) {
	path := filepath.Join(harness.Root(), "bin", "standin")
	if output, err := exec.CommandContext(context.Background(), "go", "build", "-ldflags=-s -w", "-o", path, "./standin").CombinedOutput(); err != nil {
		return "", fmt.Errorf("building the stand-in: %w\n%s", err, output)
	}
	return path, nil
})

// standIn is a release whose manager is the stand-in.
type standIn struct {
	// Name is the component's, and Label clusterctl's.
	Name, Label, Version string
	// APIs are the versions of its kind Widget, the stored one first.
	APIs []string
	// JudgesClusters makes it, like Cluster API itself, needed for a pause.
	JudgesClusters bool
	// upstream is the folder of the real provider's CRDs, if they are wanted.
	upstream string

	Image, Spy string
	Port       uint16
}

func ipam(version string, apis ...string) standIn {
	return standIn{Name: "ipam-in-cluster", Label: "ipam-in-cluster", Version: version, APIs: apis}
}

func (s *shop) publishStandIn(t *testing.T, release standIn) (port uint16) {
	t.Helper()
	if s.standIn == "" {
		program, err := standInProgram()
		require.NoError(t, err)
		s.standIn, _ = s.push(t, "standin:v1", program)
	}
	ports, err := plane.FreePorts(t.Context(), 1)
	require.NoError(t, err)
	release.Image, release.Port, release.Spy = s.standIn, ports[0], s.plane.Home.Kubeconfig()

	var manifest bytes.Buffer
	require.NoError(t, template.Must(template.ParseFiles("testdata/components.yaml.tmpl")).Execute(&manifest, release))
	if release.upstream != "" {
		crds, _ := filepath.Glob(harness.Assets(t, "upstream", release.upstream, "crds", "*.yaml"))
		require.NotEmpty(t, crds)
		for _, crd := range crds {
			content, err := os.ReadFile(crd)
			require.NoError(t, err)
			manifest.WriteString("\n---\n" + strings.TrimPrefix(string(content), "---\n"))
		}
	}
	kind, _, _ := strings.Cut(release.Label, "-")
	s.publish(t, release.Label, release.Version, kind+"-components.yaml", manifest.Bytes())
	return release.Port
}
