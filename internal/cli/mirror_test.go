package cli_test

import (
	"fmt"
	"io"
	"log"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/registry"
	"github.com/google/go-containerregistry/pkg/v1/random"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// withRegistry serves some images, and moves the test to a folder with a Site whose mirror is there.
func withRegistry(t *testing.T, images ...string) (host string) {
	t.Helper()
	server := httptest.NewServer(registry.New(registry.Logger(log.New(io.Discard, "", 0))))
	t.Cleanup(server.Close)
	host = server.Listener.Addr().String()
	for _, path := range images {
		image, err := random.Image(1<<10, 2)
		require.NoError(t, err)
		reference, err := name.ParseReference(host + "/" + path)
		require.NoError(t, err)
		require.NoError(t, remote.Write(reference, image))
	}
	inFolder(t, map[string]string{"site.yaml": edit(siteFile, "{local: {}}", fmt.Sprintf("{local: {}, registry: {mirror: %s/m, plainHTTP: true}}", host))})
	t.Setenv("DOCKER_CONFIG", t.TempDir())
	return host
}

func TestBundlesFillAMirrorInTheirOrder(t *testing.T) {
	host := withRegistry(t, "one:1", "two:1")
	mirror := func(images []string, args ...string) outcome {
		return run(t, slices.Concat([]string{"mirror"}, args, images, []string{"-f", "site.yaml", "--insecure", host})...)
	}
	both := []string{"--also", host + "/one:1", "--also", host + "/two:1"}
	mirror(both[:2], "save", "june.tar").requireDone(t)
	mirror(both, "save", "july.tar", "--since", "june.tar").requireDone(t)
	mirror(both, "save", "july.tar").requireRefused(t, "july.tar exists")

	empty := httptest.NewServer(registry.New(registry.Logger(log.New(io.Discard, "", 0))))
	defer empty.Close()
	to := []string{"--mirror", empty.Listener.Addr().String(), "--insecure", empty.Listener.Addr().String()}
	early := mirror(to, "load", "july.tar")
	assert.Equal(t, 1, early.code)
	assert.Contains(t, early.stderr, "load that one first")
	assert.NotContains(t, early.stderr, "/blobs/uploads/")
	lacking := mirror(append(to, both...), "check")
	assert.Equal(t, 2, lacking.code)
	assert.Equal(t, []bool{true, false}, []bool{strings.Contains(lacking.stdout, "/one:1"), strings.Contains(lacking.stdout, "/two:1")})
	mirror(to, "load", "june.tar").requireDone(t)
	assert.Contains(t, mirror(to, "load", "july.tar").stderr, "0 of them needed copying")
	mirror(append(to, both...), "check").requireDone(t)
}

func TestACheckNamesAReleaseThatIsNowhere(t *testing.T) {
	withRegistry(t)
	stack := fmt.Sprintf("{apiVersion: slipway.dev/v1, kind: Stack, metadata: {name: default}, spec: {components: {ipam-in-cluster: {version: v1.1.1, manifest: %q}}}}", t.TempDir())
	require.NoError(t, os.WriteFile("stack.yaml", []byte(stack), 0o600))
	result := run(t, "mirror", "check", "-f", ".")
	assert.Equal(t, 2, result.code)
	assert.Contains(t, result.stdout, "slipway.dev/releases/ipam-in-cluster:v1.1.1", result.stderr)
}

// With no plane and no files, a command that had got as far as its list would fail with 1.
func TestMirrorMistakesAreRefusedBeforeAnythingIsListed(t *testing.T) {
	inFolder(t, map[string]string{"notes.txt": "notes"})
	for line, want := range map[string]string{
		"save missing/june.tar":             "there is no folder missing",
		"save -":                            "name a file",
		"save june.tar --platform amd64":    "is not a platform",
		"push --platform amd64":             "is not a platform",
		"save june.tar --since notes.txt":   "is not a bundle",
		"load notes.txt":                    "is not a bundle",
		"push --mirror https://m.example":   "without a scheme",
		"push --insecure http://m.example/": "takes only a host",
		"push --ca-file notes.txt":          "certificates in PEM form",
		"push --jobs 0":                     "--jobs takes",
		"list --also A.example/B":           "is not a name",
	} {
		run(t, append([]string{"mirror"}, strings.Fields(line)...)...).requireRefused(t, want)
	}
}

func TestFurtherImagesGoToTheManagersMirror(t *testing.T) {
	assert.Contains(t, run(t, "mirror", "push", "--also", "a.example/b:1").stderr, "there is no plane")
}
