// Package sandbox runs an executable from an image so that it sees the image's
// files and a few more, and no other process. It shares the host's network.
package sandbox

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"syscall"
)

// Command is the first argument with which this binary becomes a sandbox.
const Command = "__sandbox"

// Box says what a process sees.
type Box struct {
	// Root is an unpacked image. It is mounted read-only.
	Root   string  `json:"root,omitempty"`
	Mounts []Mount `json:"mounts,omitempty"`
	// Open runs the process among the host's files, where the host allows nothing better.
	Open bool `json:"open,omitempty"`
}

// Mount shows a file or folder of the host.
type Mount struct {
	From     string `json:"from"`
	To       string `json:"to"`
	Writable bool   `json:"writable,omitempty"`
}

// Main takes the arguments that follow Command, makes the box and becomes the
// program. If it does not, it returns an exit code.
func Main(args []string) int {
	err := become(args)
	if err == nil {
		return 0
	}
	fmt.Fprintln(os.Stderr, err)
	if isForbidden(err) {
		return exitRefused
	}
	return 1
}

const exitRefused = 3

// isForbidden holds for what a kernel answers that lacks or forbids namespaces, or mounts in them.
func isForbidden(err error) bool {
	return slices.ContainsFunc([]error{syscall.EPERM, syscall.EACCES, syscall.EINVAL, syscall.ENOSYS}, func(answer error) bool { return errors.Is(err, answer) })
}

// IsRefused reports whether a command for an empty box failed because the host allows none, and not by mishap.
func IsRefused(err error) bool {
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return exit.ExitCode() == exitRefused
	}
	// From clone, "no space" means that the limit of namespaces is reached, which may be 0.
	return isForbidden(err) || errors.Is(err, syscall.ENOSPC)
}
