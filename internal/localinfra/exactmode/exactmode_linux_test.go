package exactmode

import (
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestOnlyNewPathsGetModesAndTheUmaskIsIgnored(t *testing.T) {
	defer syscall.Umask(syscall.Umask(0o077))
	root := t.TempDir()
	require.NoError(t, WriteFile(filepath.Join(root, "a/b/file"), nil, 0o644))
	for path, want := range map[string]fs.FileMode{".": 0o700, "a": 0o755, "a/b": 0o755, "a/b/file": 0o644} {
		info, err := os.Stat(filepath.Join(root, path))
		require.NoError(t, err)
		require.Equal(t, want, info.Mode().Perm(), path)
	}
}
