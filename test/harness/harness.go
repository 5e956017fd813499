// Package harness drives the built slipway binary, as a user would.
package harness

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// Patience bounds every wait. It is generous, since no test is about speed.
const Patience = 5 * time.Minute

// Root is the top of the checkout.
func Root() string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(file), "..", "..")
}

// Binary returns the binary that make built, or else builds it.
func Binary(t testing.TB) string {
	t.Helper()
	path, err := binary()
	require.NoError(t, err)
	return path
}

var binary = sync.OnceValues(func() (string, error) {
	if path := os.Getenv("SLIPWAY_TEST_BINARY"); path != "" {
		return path, nil
	}
	path := filepath.Join(Root(), "bin", "slipway")
	if output, err := exec.CommandContext(context.Background(), "go", "build", "-C", Root(), "-o", path, "./cmd/slipway").CombinedOutput(); err != nil {
		return "", fmt.Errorf("building slipway: %w\n%s", err, output)
	}
	return path, nil
})

// Need skips a test that lacks something, saying how to get it. In CI it fails instead.
func Need(t testing.TB, have bool, how string) {
	t.Helper()
	switch {
	case have:
	case os.Getenv("CI") == "true":
		t.Fatal(how)
	default:
		t.Skip(how)
	}
}

// Assets returns the path of a file or folder among upstream's data for tests,
// which is not part of the project.
func Assets(t testing.TB, elem ...string) string {
	t.Helper()
	dir := cmp.Or(os.Getenv("SLIPWAY_TEST_ASSETS"), filepath.Join("..", "shared"))
	if !filepath.IsAbs(dir) {
		dir = filepath.Join(Root(), dir)
	}
	_, err := os.Stat(filepath.Join(dir, "upstream"))
	Need(t, err == nil, "this test needs upstream's CRDs; set SLIPWAY_TEST_ASSETS to the folder that holds upstream/, as CONTRIBUTING.md says")
	return filepath.Join(append([]string{dir}, elem...)...)
}

// Result is what a command did.
type Result struct {
	Code           int
	Stdout, Stderr string
}

// Exec runs a command to its end, whatever its exit code.
func Exec(t testing.TB, cmd *exec.Cmd) Result {
	t.Helper()
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); !errors.As(err, new(*exec.ExitError)) {
		require.NoError(t, err)
	}
	return Result{Code: cmd.ProcessState.ExitCode(), Stdout: stdout.String(), Stderr: stderr.String()}
}

// MustExec runs a command that has to succeed.
func MustExec(t testing.TB, cmd *exec.Cmd) Result {
	t.Helper()
	result := Exec(t, cmd)
	require.Zerof(t, result.Code, "%s\n%s%s", strings.Join(cmd.Args, " "), result.Stdout, result.Stderr)
	return result
}

// Decode reads a command's JSON output.
func Decode[T any](t testing.TB, result Result) T {
	t.Helper()
	var value T
	require.NoError(t, json.Unmarshal([]byte(result.Stdout), &value), result.Stdout+result.Stderr)
	return value
}

// Eventually waits until the assertions hold, and shows the last failure if they never do.
func Eventually(t testing.TB, assertions func(*assert.CollectT)) {
	t.Helper()
	require.EventuallyWithT(t, assertions, Patience, 100*time.Millisecond)
}

// Talosctl returns the path of Talos's own client.
func Talosctl(t testing.TB) string {
	t.Helper()
	path, err := exec.LookPath("talosctl")
	Need(t, err == nil, "this test needs talosctl 1.12 on the PATH; conda-forge has it")
	return path
}
