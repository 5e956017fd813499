package sites

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/slipway-k8s/slipway/test/harness"
)

// libvirtd is a real one on loopback. It has only its test driver, which makes a host of each XML file that a URI names.
type libvirtd struct{ dir, address string }

func startLibvirtd(t *testing.T, auth string) libvirtd {
	t.Helper()
	const program, nobody = "/usr/sbin/libvirtd", 65534
	_, err := os.Stat(program)
	harness.Need(t, err == nil, "this test needs libvirtd; run: apt-get install --no-install-recommends libvirt-daemon")
	// Not t.TempDir, which another user cannot enter.
	dir, err := os.MkdirTemp("", "slipway-libvirtd-")
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, os.RemoveAll(dir)) })
	d := libvirtd{dir: dir, address: freeAddress(t)}
	_, port, _ := net.SplitHostPort(d.address)
	config := d.write(t, fmt.Sprintf("listen_tls = 0\nlisten_tcp = 1\nlisten_addr = \"127.0.0.1\"\ntcp_port = %q\nauth_tcp = %q\nunix_sock_dir = %q\n", port, auth, dir))

	cmd := exec.CommandContext(context.Background(), program, "--listen", "--config", config, "--pid-file", filepath.Join(dir, "pid"))
	// With no folder of drivers, it loads none that would look at this machine.
	cmd.Env = []string{"HOME=" + dir, "XDG_RUNTIME_DIR=" + dir, "LIBVIRT_DRIVER_DIR=" + dir}
	if os.Geteuid() == 0 {
		require.NoError(t, os.Chown(dir, nobody, nobody))
		cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	}
	require.NoError(t, cmd.Start())
	t.Cleanup(func() {
		assert.NoError(t, cmd.Process.Kill())
		_ = cmd.Wait()
	})
	harness.Eventually(t, func(c *assert.CollectT) {
		socket, err := new(net.Dialer).DialContext(t.Context(), "tcp", d.address)
		require.NoError(c, err)
		assert.NoError(c, socket.Close())
	})
	return d
}

func freeAddress(t *testing.T) string {
	t.Helper()
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(t, err)
	require.NoError(t, listener.Close())
	return listener.Addr().String()
}

func (d libvirtd) write(t *testing.T, content string) string {
	t.Helper()
	file, err := os.CreateTemp(d.dir, "file-")
	require.NoError(t, err)
	_, err = file.WriteString(content)
	require.NoError(t, err)
	require.NoError(t, file.Chmod(0o644))
	require.NoError(t, file.Close())
	return file.Name()
}

// host returns the URI of one with 8 processors, 64Gi of memory, and more in libvirt's XML. Each pool holds 100Gi.
func (d libvirtd) host(t *testing.T, more string) string {
	t.Helper()
	return "test+tcp://" + d.address + d.write(t, `<node><memory>67108864</memory>
<cpu><nodes>1</nodes><sockets>1</sockets><cores>8</cores><threads>1</threads><active>8</active></cpu>`+more+`</node>`)
}
