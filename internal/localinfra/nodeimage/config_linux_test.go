package nodeimage

import (
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
	kubelet "k8s.io/kubelet/config/v1beta1"
	"sigs.k8s.io/yaml"
)

func TestConfigLayer(t *testing.T) {
	layer, err := newConfigLayer(nodeSettings{SandboxImage: pauseImage})
	require.NoError(t, err)
	dir := t.TempDir()
	defer syscall.Umask(syscall.Umask(0o077))
	require.NoError(t, layer.write(dir))

	t.Run("containerd uses kubeadm's pause image", func(t *testing.T) {
		require.Contains(t, readFile(t, dir, "etc/containerd/config.toml"), `sandbox_image = "`+pauseImage+`"`)
	})
	t.Run("the kubelet knows every key of its drop-in", func(t *testing.T) {
		var config kubelet.KubeletConfiguration
		require.NoError(t, yaml.UnmarshalStrict([]byte(readFile(t, dir, "etc/kubernetes/kubelet.conf.d/10-slipway.conf")), &config))
		require.Equal(t, new(false), config.FailCgroupV1)
	})
	t.Run("the kubelet is enabled and HAProxy masked", func(t *testing.T) {
		require.Contains(t, readFile(t, dir, "etc/systemd/system/multi-user.target.wants/kubelet.service"), "/etc/default/kubelet")
		target, err := os.Readlink(filepath.Join(dir, "etc/systemd/system/haproxy.service"))
		require.NoError(t, err)
		require.Equal(t, "/dev/null", target)
	})
	t.Run("the umask does not hide /etc from a node's users", func(t *testing.T) {
		require.Equal(t, fs.FileMode(0o755), stat(t, dir, "etc").Mode().Perm())
		require.Equal(t, fs.FileMode(0o644), stat(t, dir, "etc/containerd/config.toml").Mode().Perm())
	})
	t.Run("other settings give another name", func(t *testing.T) {
		other, err := newConfigLayer(nodeSettings{SandboxImage: "registry.k8s.io/pause:3.10"})
		require.NoError(t, err)
		require.NotEqual(t, layer.name(), other.name())
	})
}
