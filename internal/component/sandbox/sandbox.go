// Package sandbox runs an executable from an image so that it sees the image's
// files and a few more, and no other process. It shares the host's network.
package sandbox

import (
	"fmt"
	"os"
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
	if err := become(args); err != nil {
		fmt.Fprintln(os.Stderr, err)
		return 1
	}
	return 0
}
