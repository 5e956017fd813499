package nodeimage

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/slipway-k8s/slipway/internal/localinfra/exactmode"
)

// officialImages is a short form of what kubeadm lists.
func officialImages(version string) []string {
	return []string{
		"registry.k8s.io/kube-proxy:v" + version,
		"registry.k8s.io/coredns/coredns:v1.12.1",
		"registry.k8s.io/pause:3.10.1",
	}
}

// fakeBinary is a script that answers as the real program does.
func fakeBinary(name, version string) []byte {
	switch name {
	case "kubeadm":
		images := officialImages(version)
		return fmt.Appendf(nil, "#!/bin/sh\ncase $1 in version) echo v%s;; config) printf '%%s\\n' %s %s %s;; esac\n",
			version, images[0], images[1], images[2])
	case "kubectl":
		return fmt.Appendf(nil, "#!/bin/sh\necho 'Client Version: v%s'\necho 'Kustomize Version: v5.7.1'\n", version)
	default:
		return fmt.Appendf(nil, "#!/bin/sh\n# %s\necho 'Kubernetes v%s'\n", name, version)
	}
}

func writeProgram(t *testing.T, path string, content []byte) {
	t.Helper()
	require.NoError(t, writeFile(path, content))
	require.NoError(t, os.Chmod(path, 0o755))
}

// lockedBuilder is a builder in the middle of a build, with no host checks made.
func lockedBuilder(t *testing.T, s *Store) *builder {
	t.Helper()
	b := &builder{store: s, maxBlobSize: maxBlobSize}
	end, err := b.begin(t.Context())
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, end()) })
	return b
}

func requireRefused(t *testing.T, err error, mentions ...string) {
	t.Helper()
	refusal, ok := errors.AsType[*InputError](err)
	require.True(t, ok, "want an InputError, got %v", err)
	for _, problem := range refusal.Problems {
		require.NotEmpty(t, problem.Cure, problem.What)
	}
	for _, mention := range mentions {
		require.ErrorContains(t, err, mention)
	}
}

func entryNames(t *testing.T, dir string) []string {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join(dir, "*"))
	require.NoError(t, err)
	for i := range paths {
		paths[i] = filepath.Base(paths[i])
	}
	return paths
}

func readFile(t *testing.T, elem ...string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(elem...))
	require.NoError(t, err)
	return string(data)
}

func stat(t *testing.T, elem ...string) os.FileInfo {
	t.Helper()
	info, err := os.Lstat(filepath.Join(elem...))
	require.NoError(t, err)
	return info
}

func writeFile(path string, content []byte) error { return exactmode.WriteFile(path, content, 0o644) }
