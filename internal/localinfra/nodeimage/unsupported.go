//go:build !linux

package nodeimage

import (
	"context"
	"errors"
	"io/fs"
	"os/exec"
)

// These let the CLI compile everywhere. Build refuses before it reaches them.

func copyNode(_, _ string) error                                   { return errors.ErrUnsupported }
func runContained(context.Context, *exec.Cmd, networkAccess) error { return errors.ErrUnsupported }
func flush(string) error                                           { return errors.ErrUnsupported }
func changeStamp(fs.FileInfo) string                               { return "" }
func fileSystemProblems(string) []Problem                          { return nil }
