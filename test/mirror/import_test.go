//go:build bench

package mirror

import (
	"crypto/sha256"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/klauspost/compress/zstd"
	"github.com/stretchr/testify/require"

	"github.com/slipway-k8s/slipway/internal/disk/disktest"
	"github.com/slipway-k8s/slipway/internal/site/proxmox/proxmoxtest"
	"github.com/slipway-k8s/slipway/test/harness"
)

// bigDisk returns a raw disk with a kubelet, and a partition of noise.
func bigDisk(b *testing.B, size int64) string {
	b.Helper()
	noise, err := os.Create(filepath.Join(b.TempDir(), "noise"))
	require.NoError(b, err)
	_, err = io.CopyN(noise, rand.NewChaCha8([32]byte{1}), size)
	require.NoError(b, err)
	require.NoError(b, noise.Close())
	root := disktest.Ext4(b, "4M", map[string][]byte{"usr/bin/kubelet": disktest.Kubelet("1.34.3"), "usr/lib/os-release": []byte("ID=ubuntu\n")})
	return disktest.Partitioned(b, root, noise.Name())
}

// serveCompressed returns a URL and its checksum.
func serveCompressed(b *testing.B, path string) (url, sum string) {
	b.Helper()
	plain, err := os.Open(path)
	require.NoError(b, err)
	defer plain.Close()
	packed, err := os.Create(path + ".zst")
	require.NoError(b, err)
	defer packed.Close()
	hash := sha256.New()
	encoder, err := zstd.NewWriter(io.MultiWriter(packed, hash), zstd.WithEncoderConcurrency(1), zstd.WithLowerEncoderMem(true))
	require.NoError(b, err)
	_, err = io.Copy(encoder, plain)
	require.NoError(b, err)
	require.NoError(b, encoder.Close())
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { http.ServeFile(w, r, packed.Name()) }))
	b.Cleanup(server.Close)
	return server.URL, fmt.Sprintf("%x", hash.Sum(nil))
}

func BenchmarkImport(b *testing.B) {
	server, p := proxmoxtest.New(b), harness.NewPlane(b, harness.Binary(b)).Up(b)
	server.Edit(proxmoxtest.AllowImports)
	example, err := os.ReadFile(filepath.Join(harness.Root(), "examples", "proxmox", "site.yaml"))
	require.NoError(b, err)
	site := p.Write(b, "site.yaml", strings.Replace(string(example), "https://pve.example.org:8006", server.URL, 1))
	p.Must(b, "site", "login", "-f", site, "--from", p.Write(b, "token", proxmoxtest.TokenID+"="+proxmoxtest.Secret), "--ca-file", p.Write(b, "ca.pem", string(server.Authority)))

	idle := peak(b, p.Command("version"))
	for _, size := range []int64{100e6, 1000e6} {
		raw := bigDisk(b, size)
		url, sum := serveCompressed(b, raw)
		for what, args := range map[string][]string{"qcow2 file": {disktest.Convert(b, raw, "qcow2")}, "raw.zst URL": {url, "--sha256", sum}} {
			began := time.Now()
			above := peak(b, p.Command(append([]string{"image", "import", "-f", site, "--work-dir", "work"}, args...)...)) - idle
			if b.Logf("import of a %d MB %s: %d MB above the idle %d MB, in %.1f s", size/1e6, what, above, idle, time.Since(began).Seconds()); above >= 100 {
				b.Error("the target is under 100 MB")
			}
		}
	}
}
