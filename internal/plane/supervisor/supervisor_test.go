package supervisor

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var quick = Timing{
	FirstBackoff: 10 * time.Millisecond, MaxBackoff: time.Minute,
	ProbeEvery: 5 * time.Millisecond, HangAfter: 50 * time.Millisecond, StopGrace: time.Minute,
}

func healthy(context.Context) error { return nil }

// script is a part that runs a shell script in dir, and is ready once it has made the file "NAME.up".
func script(t *testing.T, dir, name, text string) Part {
	t.Helper()
	return Part{
		Name: name, Alive: healthy, Log: filepath.Join(dir, name+".log"),
		Command: func() *exec.Cmd {
			cmd := exec.CommandContext(context.Background(), "sh", "-c", text)
			cmd.Dir = dir
			return cmd
		},
		Ready: func(context.Context) error {
			_, err := os.Stat(filepath.Join(dir, name+".up"))
			return err
		},
	}
}

func start(t *testing.T, timing Timing, parts ...Part) *Supervisor {
	t.Helper()
	s := Start(parts, timing, slog.New(slog.DiscardHandler))
	t.Cleanup(s.Stop)
	return s
}

func await(t *testing.T, s *Supervisor, part int, reached func(Status) bool) Status {
	t.Helper()
	for deadline := time.After(time.Minute); ; {
		if status := s.Statuses()[part]; reached(status) {
			return status
		}
		select {
		case <-s.Changed():
		case <-deadline:
			require.FailNow(t, "never reached", "%+v", s.Statuses())
		}
	}
}

func isRunning(status Status) bool { return status.State == Running }

func TestADyingPartIsRestartedEverMoreSlowly(t *testing.T) {
	dir := t.TempDir()
	s := start(t, quick, script(t, dir, "a", `date +%s%N >> starts; echo first; echo "out of luck" >&2; exit 3`))
	status := await(t, s, 0, func(status Status) bool { return status.Restarts >= 6 })
	s.Stop()
	assert.Equal(t, "exit status 3; its last line was: out of luck", status.LastFailure)

	data, err := os.ReadFile(filepath.Join(dir, "starts"))
	require.NoError(t, err)
	starts := strings.Fields(string(data))
	for i := range 5 {
		this, _ := strconv.ParseInt(starts[i], 10, 64)
		next, _ := strconv.ParseInt(starts[i+1], 10, 64)
		assert.GreaterOrEqual(t, time.Duration(next-this), quick.FirstBackoff<<i)
	}
}

func TestAHungPartIsKilledButASlowStartIsNot(t *testing.T) {
	dir := t.TempDir()
	part := script(t, dir, "a", `exec cat`)
	var readyProbes atomic.Int32
	part.Ready = func(context.Context) error {
		if readyProbes.Add(1) < 50 {
			return errors.New("still starting")
		}
		return nil
	}
	part.Alive = func(context.Context) error { return errors.New("no answer") }

	s := start(t, quick, part)
	status := await(t, s, 0, func(status Status) bool { return status.Restarts > 0 })
	assert.GreaterOrEqual(t, readyProbes.Load(), int32(50))
	assert.Equal(t, "killed because it stopped answering: no answer", status.LastFailure)
}

func TestPartsStopLastFirst(t *testing.T) {
	dir := t.TempDir()
	polite := func(name string) Part {
		return script(t, dir, name, `trap 'echo `+name+` >> stops; exit' TERM; touch `+name+`.up; while :; do sleep 0.01; done`)
	}
	s := start(t, quick, polite("a"), polite("b"), polite("c"))
	for part := range 3 {
		await(t, s, part, isRunning)
	}
	s.Stop()
	stops, err := os.ReadFile(filepath.Join(dir, "stops"))
	require.NoError(t, err)
	assert.Equal(t, "c\nb\na\n", string(stops))
}

func TestAPartThatIgnoresTheStopIsKilled(t *testing.T) {
	timing := quick
	timing.StopGrace = 20 * time.Millisecond
	s := start(t, timing, script(t, t.TempDir(), "a", `trap '' TERM; touch a.up; exec cat`))
	pid := await(t, s, 0, isRunning).PID
	s.Stop()
	assert.ErrorIs(t, syscall.Kill(pid, 0), syscall.ESRCH)
}

func TestLogsAreBounded(t *testing.T) {
	dir := t.TempDir()
	s := start(t, quick, script(t, dir, "a", `head -c 60000000 /dev/zero; touch a.up; exec cat`))
	await(t, s, 0, isRunning)

	// Old files are removed in the background.
	require.EventuallyWithT(t, func(c *assert.CollectT) {
		logs, err := filepath.Glob(filepath.Join(dir, "a*.log"))
		require.NoError(c, err)
		var total int64
		for _, log := range logs {
			info, err := os.Stat(log)
			require.NoError(c, err)
			assert.Equal(c, os.FileMode(0o600), info.Mode())
			total += info.Size()
		}
		assert.Greater(c, total, int64(logMegabytes<<20))
		assert.LessOrEqual(c, total, int64(30<<20))
	}, time.Minute, 10*time.Millisecond)
}
