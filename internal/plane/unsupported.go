//go:build !linux

package plane

import (
	"errors"
	"io/fs"
	"os"
	"syscall"
)

// These let the CLI compile everywhere. It refuses to start a plane before it reaches them.

var rosterSignal os.Signal

func signalRoster(int) error             { return errors.ErrUnsupported }
func ownSession() *syscall.SysProcAttr   { return nil }
func checkOwner(Home, fs.FileInfo) error { return nil }

func (Home) lock() (release func(), err error)       { return nil, errors.ErrUnsupported }
func (Home) holder() (pid int, held bool, err error) { return 0, false, nil }

// InUse is false, since only Linux runs a plane.
func (Home) InUse() bool { return false }
