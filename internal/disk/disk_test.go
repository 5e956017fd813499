package disk_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/slipway-k8s/slipway/internal/disk"
	"github.com/slipway-k8s/slipway/internal/disk/disktest"
	"github.com/slipway-k8s/slipway/test/harness"
)

type files = map[string][]byte

func write(t *testing.T, content []byte) string {
	t.Helper()
	name := filepath.Join(t.TempDir(), "file")
	require.NoError(t, os.WriteFile(name, content, 0o600))
	return name
}

// withFooter moves a VMDK's header to where ESXi writes it.
func withFooter(t *testing.T, name string) string {
	t.Helper()
	content, err := os.ReadFile(name)
	require.NoError(t, err)
	content = slices.Concat(content, content[:512], make([]byte, 512))
	copy(content[56:], slices.Repeat([]byte{0xff}, 8))
	return write(t, content)
}

func TestEachFormatIsLookedInto(t *testing.T) {
	raw := disktest.Raw(t, "1.34.3")
	streamed := disktest.Convert(t, raw, "vmdk", "-o", "subformat=streamOptimized")
	ova := filepath.Join(t.TempDir(), "disk.ova")
	harness.MustExec(t, exec.CommandContext(t.Context(), "tar", "--format=ustar", "-cf", ova, "-C", filepath.Dir(write(t, nil)), "file", "-C", filepath.Dir(streamed), "disk.vmdk"))
	for name, path := range map[string]string{
		"raw": raw, "qcow2": disktest.Convert(t, raw, "qcow2"), "qcow2 of version 2": disktest.Convert(t, raw, "qcow2", "-o", "compat=0.10"),
		"deflated": disktest.Convert(t, raw, "qcow2", "-c"), "zstd": disktest.Convert(t, raw, "qcow2", "-c", "-o", "compression_type=zstd"),
		"VMDK": disktest.Convert(t, raw, "vmdk"), "streamed VMDK": streamed, "OVA": ova,
		"streamed VMDK with a footer": withFooter(t, streamed),
	} {
		contents, err := disk.Inspect(t.Context(), path)
		require.NoError(t, err, name)
		assert.Equal(t, disk.Contents{Kubelet: "1.34.3", Arch: "amd64", OS: "ubuntu"}, contents, name)
	}
}

func TestRockysXFSIsLookedInto(t *testing.T) {
	image := write(t, nil)
	require.NoError(t, os.Truncate(image, 320<<20))
	prototype := fmt.Sprintf("none\n0 0\nd--755 0 0\nusr d--755 0 0\nbin d--755 0 0\nkubelet ---755 0 0 %s\n$\nlib d--755 0 0\nos-release ---644 0 0 %s\n$\n$\n$\n",
		write(t, disktest.Kubelet("1.33.4")), write(t, []byte(`ID="rocky"`+"\n")))
	disktest.Run(t, "mkfs.xfs", "-q", "-p", write(t, []byte(prototype)), image)
	contents, err := disk.Inspect(t.Context(), image)
	require.NoError(t, err)
	assert.Equal(t, disk.Contents{Kubelet: "1.33.4", Arch: "amd64", OS: "rocky"}, contents)
}

func TestTheVersionIsFoundInAStrippedProgram(t *testing.T) {
	dir := t.TempDir()
	for name, content := range map[string]string{
		"go.mod":              "module k8s.io/kubernetes\n",
		"cmd/kubelet/main.go": "package main\nvar gitVersion = \"v0.0.0-master\"\nfunc main() { println(gitVersion, \"v1.72.1\") }\n",
	} {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o700))
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600))
	}
	build := exec.CommandContext(t.Context(), "go", "build", "-C", dir, "-ldflags=-s -w -X main.gitVersion=v1.35.9+vendor.1", "./cmd/kubelet")
	build.Env = append(os.Environ(), "GOOS=linux", "GOWORK=off")
	harness.MustExec(t, build)
	program, err := os.ReadFile(filepath.Join(dir, "kubelet"))
	require.NoError(t, err)
	contents, err := disk.Inspect(t.Context(), disktest.Ext4(t, "8M", files{"opt/bin/kubelet": program}))
	require.NoError(t, err)
	assert.Equal(t, "1.35.9", contents.Kubelet)
}

func TestAVersionIsFoundAcrossTwoReads(t *testing.T) {
	head := disktest.Kubelet("")
	for short := range 9 {
		program := slices.Concat(head, make([]byte, 1<<20-len(head)-short), []byte("v1.34.3\x00"))
		contents, err := disk.Inspect(t.Context(), disktest.Ext4(t, "4M", files{"usr/bin/kubelet": program}))
		require.NoError(t, err)
		require.Equal(t, "1.34.3", contents.Kubelet)
	}
}

func TestWhatCannotBeToldIsNeverGuessed(t *testing.T) {
	ubuntu, kubelet := []byte("ID=ubuntu\n"), disktest.Kubelet("1.34.3")
	stock := disktest.Ext4(t, "4M", files{"etc/os-release": ubuntu})
	for want, path := range map[string]string{
		"no kubelet was found":           write(t, []byte("<html>")),
		"a partition has LVM":            disktest.Partitioned(t, stock, write(t, append(make([]byte, 512), "LABELONE"...))),
		"the kubelets 1.34.3 and 1.33.4": disktest.Ext4(t, "4M", files{"usr/bin/kubelet": kubelet, "opt/bin/kubelet": disktest.Kubelet("1.33.4")}),
		"it holds 2 versions":            disktest.Ext4(t, "4M", files{"usr/bin/kubelet": append(kubelet, "v1.20.0\x00"...)}),
		"it is not a kubelet":            disktest.Ext4(t, "4M", files{"usr/bin/kubelet": []byte("#!/bin/sh\necho v1.34.3\x00")}),
	} {
		_, err := disk.Inspect(t.Context(), path)
		require.ErrorIs(t, err, disk.ErrUnreadable, want)
		require.ErrorContains(t, err, want)
	}

	layered := filepath.Join(t.TempDir(), "layered.qcow2")
	disktest.Run(t, "qemu-img", "create", "-q", "-f", "qcow2", "-F", "raw", "-b", disktest.Raw(t, "1.34.3"), layered)
	for want, path := range map[string]string{"ubuntu with no kubelet": disktest.Partitioned(t, stock), "needs another file": layered} {
		_, err := disk.Inspect(t.Context(), path)
		require.ErrorContains(t, err, want)
		require.NotErrorIs(t, err, disk.ErrUnreadable)
	}

	ended, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := disk.Inspect(ended, stock)
	require.ErrorIs(t, err, context.Canceled)
}

func TestACutImageGivesItsVersionOrAnError(t *testing.T) {
	whole, err := os.ReadFile(disktest.Convert(t, disktest.Raw(t, "1.34.3"), "qcow2", "-c"))
	require.NoError(t, err)
	random := rand.New(rand.NewPCG(1, 2))
	for range 50 {
		if contents, err := disk.Inspect(t.Context(), write(t, whole[:random.IntN(len(whole))])); err == nil {
			require.Equal(t, "1.34.3", contents.Kubelet)
		}
	}
}

func TestAKubeletBehindALinkIsNotTakenForNone(t *testing.T) {
	for target, want := range map[string]string{"srv/kubelet": "", "opt/bin/kubelet": "1.34.3"} {
		image := disktest.Ext4(t, "4M", files{"etc/os-release": []byte("ID=ubuntu\n"), "usr/bin/sh": nil, target: disktest.Kubelet("1.34.3")})
		disktest.Run(t, "debugfs", "-w", "-R", "symlink /usr/bin/kubelet /"+target, image)
		contents, err := disk.Inspect(t.Context(), image)
		if assert.Equal(t, want, contents.Kubelet); want == "" {
			assert.ErrorIs(t, err, disk.ErrUnreadable)
		}
	}
}
