//go:build dist

package release

import (
	"debug/buildinfo"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/operate"
	"github.com/slipway-k8s/slipway/test/harness"
)

var dist = filepath.Join(harness.Root(), "dist")

func packed(t *testing.T, pattern string) []string {
	t.Helper()
	files, err := filepath.Glob(filepath.Join(dist, pattern))
	require.NoError(t, err)
	require.NotEmpty(t, files, "there is no dist/%s; run: make dist", pattern)
	return files
}

func run(t *testing.T, dir, program string, args ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Dir = dir
	return harness.MustExec(t, cmd).Stdout
}

func TestEveryFileHasItsChecksum(t *testing.T) {
	checked := run(t, dist, "sha256sum", "--check", "--strict", "SHA256SUMS")
	for _, file := range packed(t, "slipway*") {
		assert.Contains(t, checked, filepath.Base(file)+": OK")
	}
}

func TestEachArchiveHoldsWhatItsNameSays(t *testing.T) {
	for _, archive := range packed(t, "slipway_*_*_*") {
		name := strings.TrimSuffix(strings.TrimSuffix(filepath.Base(archive), ".zip"), ".tar.gz")
		t.Run(name, func(t *testing.T) {
			dir, binary := t.TempDir(), "slipway"
			if filepath.Ext(archive) == ".zip" {
				binary += ".exe"
				run(t, dir, "unzip", "-q", archive)
			} else {
				run(t, dir, "tar", "xf", archive)
			}
			for _, file := range []string{"README.md", "LICENSE", "THIRD_PARTY_LICENSES", "slipway.schema.json", "docs/cli.md", "examples/local/cluster.yaml"} {
				assert.FileExists(t, filepath.Join(dir, name, file))
			}

			info, err := buildinfo.ReadFile(filepath.Join(dir, name, binary))
			require.NoError(t, err)
			settings, hasPlane := map[string]string{}, false
			for _, setting := range info.Settings {
				settings[setting.Key] = setting.Value
			}
			for _, module := range info.Deps {
				hasPlane = hasPlane || module.Path == "k8s.io/kubernetes"
			}
			assert.Equal(t, fmt.Sprintf("slipway_%s_%s_%s", strings.TrimPrefix(info.Main.Version, "v"), settings["GOOS"], settings["GOARCH"]), name)
			assert.Equal(t, settings["GOOS"] == "linux", hasPlane, "only Linux has the plane")
		})
	}
}

func TestTheDebMakesACluster(t *testing.T) {
	root := t.TempDir()
	run(t, root, "dpkg-deb", "--extract", packed(t, "slipway_*_"+runtime.GOARCH+".deb")[0], ".")
	unit, err := os.ReadFile(filepath.Join(root, "usr/lib/systemd/system/slipway.service"))
	require.NoError(t, err)
	assert.Contains(t, string(unit), "\nExecStart=/usr/bin/slipway up\n")

	p := harness.NewPlane(t, filepath.Join(root, "usr/bin/slipway")).Up(t, "--simulate")
	example := filepath.Join(root, "usr/share/doc/slipway/examples/local")
	p.Must(t, "apply", "-f", filepath.Join(example, "site.yaml"), "-f", filepath.Join(example, "cluster.yaml"), "--wait", "--timeout", harness.Patience.String())
	assert.Equal(t, v1.ConditionReady, harness.Decode[operate.Explanation](t, p.Must(t, "why", "demo", "-o", "json")).State)
}
