package render_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// useMirror runs the script on a folder that stands for a machine, whose programs only note their arguments.
func useMirror(t *testing.T, path, config string) (read func(path string) string) {
	t.Helper()
	root := t.TempDir()
	const note = "#!/bin/sh\necho \"$*\" >>\"$0.calls\"\n"
	for path, content := range map[string]string{
		path: config, "etc/containerd/certs.d/keep": "", "bin/systemctl": note, "bin/containerd": "#!/bin/sh\necho 'version = 3'\n",
		"bin/ctr": note + "case $* in *list*) printf '%s\\n' registry.k8s.io/pause:3.10 registry.k8s.io/pause@sha256:0 quay.io/other:1; esac\n",
	} {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(root, path)), 0o755))
		require.NoError(t, os.WriteFile(filepath.Join(root, path), []byte(content), 0o755))
	}
	cmd := exec.CommandContext(t.Context(), "sh", "use-mirror.sh", "m.example/c/registry.k8s.io", root)
	cmd.Env = []string{"PATH=" + root + "/bin:/usr/bin:/bin"}
	output, err := cmd.CombinedOutput()
	require.NoError(t, err, string(output))
	return func(path string) string {
		content, err := os.ReadFile(filepath.Join(root, path))
		require.NoError(t, err)
		return strings.ReplaceAll(string(content), root, "")
	}
}

func TestTheMirrorScriptEditsEachFormOfContainerdsSettings(t *testing.T) {
	const path, setting = "etc/containerd/config.toml", "  config_path = \"/etc/containerd/certs.d\"\n"
	for name, test := range map[string]struct{ before, after string }{
		"version 2 without the table": {
			"version = 2\n[plugins.\"io.containerd.grpc.v1.cri\"]\n  sandbox_image = \"registry.k8s.io/pause:3.9\"\n",
			"version = 2\n[plugins.\"io.containerd.grpc.v1.cri\"]\n  sandbox_image = \"m.example/c/registry.k8s.io/pause:3.9\"\n\n[plugins.\"io.containerd.grpc.v1.cri\".registry]\n" + setting,
		},
		"version 2 with it": {
			"version = 2\n  [plugins.\"io.containerd.grpc.v1.cri\".registry]\n    config_path = \"\"\n  [plugins.other]\n    config_path = \"kept\"\n",
			"version = 2\n  [plugins.\"io.containerd.grpc.v1.cri\".registry]\n" + setting + "  [plugins.other]\n    config_path = \"kept\"\n",
		},
		"version 3": {
			"version = 3\n[plugins.'io.containerd.cri.v1.images'.pinned_images]\nsandbox = 'registry.k8s.io/pause:3.10'\n[plugins.'io.containerd.cri.v1.images'.registry]\nconfig_path = ''\n",
			"version = 3\n[plugins.'io.containerd.cri.v1.images'.pinned_images]\nsandbox = 'm.example/c/registry.k8s.io/pause:3.10'\n[plugins.'io.containerd.cri.v1.images'.registry]\n" + setting,
		},
		"none": {"", "version = 3\n\n[plugins.\"io.containerd.cri.v1.images\".registry]\n" + setting},
	} {
		read := useMirror(t, path, test.before)
		require.Equal(t, test.after, read(path), name)
		require.Equal(t, test.after, useMirror(t, path, test.after)(path), "%s, a second time", name)
		require.Equal(t, "--namespace k8s.io images list --quiet\n"+
			"--namespace k8s.io images tag --force registry.k8s.io/pause:3.10 m.example/c/registry.k8s.io/pause:3.10\n", read("bin/ctr.calls"))
	}
}

func TestTheMirrorScriptCopiesSettingsThatAreReadOnly(t *testing.T) {
	read := useMirror(t, "usr/share/containerd/config.toml", "version = 2\nroot = \"/kept\"\n")
	require.Regexp(t, `(?s)/kept.*certs\.d`, read("etc/containerd/config.toml"))
	require.Equal(t, "[Service]\nExecStart=\nExecStart=/bin/containerd\n", read("etc/systemd/system/containerd.service.d/50-slipway-config.conf"))
}
