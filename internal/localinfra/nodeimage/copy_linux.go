package nodeimage

import (
	"errors"
	"io/fs"
	"os"
	"strings"

	"golang.org/x/sys/unix"
)

// xattrMax is the kernel's limit on both an attribute and the list of names.
const xattrMax = 64 << 10

// copyNode copies one directory entry, without its children. Owners, device
// nodes and extended attributes are kept, because unpacked layers use them:
// overlayfs marks deleted files with a device and replaced directories with an
// attribute.
func copyNode(from, to string) error {
	info, err := os.Lstat(from)
	if err != nil {
		return err
	}
	var stat unix.Stat_t
	if err := unix.Lstat(from, &stat); err != nil {
		return &fs.PathError{Op: "lstat", Path: from, Err: err}
	}
	switch info.Mode().Type() {
	case fs.ModeSymlink:
		target, err := os.Readlink(from)
		if err != nil {
			return err
		}
		if err := os.Symlink(target, to); err != nil {
			return err
		}
		return os.Lchown(to, int(stat.Uid), int(stat.Gid))
	case fs.ModeDir:
		err = os.MkdirAll(to, 0o700)
	case 0:
		err = copyFile(from, to, 0o600)
	default:
		err = os.NewSyscallError("mknod "+to, unix.Mknod(to, stat.Mode, int(stat.Rdev)))
	}
	if err != nil {
		return err
	}
	// Changing the owner clears the setuid bit and capabilities, so it goes first.
	if err := os.Chown(to, int(stat.Uid), int(stat.Gid)); err != nil {
		return err
	}
	if err := os.Chmod(to, info.Mode()); err != nil {
		return err
	}
	return copyXattrs(from, to)
}

func copyXattrs(from, to string) error {
	if size, err := unix.Listxattr(from, nil); size == 0 || errors.Is(err, unix.ENOTSUP) {
		return nil
	}
	buf := make([]byte, xattrMax)
	size, err := unix.Listxattr(from, buf)
	if err != nil {
		return &fs.PathError{Op: "listxattr", Path: from, Err: err}
	}
	for name := range strings.SplitSeq(strings.TrimSuffix(string(buf[:size]), "\x00"), "\x00") {
		size, err := unix.Getxattr(from, name, buf)
		if err == nil {
			err = unix.Setxattr(to, name, buf[:size], 0)
		}
		if err != nil {
			return &fs.PathError{Op: "copy attribute " + name + " of", Path: from, Err: err}
		}
	}
	return nil
}
