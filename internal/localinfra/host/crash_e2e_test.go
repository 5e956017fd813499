//go:build e2e && linux

package host

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/go-logr/logr"
	"github.com/go-logr/logr/funcr"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"
)

const crashEnv = "SLIPWAY_TEST_CRASH"

// crash tells a child process what to do, and when to die by SIGKILL.
type crash struct {
	Fixture fixture
	Delete  bool
	// Step is the number of the log message to die at. Each step logs one.
	Step int
	// Path is a file whose appearance to die at, for the moments within runc.
	Path string
}

// runUntilCrash is the child's main function.
func runUntilCrash() {
	var c crash
	exitOn(json.Unmarshal([]byte(os.Getenv(crashEnv)), &c))
	die := func(at string) {
		fmt.Print(at)
		exitOn(unix.Kill(os.Getpid(), unix.SIGKILL))
		select {}
	}
	steps := 0
	ctx := logr.NewContext(context.Background(), funcr.New(func(_, message string) {
		if steps++; steps == c.Step {
			die(message)
		}
	}, funcr.Options{Verbosity: 1}))
	if c.Path != "" {
		go func() {
			for unix.Access(c.Path, unix.F_OK) != nil { //nolint:revive // the window is too short to sleep
			}
			die(c.Path)
		}()
	}

	f, m := c.Fixture, c.Fixture.machine("cp")
	if c.Delete {
		exitOn(errors.Join(Host{}.DeleteMachine(ctx, m.MachineRef), Host{}.DeleteCluster(ctx, f.Cluster)))
	} else {
		_, clusterErr := Host{}.EnsureCluster(ctx, f.Cluster)
		_, machineErr := Host{}.EnsureMachine(ctx, m)
		exitOn(errors.Join(clusterErr, machineErr))
	}
	os.Exit(0)
}

// happens reports whether the child died before it was done.
func (c crash) happens(t *testing.T) bool {
	t.Helper()
	instructions, err := json.Marshal(c)
	require.NoError(t, err)
	cmd := exec.CommandContext(t.Context(), "/proc/self/exe")
	cmd.Env = append(os.Environ(), crashEnv+"="+string(instructions))
	// The pipe stands for a lock that a supervisor handed down.
	reader, writer, err := os.Pipe()
	require.NoError(t, err)
	defer func() { _ = reader.Close() }()
	cmd.ExtraFiles = []*os.File{writer}
	output, err := cmd.CombinedOutput()
	require.NoError(t, errors.Join(writer.Close(), reader.SetReadDeadline(time.Now().Add(10*time.Second))))
	_, readErr := io.ReadAll(reader)
	require.NoError(t, readErr, "a container has inherited a file")
	if err == nil {
		return false
	}
	require.EqualError(t, err, "signal: killed", "%s", output)
	t.Logf("killed at %s", output)
	return true
}

// atEachStep calls try with step 1, 2 and so on, until no crash happens.
func atEachStep(t *testing.T, try func(t *testing.T, step int) (crashed bool)) {
	for step, crashed := 1, true; crashed; step++ {
		crashed = false
		t.Run(fmt.Sprint("step ", step), func(t *testing.T) { crashed = try(t, step) })
	}
}

func TestCrashWhileCreatingThenResume(t *testing.T) {
	atEachStep(t, func(t *testing.T, step int) bool {
		f := newFixture(t)
		crashed := crash{Fixture: *f, Step: step}.happens(t)
		requireOneWorkingMachine(t, f)
		return crashed
	})
}

func TestCrashWhileCreatingThenDelete(t *testing.T) {
	atEachStep(t, func(t *testing.T, step int) bool {
		return crash{Fixture: *newFixture(t), Step: step}.happens(t)
	})
}

func TestCrashWhileDeleting(t *testing.T) {
	atEachStep(t, func(t *testing.T, step int) bool {
		f := newFixture(t).up(t)
		ensure(t, f.machine("cp"))
		crashed := crash{Fixture: *f, Delete: true, Step: step}.happens(t)
		require.NoError(t, Host{}.DeleteMachine(t.Context(), f.machine("cp").MachineRef))
		return crashed
	})
}

func TestCrashWithinRunc(t *testing.T) {
	for _, file := range []string{"exec.fifo", "state.json"} {
		t.Run(file, func(t *testing.T) {
			f := newFixture(t)
			require.True(t, crash{Fixture: *f, Path: filepath.Join(f.containers().Root(), "cp", file)}.happens(t))
			requireOneWorkingMachine(t, f)
		})
	}
}

// The moments at which runc has written one of these are too short to aim at.
func TestCrashWhileRuncReportsThePID(t *testing.T) {
	for _, file := range []string{".pid", "pid"} {
		t.Run(file, func(t *testing.T) {
			f := newFixture(t)
			require.True(t, crash{Fixture: *f, Path: filepath.Join(f.containers().Root(), "cp", "exec.fifo")}.happens(t))
			require.NoError(t, os.WriteFile(filepath.Join(f.container("cp").Bundle, file), nil, 0o600))
			requireOneWorkingMachine(t, f)
		})
	}
}

func requireOneWorkingMachine(t *testing.T, f *fixture) {
	t.Helper()
	require.Equal(t, f.up(t).hub().Subnet.Machine(0), f.boot(t, "cp").Address)
	require.Equal(t, "bootstrapped", f.mustShell(t, "cp", "cat /root/runs"))
	serveAPI(t, f, "cp").ready.Store(true)
	awaitAnswers(t, f, "cp")

	// An orphan of the first attempt would be the first process of a PID namespace too.
	processes, err := filepath.Glob("/proc/[0-9]*")
	require.NoError(t, err)
	var inits []int
	for _, dir := range processes {
		cgroups, _ := os.ReadFile(dir + "/cgroup")
		status, _ := os.ReadFile(dir + "/status")
		if !strings.Contains(string(cgroups), f.ID) || strings.Contains(string(status), "(zombie)") {
			continue
		}
		_, pids, _ := strings.Cut(string(status), "NSpid:")
		var outer, inner int
		if n, _ := fmt.Sscanf(pids, "%d %d", &outer, &inner); n == 2 && inner == 1 {
			inits = append(inits, outer)
		}
	}
	require.ElementsMatch(t, []int{f.process(t, "cp").PID, f.process(t, balancerID).PID}, inits)
}
