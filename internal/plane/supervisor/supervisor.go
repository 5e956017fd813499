// Package supervisor keeps a few child processes running: it restarts those
// that die or hang, bounds their logs, and makes sure none outlives it.
package supervisor

import (
	"context"
	"log/slog"
	"os/exec"
	"slices"
	"sync"
	"time"
)

// Part is one process to keep running.
type Part struct {
	Name string
	// Command returns a new command for each start. Its standard input is the
	// lifeline: the process must call ExitWithParent, or end with its parent some other way.
	Command func() *exec.Cmd
	// Ready succeeds once the process serves.
	Ready func(context.Context) error
	// Alive succeeds unless the process hangs. It must not fail merely because
	// another part is down.
	Alive func(context.Context) error
	// Log is the file that receives the process's output.
	Log string
}

// State is where a part is in its life.
type State string

// The states.
const (
	Starting   State = "starting"
	Running    State = "running"
	Unhealthy  State = "unhealthy"
	Restarting State = "restarting"
)

// Status is a snapshot of one part.
type Status struct {
	Name     string `json:"name"`
	State    State  `json:"state"`
	PID      int    `json:"pid,omitempty"`
	Restarts int    `json:"restarts"`
	// Since is when it came into its state.
	Since time.Time `json:"since,omitzero"`
	// LastFailure says how the part last died, with the end of its output.
	LastFailure string `json:"lastFailure,omitempty"`
	Log         string `json:"log"`
}

// Timing holds the supervisor's intervals.
type Timing struct {
	// FirstBackoff doubles with each death, up to MaxBackoff. A part that has
	// lived for MaxBackoff starts again from the first.
	FirstBackoff, MaxBackoff time.Duration
	// ProbeEvery is the time between Alive probes of a running part.
	ProbeEvery time.Duration
	// HangAfter is how long Alive may fail before the part is killed.
	HangAfter time.Duration
	// StopGrace is the time between SIGTERM and SIGKILL.
	StopGrace time.Duration
}

// DefaultTiming suits the plane.
func DefaultTiming() Timing {
	return Timing{
		FirstBackoff: 250 * time.Millisecond, MaxBackoff: 30 * time.Second,
		ProbeEvery: 5 * time.Second, HangAfter: 2 * time.Minute, StopGrace: 15 * time.Second,
	}
}

// Supervisor is a running set of parts. Only one goroutine may add and remove them.
type Supervisor struct {
	timing  Timing
	log     *slog.Logger
	changed chan struct{}

	mu    sync.Mutex
	parts []*kept
}

// kept is a part that has been added.
type kept struct {
	status Status
	stop   func()
}

// Start starts all parts at once. Each must wait for those it needs.
func Start(parts []Part, timing Timing, log *slog.Logger) *Supervisor {
	s := &Supervisor{timing: timing, log: log, changed: make(chan struct{}, 1)}
	for _, part := range parts {
		s.Add(part)
	}
	return s
}

// Add starts one more part.
func (s *Supervisor) Add(part Part) {
	ctx, cancel := context.WithCancel(context.Background())
	var done sync.WaitGroup
	k := &kept{status: Status{Name: part.Name, State: Starting, Log: part.Log}, stop: func() { cancel(); done.Wait() }}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.parts = append(s.parts, k)
	done.Go(func() { s.keep(ctx, part, k) })
}

// Remove stops some parts together, and returns when they are gone.
func (s *Supervisor) Remove(names ...string) {
	named := func(k *kept) bool { return slices.Contains(names, k.status.Name) }
	var stopped sync.WaitGroup
	s.mu.Lock()
	for _, k := range s.parts {
		if named(k) {
			stopped.Go(k.stop)
		}
	}
	s.parts = slices.DeleteFunc(s.parts, named)
	s.mu.Unlock()
	stopped.Wait()
}

// Stop stops the parts, last first, and returns when all are gone.
func (s *Supervisor) Stop() {
	for _, part := range slices.Backward(s.Statuses()) {
		s.Remove(part.Name)
	}
}

// Changed delivers a value after any change to Statuses.
func (s *Supervisor) Changed() <-chan struct{} { return s.changed }

// Statuses returns a snapshot of every part.
func (s *Supervisor) Statuses() []Status {
	s.mu.Lock()
	defer s.mu.Unlock()
	var statuses []Status
	for _, k := range s.parts {
		statuses = append(statuses, k.status)
	}
	return statuses
}

func (s *Supervisor) update(k *kept, change func(*Status)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	before := k.status
	change(&k.status)
	if k.status.State != before.State {
		k.status.Since = time.Now()
	}
	if k.status != before {
		select {
		case s.changed <- struct{}{}:
		default:
		}
	}
}

func (s *Supervisor) keep(ctx context.Context, part Part, k *kept) {
	output := newOutput(part.Log)
	defer output.close()

	for backoff := s.timing.FirstBackoff; ; backoff = min(2*backoff, s.timing.MaxBackoff) {
		started := time.Now()
		err := s.run(ctx, part, output, func(state State, pid int) {
			s.update(k, func(status *Status) { status.State, status.PID = state, pid })
		})
		if ctx.Err() != nil {
			return
		}
		if time.Since(started) >= s.timing.MaxBackoff {
			backoff = s.timing.FirstBackoff
		}
		failure := err.Error() + output.lastWords()
		s.log.Warn("part died", "part", part.Name, "restartIn", backoff, "cause", failure)
		s.update(k, func(status *Status) {
			status.State, status.PID, status.LastFailure = Restarting, 0, failure
			status.Restarts++
		})
		if !sleep(ctx, backoff) {
			return
		}
	}
}

// sleep reports false if the context ended first.
func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}
