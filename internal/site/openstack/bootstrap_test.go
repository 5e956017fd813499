package openstack_test

import (
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/slipway-k8s/slipway/test/harness"
)

// mountWith runs the script where nothing but awk is real, and returns the commands that would have changed something.
func mountWith(t *testing.T, stubs map[string]string, args ...string) harness.Result {
	t.Helper()
	bin := t.TempDir()
	awk, err := exec.LookPath("awk")
	require.NoError(t, err)
	require.NoError(t, os.Symlink(awk, filepath.Join(bin, "awk")))
	all := map[string]string{
		"mountpoint": "exit 1", "lsblk": `printf '/dev/vda 100\n/dev/vdb 50\n/dev/vdc 100\n/dev/vdd 100\n'`,
		"blkid": `[ "$2" = /dev/vda ] || exit 2`, "tee": `read -r line; echo "tee $* $line"`,
	}
	for _, name := range []string{"mkdir", "systemctl", "mkfs.ext4", "mount", "rmdir"} {
		all[name] = `echo "` + name + ` $*"`
	}
	maps.Copy(all, stubs)
	for name, body := range all {
		require.NoError(t, os.WriteFile(filepath.Join(bin, name), []byte("#!/bin/sh\n"+body+"\n"), 0o755))
	}
	cmd := exec.CommandContext(t.Context(), "/bin/sh", append([]string{"mount-volume.sh"}, args...)...)
	cmd.Env = []string{"PATH=" + bin}
	return harness.Exec(t, cmd)
}

func TestOnlyABlankDiskOfTheRightSizeIsFormatted(t *testing.T) {
	require.Equal(t, harness.Result{Stdout: `mkdir -p /data
systemctl stop runtime
mkfs.ext4 -q -L label -d /data /dev/vdc
tee -a /etc/fstab LABEL=label /data ext4 defaults 0 2
mount /dev/vdc /data
rmdir /data/lost+found
systemctl start runtime
`}, mountWith(t, nil, "100", "label", "/data", "runtime"))

	plain := mountWith(t, nil, "50", "label", "/data")
	require.Zero(t, plain.Code)
	require.NotContains(t, plain.Stdout, "systemctl")
	require.Zero(t, mountWith(t, map[string]string{"mountpoint": "exit 0"}, "100", "label", "/data"), "a second run does nothing")
	for _, stubs := range []map[string]string{{"blkid": "exit 0"}, {"blkid": "exit 8"}, {"lsblk": "echo /dev/vdb 1000"}} {
		require.Equal(t, harness.Result{Code: 1, Stderr: "error: there is no blank disk of 100 bytes for /data\n"}, mountWith(t, stubs, "100", "label", "/data"))
	}
	failed := mountWith(t, map[string]string{"mkfs.ext4": "exit 1"}, "100", "label", "/data")
	require.Equal(t, harness.Result{Code: 1, Stdout: "mkdir -p /data\n"}, failed)
}

func TestFlatcarsCommandNamesTheNodeAfterItsServer(t *testing.T) {
	harness.Need(t, runtime.GOOS == "linux", "the command needs GNU sed")
	s := newScene(t)
	s.images[0].Spec.OS = "flatcar"
	rendered, dir := provider.Render(s.start().Revision), t.TempDir()
	config, metadata := filepath.Join(dir, "kubeadm.yml"), filepath.Join(dir, "metadata")
	run := func(variables string) int {
		require.NoError(t, os.WriteFile(config, []byte(asYAML(t, rendered.Registration)), 0o600))
		require.NoError(t, os.WriteFile(metadata, []byte(variables), 0o600))
		command := strings.NewReplacer("/etc/kubeadm.yml", config, "/run/metadata/flatcar", metadata).Replace(rendered.Commands[0])
		return harness.Exec(t, exec.CommandContext(t.Context(), "bash", "-ec", command)).Code
	}
	require.NotZero(t, run(""), "a node would get a wrong provider ID for life")
	require.Zero(t, run("COREOS_OPENSTACK_INSTANCE_UUID="+someID+"\nCOREOS_OPENSTACK_HOSTNAME=prod-web-abcde.novalocal\n"))
	filled, err := os.ReadFile(config)
	require.NoError(t, err)
	require.YAMLEq(t, `{name: prod-web-abcde, kubeletExtraArgs: [{name: cloud-provider, value: external}, {name: provider-id, value: "openstack:///`+someID+`"}]}`, string(filled))
}
