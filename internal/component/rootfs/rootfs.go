// Package rootfs unpacks an image's files, and nothing outside their folder.
package rootfs

import (
	"archive/tar"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
)

// Limits on an image. A manager's has some 100 MiB in 2,000 files.
const (
	maxBytes   = 2 << 30
	maxEntries = 200_000
)

// Unpack writes a flattened image into an empty folder. Files lose their owners
// and special bits, and devices are left out.
func Unpack(files io.Reader, dir string) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()

	// Links come last, so that nothing is written through one, and a hard link finds its target.
	var hardLinks, symlinks []*tar.Header
	archive, size := tar.NewReader(files), int64(0)
	for entries := 0; ; entries++ {
		entry, err := archive.Next()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return err
		}
		if size += min(entry.Size, maxBytes+1); size > maxBytes || entries == maxEntries {
			return fmt.Errorf("it has over %d GiB or %d files, far more than a manager needs", maxBytes>>30, maxEntries)
		}
		if entry.Name, err = inside(entry.Name); err != nil {
			return err
		}
		switch entry.Typeflag {
		case tar.TypeDir:
			err = root.MkdirAll(entry.Name, 0o755)
		case tar.TypeReg:
			err = write(root, entry, archive)
		case tar.TypeLink:
			hardLinks = append(hardLinks, entry)
		case tar.TypeSymlink:
			symlinks = append(symlinks, entry)
		}
		if err != nil {
			return err
		}
	}
	for _, entry := range append(hardLinks, symlinks...) {
		if err := link(root, entry); err != nil {
			return err
		}
	}
	return nil
}

// inside returns a name in an archive as a path below its root.
func inside(name string) (string, error) {
	cleaned := path.Clean(strings.TrimLeft(name, "/"))
	if !filepath.IsLocal(cleaned) {
		return "", fmt.Errorf("the name %q leads outside it", name)
	}
	return cleaned, nil
}

func write(root *os.Root, entry *tar.Header, content io.Reader) error {
	if err := root.MkdirAll(path.Dir(entry.Name), 0o755); err != nil {
		return err
	}
	file, err := root.OpenFile(entry.Name, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o644|fs.FileMode(entry.Mode)&0o111)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	return errors.Join(err, file.Sync(), file.Close())
}

func link(root *os.Root, entry *tar.Header) error {
	err := root.MkdirAll(path.Dir(entry.Name), 0o755)
	if err != nil {
		return err
	}
	if entry.Typeflag == tar.TypeSymlink {
		err = root.Symlink(entry.Linkname, entry.Name)
	} else if entry.Linkname, err = inside(entry.Linkname); err == nil {
		err = root.Link(entry.Linkname, entry.Name)
	}
	// A later layer has put a folder in the link's place, or has removed its target.
	if errors.Is(err, fs.ErrExist) || errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}
