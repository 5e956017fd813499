package nodeimage

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

// SeedContainerStore fills dst, which must be empty or absent, with a
// containerd data directory that holds the image's container images.
//
// containerd never rewrites a blob or an unpacked layer, so those are hard
// links and take no space. Only its databases are copied. If dst is on another
// file system, everything is.
func (i Image) SeedContainerStore(dst string) error {
	if err := cloneContainerStore(i.ContainerStore, dst); err != nil {
		return fmt.Errorf("seeding %s from node image %s: %w", dst, i.Ref, err)
	}
	return nil
}

func cloneContainerStore(src, dst string) error {
	if entries, _ := os.ReadDir(dst); len(entries) > 0 {
		return errors.New("the directory is not empty")
	}
	return filepath.WalkDir(src, func(from string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		rel, err := filepath.Rel(src, from)
		if err != nil {
			return err
		}
		to := filepath.Join(dst, rel)
		if entry.IsDir() || isDatabase(rel) {
			return copyNode(from, to)
		}
		err = os.Link(from, to)
		if errors.Is(err, syscall.EXDEV) {
			return copyNode(from, to)
		}
		return err
	})
}

// isDatabase tells containerd's own files, PLUGIN/NAME.db, from any that an
// image happens to hold further down.
func isDatabase(rel string) bool {
	ok, _ := filepath.Match(filepath.Join("*", "*.db"), rel)
	return ok
}

func copyFile(from, to string, mode fs.FileMode) error {
	src, err := os.Open(from)
	if err != nil {
		return err
	}
	defer src.Close() //nolint:errcheck // only read
	dst, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	_, err = io.Copy(dst, src)
	return errors.Join(err, dst.Chmod(mode), dst.Close())
}
