package plane

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

// The lock is a POSIX record lock, not flock: the kernel tells who holds it,
// so there is no PID file to go stale, and no child can inherit it. Its holder
// must never open the file again, since closing that would release it.

func (h Home) lock() (release func(), err error) {
	file, err := os.OpenFile(h.lockFile(), os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	release = func() { _ = file.Close() }
	err = unix.FcntlFlock(file.Fd(), unix.F_SETLK, &unix.Flock_t{Type: unix.F_WRLCK})
	switch {
	case errors.Is(err, unix.EAGAIN), errors.Is(err, unix.EACCES):
		release()
		return nil, refuse("a plane is already running in %s; stop it with \"slipway down\", or set %s to run another", h, HomeVariable)
	case err != nil:
		release()
		return nil, fmt.Errorf("locking %s: %w", h.lockFile(), err)
	}
	return release, nil
}

// InUse reports whether a plane holds the folder's lock.
func (h Home) InUse() bool {
	_, held, _ := h.holder()
	return held
}

// holder returns the process that holds the lock, if any does.
func (h Home) holder() (pid int, held bool, err error) {
	file, err := os.Open(h.lockFile())
	if errors.Is(err, fs.ErrNotExist) {
		return 0, false, nil
	} else if err != nil {
		return 0, false, fmt.Errorf("%w; run as the user who owns the plane", err)
	}
	defer file.Close()

	lock := unix.Flock_t{Type: unix.F_WRLCK}
	if err := unix.FcntlFlock(file.Fd(), unix.F_GETLK, &lock); err != nil {
		return 0, false, fmt.Errorf("reading the lock %s: %w", h.lockFile(), err)
	}
	if lock.Type == unix.F_UNLCK {
		return 0, false, nil
	}
	if lock.Pid <= 0 {
		return 0, true, fmt.Errorf("the plane in %s runs in another container or on another host; run this command there", h)
	}
	return int(lock.Pid), true, nil
}

// checkOwner keeps "sudo slipway up" from filling a user's plane with files
// that the user can no longer read, and from trusting files that they can write.
func checkOwner(h Home, info fs.FileInfo) error {
	if stat, ok := info.Sys().(*syscall.Stat_t); ok && int(stat.Uid) != os.Geteuid() {
		return refuse("%s belongs to user %d; run as that user, or set %s to a folder of your own", h, stat.Uid, HomeVariable)
	}
	if info.Mode()&fs.ModeSticky != 0 {
		return refuse("%s is shared between users; set %s to a folder inside it", h, HomeVariable)
	}
	return nil
}
