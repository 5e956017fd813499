// Package disktest makes small disk images, with the tools that make real ones.
package disktest

import (
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/diskfs/go-diskfs/partition/gpt"
	"github.com/stretchr/testify/require"

	"github.com/slipway-k8s/slipway/test/harness"
)

// Kubelet has the marks by which an amd64 kubelet is known, and no code.
func Kubelet(version string) []byte {
	return []byte("\x7fELF\x02\x01\x01\x00\x00\x00\x00\x00\x00\x00\x00\x00\x02\x00\x3e\x00path\tk8s.io/kubernetes/cmd/kubelet\n\x00v" + version + "\x00")
}

// Run runs a tool of e2fsprogs, xfsprogs or qemu-utils.
func Run(t testing.TB, tool string, args ...string) {
	t.Helper()
	path, err := exec.LookPath(tool)
	if err != nil {
		path, err = exec.LookPath("/usr/sbin/" + tool)
	}
	harness.Need(t, err == nil, "this test needs Debian's packages e2fsprogs, xfsprogs and qemu-utils")
	harness.MustExec(t, exec.CommandContext(t.Context(), path, args...))
}

// Ext4 returns a file system with some files, by their paths.
func Ext4(t testing.TB, size string, files map[string][]byte) string {
	t.Helper()
	tree, image := t.TempDir(), filepath.Join(t.TempDir(), "ext4")
	for name, content := range files {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(tree, name)), 0o755))
		require.NoError(t, os.WriteFile(filepath.Join(tree, name), content, 0o755))
	}
	Run(t, "mke2fs", "-q", "-t", "ext4", "-b", "4096", "-d", tree, image, size)
	return image
}

// Partitioned returns a raw disk with a GPT, and each file as a partition.
func Partitioned(t testing.TB, volumes ...string) string {
	t.Helper()
	const sector, gap = 512, 1 << 20
	disk, err := os.Create(filepath.Join(t.TempDir(), "disk.raw"))
	require.NoError(t, err)
	table, end := &gpt.Table{LogicalSectorSize: sector, PhysicalSectorSize: sector, ProtectiveMBR: true}, int64(gap)
	for i, name := range volumes {
		volume, err := os.Open(name)
		require.NoError(t, err)
		size, err := io.Copy(io.NewOffsetWriter(disk, end), volume)
		require.NoError(t, errors.Join(err, volume.Close()))
		next := end + (size+gap-1)/gap*gap
		table.Partitions = append(table.Partitions, &gpt.Partition{Index: i + 1, Start: uint64(end / sector), End: uint64(next/sector - 1), Type: gpt.LinuxFilesystem})
		end = next
	}
	require.NoError(t, errors.Join(disk.Truncate(end+gap), table.Write(disk, end+gap), disk.Close()))
	return disk.Name()
}

// Raw returns a disk with Ubuntu's name and a kubelet of a version.
func Raw(t testing.TB, kubeletVersion string) string {
	t.Helper()
	return Partitioned(t, Ext4(t, "4M", map[string][]byte{"usr/bin/kubelet": Kubelet(kubeletVersion), "usr/lib/os-release": []byte("NAME=Ubuntu\nID=ubuntu\n")}))
}

// Convert returns a raw disk in one of qemu-img's formats, with its options.
func Convert(t testing.TB, raw, format string, options ...string) string {
	t.Helper()
	converted := filepath.Join(t.TempDir(), "disk."+format)
	Run(t, "qemu-img", append(append([]string{"convert", "-f", "raw", "-O", format}, options...), raw, converted)...)
	return converted
}

// Qcow2 is Raw in that format.
func Qcow2(t testing.TB, kubeletVersion string) string {
	t.Helper()
	return Convert(t, Raw(t, kubeletVersion), "qcow2")
}
