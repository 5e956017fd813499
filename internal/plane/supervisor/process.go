package supervisor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"syscall"
	"time"

	"github.com/slipway-k8s/slipway/internal/apart"
)

const (
	probeTimeout = 5 * time.Second
	// A part that starts is probed often, since "up" waits for it, and less
	// often the longer it takes.
	firstReadyProbe = 20 * time.Millisecond
	readyProbeShare = 100
)

// ExitWithParent ends a part as soon as its supervisor is gone, however that
// went: the kernel then closes the only other end of standard input.
func ExitWithParent() {
	go func() {
		_, _ = io.Copy(io.Discard, os.Stdin)
		os.Exit(1)
	}()
}

// run runs a part once, until it dies, hangs or the context ends.
func (s *Supervisor) run(ctx context.Context, part Part, output io.Writer, report func(State, int)) error {
	cmd := part.Command()
	cmd.Stdout, cmd.Stderr = output, output
	// Its own process group keeps Ctrl-C from stopping the parts out of order.
	apart.Group(cmd)
	// A grandchild that kept the output open must not hold up a restart.
	cmd.WaitDelay = time.Second
	if _, err := cmd.StdinPipe(); err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	alive, died := context.WithCancel(ctx)
	exited := make(chan error, 1)
	go func() {
		exited <- cmp.Or(cmd.Wait(), errors.New("exited"))
		died()
	}()

	if hung := s.watch(alive, part, func(state State) { report(state, cmd.Process.Pid) }); hung != nil {
		_ = cmd.Process.Kill()
		<-exited
		return hung
	}
	// Signalling a process that has been waited for does nothing.
	_ = cmd.Process.Signal(syscall.SIGTERM)
	select {
	case err := <-exited:
		return err
	case <-time.After(s.timing.StopGrace):
		_ = cmd.Process.Kill()
		return <-exited
	}
}

// watch probes a part until the context ends, or returns why it seems to hang.
// Starting has no deadline: killing an etcd that replays its log helps nobody.
func (s *Supervisor) watch(ctx context.Context, part Part, report func(State)) error {
	report(Starting)
	for started := time.Now(); probe(ctx, part.Ready) != nil; {
		if !sleep(ctx, min(firstReadyProbe+time.Since(started)/readyProbeShare, s.timing.ProbeEvery)) {
			return nil
		}
	}
	report(Running)

	// Counting probes, not time, keeps a suspended laptop from looking hung.
	for failures := 0; sleep(ctx, s.timing.ProbeEvery); {
		err := probe(ctx, part.Alive)
		switch {
		case ctx.Err() != nil:
		case err == nil:
			failures = 0
			report(Running)
		case time.Duration(failures)*s.timing.ProbeEvery >= s.timing.HangAfter:
			return fmt.Errorf("killed because it stopped answering: %w", err)
		default:
			failures++
			report(Unhealthy)
		}
	}
	return nil
}

func probe(ctx context.Context, check func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	return check(ctx)
}
