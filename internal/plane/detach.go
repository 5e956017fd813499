package plane

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"
)

// startTimeout ends the wait for a plane, not the plane.
const startTimeout = 3 * time.Minute

// ExitError is how a detached plane ended before it was ready.
type ExitError struct {
	Code int
	// Output is what it printed.
	Output string
}

func (e *ExitError) Error() string { return e.Output }

// Detach runs this binary with args in a session of its own, and waits until
// the plane that it starts is ready.
func (h Home) Detach(ctx context.Context, args []string) (Status, error) {
	if err := h.Create(); err != nil {
		return Status{}, err
	}
	// It gets only a refusal or a crash, so it needs no rotation.
	output, err := os.OpenFile(h.Log("stderr"), os.O_WRONLY|os.O_CREATE|os.O_TRUNC|os.O_APPEND, 0o600)
	if err != nil {
		return Status{}, err
	}
	defer output.Close()

	cmd := h.self(args...)
	cmd.Stderr = output
	cmd.SysProcAttr = ownSession()
	if err := cmd.Start(); err != nil {
		return Status{}, err
	}
	ctx, exited := context.WithCancelCause(ctx)
	defer exited(nil)
	go func() {
		waitErr := cmd.Wait()
		said, _ := os.ReadFile(h.Log("stderr"))
		if len(said) == 0 {
			said = fmt.Appendf(nil, "the plane ended before it was ready (%v); see %s", waitErr, h.Log("plane"))
		}
		exited(&ExitError{Code: max(cmd.ProcessState.ExitCode(), 1), Output: strings.TrimSpace(string(said))})
	}()
	return h.awaitReady(ctx, false)
}

// AwaitReady waits until a plane that is running is also ready.
func (h Home) AwaitReady(ctx context.Context) (Status, error) {
	return h.awaitReady(ctx, true)
}

func (h Home) awaitReady(ctx context.Context, running bool) (Status, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, startTimeout,
		fmt.Errorf("the plane is still not ready after %s; \"slipway status\" shows which part and its log", startTimeout))
	defer cancel()
	for {
		status, err := h.Status()
		if err != nil || status.Ready {
			return status, err
		}
		if running && !status.Running {
			return status, errors.New("the plane stopped before it was ready; see " + h.Log("plane"))
		}
		select {
		case <-ctx.Done():
			return status, context.Cause(ctx)
		case <-time.After(pollEvery):
		}
	}
}
