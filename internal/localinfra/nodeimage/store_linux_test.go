package nodeimage

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestEmptyStoreIsReadWithoutBeingMade(t *testing.T) {
	site := t.TempDir()

	images, err := Open(site).List()
	require.NoError(t, err)
	require.Empty(t, images)
	_, err = Open(site).Get("debian-13-kube-v1.34.3-0123456789ab")
	require.ErrorIs(t, err, ErrNotFound)

	require.Empty(t, entryNames(t, site))
}

func TestImagePathsAreAbsolute(t *testing.T) {
	site := t.TempDir()
	t.Chdir(site)
	s := Open(".")
	r := record{Ref: "one", Version: "1.34.3", OS: "debian", Arch: "arm64", Layers: []string{"top", "bottom"}, ContainerStore: "c"}
	require.NoError(t, lockedBuilder(t, s).writeJSON(s.recordPath(r.Ref), r))

	images, err := s.List()

	require.NoError(t, err)
	require.Equal(t, []Image{{
		Ref: "one", Version: "1.34.3", OS: "debian", Arch: "arm64",
		Layers:         []string{site + "/images/layers/top", site + "/images/layers/bottom"},
		ContainerStore: site + "/images/stores/c/containerd",
	}}, images)
}

func TestRefCannotLeaveTheStore(t *testing.T) {
	s := Open(t.TempDir())
	require.NoError(t, writeFile(s.path("outside.json"), []byte("{}")))
	for _, ref := range []string{"../outside", s.path("outside"), "", ".", "a\x00"} {
		_, err := s.Get(ref)
		require.ErrorIs(t, err, ErrNotFound, "%q", ref)
	}
}

func TestDamagedRecordIsNotMistakenForAMissingOne(t *testing.T) {
	s := Open(t.TempDir())
	require.NoError(t, writeFile(s.recordPath("one"), []byte("{")))

	_, err := s.Get("one")

	require.ErrorContains(t, err, "delete it and build again")
	require.NotErrorIs(t, err, ErrNotFound)
}

func TestBuildsWaitForEachOther(t *testing.T) {
	s := Open(t.TempDir())
	lockedBuilder(t, s)
	require.NoError(t, writeFile(s.path("staging", "work"), nil))
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	second := &builder{store: s, report: func(line string) {
		require.Contains(t, line, "Waiting")
		cancel()
	}}

	_, err := second.begin(ctx)

	require.ErrorIs(t, err, context.Canceled)
	require.FileExists(t, s.path("staging", "work"))
}

func TestHalfMadeDirectoryNeverAppears(t *testing.T) {
	s := Open(t.TempDir())
	require.NoError(t, writeFile(s.path("staging", "left-by-a-crash"), nil))
	b := lockedBuilder(t, s)
	require.Empty(t, entryNames(t, s.path("staging")))

	failure := errors.New("disk full")
	err := b.ensureDir(s.path("layers", "x"), func(dir string) error {
		return errors.Join(writeFile(filepath.Join(dir, "half"), nil), failure)
	})

	require.ErrorIs(t, err, failure)
	require.Empty(t, entryNames(t, s.path("layers")))
}

func TestSeedingSharesAllButTheDatabases(t *testing.T) {
	const (
		database = "io.containerd.metadata.v1.bolt/meta.db"
		snapshot = "io.containerd.snapshotter.v1.overlayfs/snapshots/1/fs"
	)
	image, dst := Image{ContainerStore: t.TempDir()}, t.TempDir()
	src := image.ContainerStore
	require.NoError(t, writeFile(filepath.Join(src, database), []byte("bolt")))
	require.NoError(t, writeFile(filepath.Join(src, snapshot, "tmp/meta.db"), nil))
	require.NoError(t, os.Chmod(filepath.Join(src, snapshot, "tmp"), fs.ModeSticky|0o777))
	require.NoError(t, os.Symlink("/nowhere", filepath.Join(src, snapshot, "link")))

	require.NoError(t, image.SeedContainerStore(dst))

	require.Equal(t, "bolt", readFile(t, dst, database))
	require.False(t, os.SameFile(stat(t, src, database), stat(t, dst, database)))
	require.True(t, os.SameFile(stat(t, src, snapshot, "tmp/meta.db"), stat(t, dst, snapshot, "tmp/meta.db")))
	require.Equal(t, fs.ModeDir|fs.ModeSticky|0o777, stat(t, dst, snapshot, "tmp").Mode())
	require.Equal(t, fs.ModeSymlink, stat(t, dst, snapshot, "link").Mode().Type())
	require.ErrorContains(t, image.SeedContainerStore(dst), "not empty")
}

func TestCopyingToAnotherFileSystemKeepsEachKindOfEntry(t *testing.T) {
	src, dst := t.TempDir(), t.TempDir()
	writeProgram(t, filepath.Join(src, "setuid"), []byte("program"))
	require.NoError(t, os.Chmod(filepath.Join(src, "setuid"), fs.ModeSetuid|0o755))
	require.NoError(t, os.Symlink("setuid", filepath.Join(src, "link")))
	require.NoError(t, syscall.Mkfifo(filepath.Join(src, "fifo"), 0o640))

	for _, name := range entryNames(t, src) {
		require.NoError(t, copyNode(filepath.Join(src, name), filepath.Join(dst, name)))
		require.Equal(t, stat(t, src, name).Mode(), stat(t, dst, name).Mode(), name)
	}
	require.Equal(t, "program", readFile(t, dst, "link"))
}
