package managerimage

import (
	"archive/tar"
	"bytes"
	"crypto/x509"
	"errors"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/google/go-containerregistry/pkg/v1/layout"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/validate"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func filesOf(t *testing.T, from io.Reader) map[string][]byte {
	t.Helper()
	files := map[string][]byte{}
	for archive := tar.NewReader(from); ; {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return files
		}
		require.NoError(t, err)
		if header.Typeflag == tar.TypeReg {
			files[header.Name], err = io.ReadAll(archive)
			require.NoError(t, err)
		}
	}
}

// The test's own program is of Slipway's module, and much smaller.
func TestOneBinaryGivesOneArchive(t *testing.T) {
	self, err := os.Executable()
	require.NoError(t, err)
	if _, err := inspect(self); runtime.GOOS != "linux" || err != nil && strings.Contains(err.Error(), "shared libraries") {
		t.Skip("this needs Linux and CGO_ENABLED=0")
	}
	var archives [2]bytes.Buffer
	for i := range archives {
		image, err := Build(self, []byte("more"))
		require.NoError(t, err)
		require.NoError(t, Write(&archives[i], image, "r.example/slipway:v1"))
	}
	require.True(t, bytes.Equal(archives[0].Bytes(), archives[1].Bytes()))

	dir := t.TempDir()
	require.NoError(t, os.MkdirAll(filepath.Join(dir, "blobs", "sha256"), 0o700))
	for name, content := range filesOf(t, &archives[0]) {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), content, 0o600))
	}
	index, err := layout.ImageIndexFromPath(dir)
	require.NoError(t, err)
	require.NoError(t, validate.Index(index))
	manifest, err := index.IndexManifest()
	require.NoError(t, err)
	image, err := index.Image(manifest.Manifests[0].Digest)
	require.NoError(t, err)

	files := filesOf(t, mutate.Extract(image))
	binary, err := os.ReadFile(self)
	require.NoError(t, err)
	assert.True(t, bytes.Equal(binary, files[program]))
	assert.True(t, x509.NewCertPool().AppendCertsFromPEM(files[rootsFile]))
	assert.True(t, bytes.HasSuffix(files[rootsFile], []byte("-----\nmore")))
}
