package nodeimage

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"runtime"
	"syscall"

	"golang.org/x/sys/unix"
)

// runContained runs cmd as the first process of new mount and PID namespaces.
// However it ends, and even if this process is killed, the kernel then removes
// every mount and process that it made.
func runContained(ctx context.Context, cmd *exec.Cmd, access networkAccess) error {
	cmd.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags:   syscall.CLONE_NEWPID,
		Unshareflags: syscall.CLONE_NEWNS, // unlike cloning, this also stops mounts from propagating
		Pdeathsig:    syscall.SIGKILL,
	}
	if access == noNetwork {
		cmd.SysProcAttr.Cloneflags |= syscall.CLONE_NEWNET
	}
	output := &tail{}
	cmd.Stderr = output

	// Pdeathsig fires when the starting thread ends, not the process.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	err := cmd.Run()
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return ctx.Err()
	case errors.Is(err, syscall.EPERM):
		return fmt.Errorf("making namespaces needs CAP_SYS_ADMIN; in a container, run it privileged: %w", err)
	default:
		return fmt.Errorf("%w; its output ended with:\n%s", err, output)
	}
}

// flush writes the file system that holds dir to disk.
func flush(dir string) error {
	f, err := os.Open(dir)
	if err != nil {
		return err
	}
	return errors.Join(os.NewSyscallError("syncfs", unix.Syncfs(int(f.Fd()))), f.Close())
}

// changeStamp differs whenever a file has been replaced or written to, even by
// a tool that restores modification times.
func changeStamp(info fs.FileInfo) string {
	stat := info.Sys().(*syscall.Stat_t)
	return fmt.Sprint(stat.Ino, stat.Size, stat.Mtim, stat.Ctim)
}

// fileSystemProblems checks the file system that holds dir, which must exist.
func fileSystemProblems(dir string) []Problem {
	var stat unix.Statfs_t
	if err := unix.Statfs(dir, &stat); err != nil {
		return []Problem{{What: fmt.Sprintf("cannot examine %s: %v", dir, err), Cure: "choose another site directory"}}
	}
	const cure = "keep the site directory on an ordinary ext4, XFS or Btrfs mount"
	switch {
	case stat.Type == unix.OVERLAYFS_SUPER_MAGIC:
		return []Problem{{What: dir + " is on overlayfs, where containerd cannot unpack images", Cure: cure}}
	case stat.Flags&(unix.ST_NOEXEC|unix.ST_NODEV|unix.ST_RDONLY) != 0:
		return []Problem{{What: dir + " is mounted noexec, nodev or read-only", Cure: cure}}
	}
	return nil
}
