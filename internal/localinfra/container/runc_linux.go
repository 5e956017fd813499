package container

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"time"

	"github.com/go-logr/logr"
)

// command prepares a call of runc. The caller keeps its thread until runc
// ends, because the parent-death signal follows the thread.
func (g Group) command(ctx context.Context, args ...string) *exec.Cmd {
	global := []string{"--root", g.Root()}
	if systemdRuns() {
		global = append(global, "--systemd-cgroup")
	}
	cmd := exec.CommandContext(ctx, "runc", append(global, args...)...)
	// Given NOTIFY_SOCKET or LISTEN_FDS, runc would tie the container to our systemd unit.
	cmd.Env = []string{"PATH=" + os.Getenv("PATH")}
	// runc must not outlive us and race our successor. The container itself is
	// safe, as the kernel clears this signal in a forked child.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Pdeathsig: syscall.SIGKILL}
	return cmd
}

func run(cmd *exec.Cmd) error {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("runc: %w: %s", err, lastLine(output))
	}
	return nil
}

// runcStart alone is left to finish when we stop or die. It takes an instant,
// and cutting its handshake short would kill the container.
func (c Container) runcStart(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 30*time.Second)
	defer cancel()
	cmd := c.Group.command(ctx, "start", c.ID)
	cmd.SysProcAttr.Pdeathsig = 0
	return run(cmd)
}

// runcCreate gives runc a file for output: the container inherits it, and a
// pipe would break when we exit.
func (c Container) runcCreate(ctx context.Context, pidFile string) error {
	// runc writes the file under this name first, and fails for good if it was killed before renaming it.
	draft := filepath.Join(filepath.Dir(pidFile), "."+filepath.Base(pidFile))
	if err := os.RemoveAll(draft); err != nil {
		return err
	}
	console, err := c.newConsoleLog()
	if err != nil {
		return err
	}
	defer func() { _ = console.Close() }()

	cmd := c.Group.command(ctx, "create", "--bundle", c.Bundle, "--pid-file", pidFile, c.ID)
	cmd.Stdout, cmd.Stderr = console, console
	if err := cmd.Run(); err != nil {
		output, _ := os.ReadFile(c.ConsoleLog())
		return fmt.Errorf("runc: %w: %s", err, lastLine(output))
	}
	return nil
}

// newConsoleLog sets the last log aside, since it says why the container ended.
func (c Container) newConsoleLog() (*os.File, error) {
	if info, err := os.Stat(c.ConsoleLog()); err == nil && info.Size() > 0 {
		if err := os.Rename(c.ConsoleLog(), c.ConsoleLog()+".1"); err != nil {
			return nil, err
		}
	}
	return os.OpenFile(c.ConsoleLog(), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
}

// forceDelete lets runc undo what it knows of, such as a systemd scope. It
// fails on some half-made containers, so the verdict is left to removeCgroups.
func (g Group) forceDelete(ctx context.Context, id string) {
	log := logr.FromContextOrDiscard(ctx).V(1)
	log.Info("Deleting container", "container", id)
	if err := run(g.command(ctx, "delete", "--force", id)); err != nil {
		log.Info("Falling back on the container's cgroups", "container", id, "cause", err.Error())
	}
}

// lastLine is runc's final complaint, without the time stamp that would make
// every repetition of one failure look new.
func lastLine(output []byte) string {
	text := strings.TrimSpace(string(output))
	line := text[strings.LastIndexByte(text, '\n')+1:]
	if _, message, found := strings.Cut(line, " msg="); found {
		return strings.Trim(message, `"`)
	}
	return line
}
