// Package exactmode makes files and directories whose modes do not depend on
// the umask. Those in a layer or on a disk are seen by a machine's users, and
// an upper directory's mode replaces that of the one below it.
package exactmode

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// MkdirAll makes what is missing of dir, with mode 0755.
func MkdirAll(dir string) error {
	if _, err := os.Stat(dir); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := MkdirAll(filepath.Dir(dir)); err != nil {
		return err
	}
	if err := os.Mkdir(dir, 0o755); err != nil {
		return err
	}
	return os.Chmod(dir, 0o755)
}

// WriteFile writes a file, and makes its directory as MkdirAll does.
func WriteFile(path string, content []byte, mode fs.FileMode) error {
	if err := MkdirAll(filepath.Dir(path)); err != nil {
		return err
	}
	if err := os.WriteFile(path, content, mode); err != nil {
		return err
	}
	return os.Chmod(path, mode)
}
