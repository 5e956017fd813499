package sandbox

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"syscall"

	"golang.org/x/sys/unix"
)

// nonRoot is the user of distroless images. Outside, it is whoever runs the plane.
const nonRoot = 65532

// hostFiles are what a program needs to resolve names and to draw random numbers.
var hostFiles = []Mount{
	{From: "/etc/resolv.conf", To: "/etc/resolv.conf"}, {From: "/etc/hosts", To: "/etc/hosts"},
	{From: "/dev/null", To: "/dev/null", Writable: true}, {From: "/dev/urandom", To: "/dev/urandom", Writable: true},
}

// Enclose turns a command that runs this binary into one that runs argv in the
// box. Without argv, the command only shows whether the box can be made.
// The process ends when the caller does, and its standard input must be a pipe from the caller.
func (b Box) Enclose(self *exec.Cmd, argv ...string) {
	// It holds only text, so it encodes.
	encoded, _ := json.Marshal(b)
	self.Args = slices.Concat(self.Args[:1], []string{Command, string(encoded)}, argv)
	if b.Open {
		return
	}
	self.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags:  unix.CLONE_NEWUSER | unix.CLONE_NEWNS | unix.CLONE_NEWPID | unix.CLONE_NEWIPC,
		UidMappings: []syscall.SysProcIDMap{{ContainerID: nonRoot, HostID: os.Geteuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{ContainerID: nonRoot, HostID: os.Getegid(), Size: 1}},
		AmbientCaps: []uintptr{unix.CAP_SYS_ADMIN},
	}
}

func become(args []string) error {
	// What follows sets properties of one thread, which must be the one to exec.
	runtime.LockOSThread()
	var box Box
	if err := json.Unmarshal([]byte(args[0]), &box); err != nil {
		return err
	}
	argv := args[1:]
	if !box.Open {
		if err := box.enter(); err != nil {
			return fmt.Errorf("making the sandbox: %w", err)
		}
	}
	if len(argv) == 0 {
		return nil
	}
	err := errors.Join(
		unix.Prctl(unix.PR_CAP_AMBIENT, unix.PR_CAP_AMBIENT_CLEAR_ALL, 0, 0, 0),
		unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0),
		dieWithParent(),
	)
	if err != nil {
		return err
	}
	program := argv[0]
	if box.Open {
		program = filepath.Join(box.Root, program)
	}
	return fmt.Errorf("running %s: %w", argv[0], unix.Exec(program, argv, os.Environ()))
}

// dieWithParent does for a foreign program what the plane's own parts do by watching their input.
func dieWithParent() error {
	if err := unix.Prctl(unix.PR_SET_PDEATHSIG, uintptr(unix.SIGKILL), 0, 0, 0); err != nil {
		return err
	}
	input := []unix.PollFd{{Fd: 0}}
	if _, err := unix.Poll(input, 0); err == nil && input[0].Revents&unix.POLLHUP != 0 {
		return errors.New("the parent is gone")
	}
	return nil
}

// enter lets go of the host's files before it follows any path in the image,
// whose links therefore lead nowhere else.
func (b Box) enter() error {
	if err := unix.Mount("", "/", "", unix.MS_REC|unix.MS_PRIVATE, ""); err != nil {
		return err
	}
	var trees []tree
	for _, mount := range slices.Concat(hostFiles, b.Mounts) {
		switch opened, err := detach(mount); {
		case err == nil:
			trees = append(trees, opened)
		case !errors.Is(err, fs.ErrNotExist) || !slices.Contains(hostFiles, mount):
			return fmt.Errorf("%s: %w", mount.From, err)
		}
	}
	for _, step := range []func() error{
		func() error { return unix.Mount(b.Root, b.Root, "", unix.MS_BIND, "") },
		func() error { return unix.Chdir(b.Root) },
		func() error { return unix.PivotRoot(".", ".") },
		func() error { return unix.Unmount(".", unix.MNT_DETACH) },
		func() error { return unix.Chdir("/") },
	} {
		if err := step(); err != nil {
			return fmt.Errorf("moving into %s: %w", b.Root, err)
		}
	}
	for _, tree := range trees {
		if err := tree.attach(); err != nil {
			return fmt.Errorf("%s: %w", tree.To, err)
		}
	}
	return makeReadOnly("/")
}

// tree is a mount that is not yet anywhere.
type tree struct {
	Mount
	fd    int
	isDir bool
}

func detach(mount Mount) (tree, error) {
	info, err := os.Stat(mount.From)
	if err != nil {
		return tree{}, err
	}
	fd, err := unix.OpenTree(unix.AT_FDCWD, mount.From, unix.OPEN_TREE_CLONE|unix.OPEN_TREE_CLOEXEC)
	return tree{mount, fd, info.IsDir()}, err
}

func (t tree) attach() error {
	if info, err := os.Lstat(t.To); err == nil && info.Mode()&fs.ModeSymlink != 0 {
		_ = os.Remove(t.To)
	}
	err := os.MkdirAll(filepath.Dir(t.To), 0o755)
	if err != nil {
		return err
	}
	if t.isDir {
		err = unix.Mkdir(t.To, 0o755)
	} else {
		err = unix.Mknod(t.To, unix.S_IFREG|0o644, 0)
	}
	if err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	if err := unix.MoveMount(t.fd, "", unix.AT_FDCWD, t.To, unix.MOVE_MOUNT_F_EMPTY_PATH); err != nil || t.Writable {
		return err
	}
	return makeReadOnly(t.To)
}

func makeReadOnly(path string) error {
	var stat unix.Statfs_t
	if err := unix.Statfs(path, &stat); err != nil {
		return err
	}
	// A user namespace may not clear a flag that the host has set.
	kept := uintptr(stat.Flags) & (unix.MS_NOSUID | unix.MS_NODEV | unix.MS_NOEXEC)
	return unix.Mount("", path, "", unix.MS_BIND|unix.MS_REMOUNT|unix.MS_RDONLY|kept, "")
}
