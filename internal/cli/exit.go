package cli

import (
	"context"
	"errors"
	"fmt"
	"syscall"

	"github.com/slipway-k8s/slipway/internal/backup"
	"github.com/slipway-k8s/slipway/internal/operate"
	"github.com/slipway-k8s/slipway/internal/plane"
)

const (
	exitDone    = 0
	exitFailed  = 1
	exitRefused = 2
	// exitChanges is what "plan --exit-code" gives when there are any.
	exitChanges = 3
)

func refuse(format string, args ...any) error { return operate.Refuse(format, args...) }

// exitError ends a command that has already said all there is to say.
type exitError int

func (e exitError) Error() string { return fmt.Sprintf("exit code %d", int(e)) }

// exit prints a command's error and returns its exit code.
func (a *app) exit(err error) int {
	if err == nil {
		return exitDone
	}
	if code, ok := errors.AsType[exitError](err); ok {
		return int(code)
	}
	if detached, ok := errors.AsType[*plane.ExitError](err); ok {
		a.sayf("%s", detached.Output)
		return detached.Code
	}
	switch {
	case errors.Is(err, context.Canceled):
		a.sayf("slipway: interrupted")
	case errors.Is(err, syscall.ECONNREFUSED) && a.server != "":
		a.sayf("slipway: no manager answers at %s; start the plane with \"slipway up --detach\"", a.server)
	default:
		a.sayf("slipway: %v", err)
	}
	if errors.As(err, new(operate.RefusalError)) || errors.As(err, new(*plane.RefusalError)) || errors.As(err, new(backup.RefusalError)) {
		return exitRefused
	}
	return exitFailed
}
