package nodeimage

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

func fakeFolder(t *testing.T, version string) string {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "node binaries")
	for _, name := range folderBinaries {
		writeProgram(t, filepath.Join(dir, name), fakeBinary(name, version))
	}
	return dir
}

func TestFolderVersionComesFromTheBinaries(t *testing.T) {
	dir := fakeFolder(t, "1.34.3")
	for _, want := range []wanted{"", "1.34", "1.34.3"} {
		folder, problems := openFolder(t.Context(), dir, want)
		require.Empty(t, problems)
		require.Equal(t, "1.34.3", folder.version)
	}
}

func TestBadFolderIsRefused(t *testing.T) {
	remove := func(names ...string) func(*testing.T, string) {
		return func(t *testing.T, dir string) {
			for _, name := range names {
				require.NoError(t, os.RemoveAll(filepath.Join(dir, name)))
			}
		}
	}
	replace := func(name string, content []byte) func(*testing.T, string) {
		return func(t *testing.T, dir string) { writeProgram(t, filepath.Join(dir, name), content) }
	}
	tests := []struct {
		name    string
		holds   string
		want    wanted
		damage  func(t *testing.T, dir string)
		mention string
	}{
		{"absent", "1.34.3", "", remove(""), "cannot read the folder"},
		{"several missing", "1.34.3", "", remove("kubelet", "etcd", "pause"), "lacks kubelet, etcd, pause"},
		{"another patch", "1.34.30", "1.34.3", remove(), "holds Kubernetes 1.34.30, not 1.34.3"},
		{"another minor", "1.34.3", "1.33", remove(), "holds Kubernetes 1.34.3, not 1.33"},
		{"unsupported", "1.29.1", "", remove(), "choose a version from 1.30"},
		{"pre-release", "1.35.0-rc.1", "", remove(), "v1.35.0-rc.1, which is not a release"},
		{"mixed", "1.34.3", "", replace("kube-proxy", fakeBinary("kube-proxy", "1.33.4")), "kube-proxy is version 1.33.4, but kubelet is 1.34.3"},
		{"cannot run", "1.34.3", "", replace("kubelet", []byte("<html>")), "exec format error"},
		{"not Kubernetes", "1.34.3", "", replace("kubectl", []byte("#!/bin/sh\necho hello")), `kubectl reports no version, but "hello"`},
		{"not executable", "1.34.3", "", func(t *testing.T, dir string) {
			require.NoError(t, os.Chmod(filepath.Join(dir, "coredns"), 0o644))
		}, "not executable files: coredns"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			dir := fakeFolder(t, tt.holds)
			tt.damage(t, dir)
			_, problems := openFolder(t.Context(), dir, tt.want)
			requireRefused(t, refuse(problems...), tt.mention)
		})
	}
}

func TestReplacedBinaryIsNoticed(t *testing.T) {
	dir := fakeFolder(t, "1.34.3")
	key := func() string {
		folder, problems := openFolder(t.Context(), dir, "")
		require.Empty(t, problems)
		return folder.key()
	}
	before := key()
	require.Equal(t, before, key())

	// The same size and time, as a package manager might leave it.
	etcd, next := filepath.Join(dir, "etcd"), filepath.Join(dir, "next")
	writeProgram(t, next, fakeBinary("ETCD", "1.34.3"))
	modified := stat(t, etcd).ModTime()
	require.NoError(t, os.Chtimes(next, modified, modified))
	require.NoError(t, os.Rename(next, etcd))

	require.NotEqual(t, before, key())
}
