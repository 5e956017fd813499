package host

import (
	"io/fs"
	"net/netip"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/slipway-k8s/slipway/internal/localinfra/container"
	"github.com/slipway-k8s/slipway/internal/localinfra/exactmode"
)

func TestGuestFiles(t *testing.T) {
	files, err := guest{
		name:     "1e3",
		address:  netip.MustParseAddr("10.213.0.11"),
		gateway:  netip.MustParseAddr("10.213.0.1"),
		pods:     netip.MustParsePrefix("10.244.0.0/16"),
		ownPods:  netip.MustParsePrefix("10.244.1.0/24"),
		userData: []byte("secret"),
	}.files()
	require.NoError(t, err)

	content := map[string]string{}
	for _, file := range files {
		content[filepath.Base(file.path)] = string(file.content)
		if strings.Contains(string(file.content), "secret") {
			require.Equal(t, fs.FileMode(0o600), file.mode, file.path)
		}
	}
	require.JSONEq(t, `{"instance-id": "1e3", "local-hostname": "1e3"}`, content["meta-data"])
	require.Contains(t, content["10-slipway.conflist"], `"subnet": "10.244.1.0/24"`)
	require.Contains(t, content["masquerade.nft"], "ip saddr 10.244.1.0/24 ip daddr != 10.244.0.0/16 masquerade")
	require.Equal(t, "nameserver 10.213.0.1\n", content["resolv.conf"])
}

func TestBootstrapLogTail(t *testing.T) {
	newDisk := func(t *testing.T) disk {
		d := disk{container.Container{Bundle: t.TempDir()}}
		require.NoError(t, exactmode.MkdirAll(filepath.Dir(d.bootstrapLog())))
		return d
	}
	t.Run("keeps only whole lines of a long log", func(t *testing.T) {
		d := newDisk(t)
		require.NoError(t, os.WriteFile(d.bootstrapLog(), []byte(strings.Repeat("x", 1<<20)+"\nlast\n"), 0o600))
		require.Equal(t, "last\n", d.bootstrapLogTail())
	})
	t.Run("follows no link out of the machine", func(t *testing.T) {
		d, hostDir := newDisk(t), t.TempDir()
		require.NoError(t, os.WriteFile(filepath.Join(hostDir, filepath.Base(cloudInitLog)), []byte("the host's"), 0o600))
		require.NoError(t, os.Remove(filepath.Dir(d.bootstrapLog())))
		require.NoError(t, os.Symlink(hostDir, filepath.Dir(d.bootstrapLog())))
		require.Empty(t, d.bootstrapLogTail())
	})
	t.Run("does not wait on a pipe", func(t *testing.T) {
		d := newDisk(t)
		require.NoError(t, unix.Mkfifo(d.bootstrapLog(), 0o600))
		require.Empty(t, d.bootstrapLogTail())
	})
}
