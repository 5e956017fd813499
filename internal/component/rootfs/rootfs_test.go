package rootfs

import (
	"archive/tar"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func archiveOf(t *testing.T, entries ...tar.Header) *bytes.Buffer {
	t.Helper()
	var files bytes.Buffer
	archive := tar.NewWriter(&files)
	for _, entry := range entries {
		var content string
		if entry.Typeflag == tar.TypeReg {
			content = "from the image"
		}
		entry.Size = int64(len(content))
		require.NoError(t, archive.WriteHeader(&entry))
		_, err := archive.Write([]byte(content))
		require.NoError(t, err)
	}
	require.NoError(t, archive.Close())
	return &files
}

func TestAnImageKeepsItsFilesAndLosesItsPowers(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, Unpack(archiveOf(t,
		tar.Header{Typeflag: tar.TypeLink, Name: "twin", Linkname: "/usr/bin/manager"},
		tar.Header{Typeflag: tar.TypeSymlink, Name: "bin", Linkname: "usr/bin"},
		tar.Header{Typeflag: tar.TypeDir, Name: "./usr/", Mode: 0o500},
		tar.Header{Typeflag: tar.TypeReg, Name: "/usr/bin/manager", Mode: 0o4755},
		tar.Header{Typeflag: tar.TypeBlock, Name: "disk", Devmajor: 8},
	), dir))
	for _, name := range []string{"twin", "bin/manager"} {
		info, err := os.Stat(filepath.Join(dir, name))
		require.NoError(t, err)
		assert.Equal(t, fs.FileMode(0o700), info.Mode()&(fs.ModeSetuid|0o700))
	}
	assert.NoFileExists(t, filepath.Join(dir, "disk"))
}

func TestAHugeImageIsRefusedBeforeItIsWritten(t *testing.T) {
	var files bytes.Buffer
	require.NoError(t, tar.NewWriter(&files).WriteHeader(&tar.Header{Name: "huge", Size: maxBytes + 1}))
	require.ErrorContains(t, Unpack(&files, t.TempDir()), "over 2 GiB")
}

// snapshot describes all that is in a folder, apart from the image.
func snapshot(t *testing.T, top string) (lines []string) {
	t.Helper()
	require.NoError(t, filepath.WalkDir(top, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.Name() == "image" {
			return cmp.Or(err, fs.SkipDir)
		}
		info, err := entry.Info()
		if err == nil {
			content, _ := os.ReadFile(path)
			lines = append(lines, fmt.Sprint(path, info.Mode(), info.Sys().(*syscall.Stat_t).Nlink, string(content)))
		}
		return err
	}))
	return lines
}

func TestNoArchiveReachesOutsideItsFolder(t *testing.T) {
	random, refused := rand.New(rand.NewPCG(1, 1)), 0
	top := t.TempDir()
	dir := filepath.Join(top, "a", "b", "image")
	require.NoError(t, os.MkdirAll(dir, 0o755))
	for _, bystander := range []string{"x", "a/x", "a/b/x"} {
		require.NoError(t, os.WriteFile(filepath.Join(top, bystander), []byte("the host's"), 0o600))
	}
	before := snapshot(t, top)
	somePath := func() string {
		steps := []string{[]string{"p", "q", "p", "q", "..", top}[random.IntN(6)]}
		for range random.IntN(2) {
			steps = append(steps, []string{"p", "q", "x", ".."}[random.IntN(4)])
		}
		return strings.Join(steps, "/")
	}
	const rounds = 500
	for range rounds {
		entries := make([]tar.Header, 1+random.IntN(4))
		for i := range entries {
			kind := []byte{tar.TypeReg, tar.TypeDir, tar.TypeSymlink, tar.TypeSymlink, tar.TypeLink}[random.IntN(5)]
			entries[i] = tar.Header{Typeflag: kind, Name: somePath(), Linkname: somePath(), Mode: 0o777}
		}
		if Unpack(archiveOf(t, entries...), dir) != nil {
			refused++
		}
		require.Equal(t, before, snapshot(t, top), "%+v", entries)
		require.NoError(t, errors.Join(os.RemoveAll(dir), os.Mkdir(dir, 0o755)))
	}
	assert.Greater(t, refused, rounds/10)
	assert.Less(t, refused, rounds*9/10)
}
