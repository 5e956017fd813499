package sandbox

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"
)

// TestMain lets the test's own binary be both the sandbox and the program in it.
func TestMain(m *testing.M) {
	switch {
	case len(os.Args) > 2 && os.Args[1] == Command:
		os.Exit(Main(os.Args[2:]))
	case os.Args[0] == "/program":
		_, outside := os.Stat(os.Args[1])
		shown, _ := os.ReadFile("/linked/shown")
		fmt.Printf("outside=%t shown=%s", outside == nil, shown)
		if len(shown) > 0 {
			fmt.Printf(" changed=%t remounted=%t", os.WriteFile("/linked/shown", nil, 0o600) == nil, unix.Mount("", "/", "", unix.MS_BIND|unix.MS_REMOUNT, "") == nil)
		}
	default:
		os.Exit(m.Run())
	}
}

func TestWhatAProgramSees(t *testing.T) {
	root, host := t.TempDir(), t.TempDir()
	self, err := os.Executable()
	require.NoError(t, err)
	require.NoError(t, exec.CommandContext(t.Context(), "cp", self, filepath.Join(root, "program")).Run())
	shown, hidden := filepath.Join(host, "for-the-program"), filepath.Join(host, "hidden")
	require.NoError(t, errors.Join(os.WriteFile(shown, []byte("yes"), 0o600), os.WriteFile(hidden, nil, 0o600)))
	// A mount point behind a link must be made in the image, although the host has a folder of that name.
	require.NoError(t, errors.Join(os.Symlink(host, filepath.Join(root, "linked")), os.MkdirAll(filepath.Join(root, host), 0o755)))

	run := func(box Box, argv ...string) (string, error) {
		cmd := exec.CommandContext(t.Context(), self)
		box.Enclose(cmd, argv...)
		output, err := cmd.CombinedOutput()
		return string(output), err
	}
	output, err := run(Box{Root: root, Open: true}, "/program", hidden)
	require.NoError(t, err, output)
	assert.Equal(t, "outside=true shown=", output)

	if output, err := run(Box{Root: t.TempDir()}); IsRefused(err) && os.Getenv("CI") != "true" {
		t.Skipf("this host allows no user namespaces: %v %s", err, output)
	}
	_, err = run(Box{Root: filepath.Join(root, "absent")})
	require.Error(t, err)
	assert.False(t, IsRefused(err), "a mishap is no reason to do without")

	output, err = run(Box{Root: root, Mounts: []Mount{{From: shown, To: "/linked/shown"}}}, "/program", hidden)
	require.NoError(t, err, output)
	assert.Equal(t, "outside=false shown=yes changed=false remounted=false", output)
	assert.NoFileExists(t, filepath.Join(host, "shown"))
}
