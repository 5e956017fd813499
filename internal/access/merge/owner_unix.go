//go:build unix

package merge

import (
	"os"
	"syscall"
)

// keepOwner gives a new file the owner of the one at a path. Under sudo, it has to stay the user's.
func keepOwner(file *os.File, path string) error {
	if info, err := os.Stat(path); err == nil && os.Geteuid() == 0 {
		if stat, ok := info.Sys().(*syscall.Stat_t); ok {
			return file.Chown(int(stat.Uid), int(stat.Gid))
		}
	}
	return nil
}
