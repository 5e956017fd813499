//go:build unix

// Package apart starts a child where the terminal's signals do not reach it.
package apart

import (
	"cmp"
	"os/exec"
	"syscall"
)

// Group gives a command a process group of its own, out of the reach of Ctrl-C.
func Group(cmd *exec.Cmd) {
	cmd.SysProcAttr = cmp.Or(cmd.SysProcAttr, &syscall.SysProcAttr{})
	cmd.SysProcAttr.Setpgid = true
}
