package container

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/opencontainers/runtime-spec/specs-go"
	"github.com/stretchr/testify/require"
)

func TestProcessIsNotConfusedWithAnother(t *testing.T) {
	self, err := identify(os.Getpid())
	require.NoError(t, err)
	for want, process := range map[State]Process{
		Running: self,
		Exited:  {PID: self.PID, StartTicks: "an earlier holder of the PID", BootID: self.BootID},
		Absent:  {PID: self.PID, StartTicks: self.StartTicks, BootID: "an earlier boot"},
	} {
		state, err := process.state()
		require.NoError(t, err)
		require.Equal(t, want, state)
	}
}

func TestParseStat(t *testing.T) {
	stat, err := parseStat("7 (a) S (b) Z 1 7 7 0 -1 4194560 1 2 3 4 5 6 7 8 20 0 1 0 4242 0 0\n")
	require.NoError(t, err)
	require.Equal(t, procStat{command: "a) S (b", dead: true, startTicks: "4242"}, stat)
	_, err = parseStat("")
	require.Error(t, err)
}

func TestCgroupsAreFoundWhereverTheyWereMade(t *testing.T) {
	c := Container{Group: "slipway-id", ID: "cp"}
	for systemd, want := range map[bool]string{false: "slipway-id-cp", true: "system.slice:slipway-id:cp"} {
		spec := specs.Spec{Linux: &specs.Linux{}}
		c.placeCgroup(&spec, systemd)
		require.Equal(t, want, spec.Linux.CgroupsPath)
	}

	root := t.TempDir()
	ours := []string{filepath.Join(root, "memory/session/slipway-id-cp"), filepath.Join(root, "system.slice/slipway-id-cp.scope")}
	for _, dir := range append([]string{filepath.Join(root, "pids/slipway-id-cp2")}, ours...) {
		require.NoError(t, os.MkdirAll(dir, 0o700))
	}
	require.Equal(t, ours, findCgroups(root, func(name string) bool { return name == c.cgroupName() }))
}

func TestOverlayOptionsDoNotDependOnTheKernelsDefaults(t *testing.T) {
	require.Equal(t, `lowerdir=/a\:1:/b,upperdir=/u\,2,workdir=/w,index=off`, overlayOptions([]string{"/a:1", "/b"}, "/u,2", "/w"))
}

func TestRestartKeepsTheLastLogThatSaidAnything(t *testing.T) {
	c := Container{Bundle: t.TempDir()}
	for _, output := range []string{"older", "crashed", "", "running"} {
		console, err := c.newConsoleLog()
		require.NoError(t, err)
		_, err = console.WriteString(output)
		require.NoError(t, errors.Join(err, console.Close()))
	}
	for path, want := range map[string]string{c.ConsoleLog(): "running", c.ConsoleLog() + ".1": "crashed"} {
		got, err := os.ReadFile(path)
		require.NoError(t, err)
		require.Equal(t, want, string(got))
	}
}

func TestLastLineDropsTheTimeStamp(t *testing.T) {
	output := "a warning\n" + `time="2026-01-02T03:04:05Z" level=error msg="runc create failed: no space"` + "\n"
	require.Equal(t, "runc create failed: no space", lastLine([]byte(output)))
}
