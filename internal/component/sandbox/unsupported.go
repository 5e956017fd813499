//go:build !linux

package sandbox

import (
	"errors"
	"os/exec"
)

var errUnsupported = errors.New("upstream managers are Linux programs, and this host does not run Linux")

// Enclose fails the command.
func (Box) Enclose(self *exec.Cmd, _ ...string) { self.Err = errUnsupported }

func become([]string) error { return errUnsupported }
