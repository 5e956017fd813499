//go:build e2e

package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/slipway-k8s/slipway/internal/buildinfo"
	"github.com/slipway-k8s/slipway/test/harness"
)

func TestGoInstall(t *testing.T) {
	takesLong(t)
	harness.NodeBinaries(t)
	const module = "github.com/slipway-k8s/slipway"
	outside := t.TempDir()
	run := func(env []string, name string, args ...string) string {
		t.Helper()
		cmd := exec.CommandContext(t.Context(), name, args...)
		cmd.Dir, cmd.Env = outside, append(os.Environ(), env...)
		return strings.TrimSpace(harness.MustExec(t, cmd).Stdout)
	}

	// A repository of its own holds the work tree as it is, committed or not.
	repository := filepath.Join(outside, "slipway.git")
	run(nil, "git", "init", "--quiet", "--bare", "--initial-branch=main", repository)
	git := []string{"GIT_DIR=" + repository, "GIT_WORK_TREE=" + harness.Root()}
	run(git, "git", "-C", harness.Root(), "add", "--all")
	run(git, "git", "-c", "user.name=test", "-c", "user.email=test@example.org", "commit", "--quiet", "--message", "Snapshot")
	commit := run(git, "git", "rev-parse", "HEAD")

	run([]string{
		"GOBIN=" + outside, "GOPRIVATE=" + filepath.Dir(module), "GIT_ALLOW_PROTOCOL=file",
		"GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=url.file://" + repository + ".insteadOf", "GIT_CONFIG_VALUE_0=https://" + module,
	}, "go", "install", module+"/cmd/slipway@"+commit)

	installed := filepath.Join(outside, "slipway")
	assert.Contains(t, harness.Decode[buildinfo.Versions](t, harness.NewPlane(t, installed).Must(t, "version", "-o", "json")).Slipway, commit[:12])
	t.Run("it makes a cluster", func(t *testing.T) {
		p := harness.NewLocalPlane(t, installed)
		p.Must(t, "apply", "-f", "site.yaml", "-f", "cluster.yaml", "--wait")
		requireWhole(t, p, "demo", 2)
		runHello(t, p.Workload(t, "demo"))
	})
}
