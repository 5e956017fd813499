//go:build unix

package cli

import (
	"os/signal"
	"syscall"
)

// ignoreBackgroundReads makes a read of the terminal fail in a shell's background, where it would stop the process.
func ignoreBackgroundReads() { signal.Ignore(syscall.SIGTTIN) }
