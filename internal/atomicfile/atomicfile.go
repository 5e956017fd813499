// Package atomicfile replaces a file in one step, so that no reader sees half of it.
package atomicfile

import (
	"io/fs"
	"os"
)

// Write gives a file the content and exactly the mode, whatever the umask.
func Write(path string, content []byte, mode fs.FileMode) error {
	return Replace(path, mode, func(file *os.File) error {
		_, err := file.Write(content)
		return err
	})
}
