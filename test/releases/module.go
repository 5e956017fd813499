package releases

import (
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/kyaml/filesys"

	"github.com/slipway-k8s/slipway/test/harness"
)

// Module is the source of an upstream project.
type Module struct {
	Path, Version, Dir string
	folder             string
}

// Pinned returns the one that a folder of test/upstream pins, or with no folder, Slipway itself.
func Pinned(t *testing.T, folder, path string) Module {
	t.Helper()
	module := harness.Decode[Module](t, goIn(t, folder, "mod", "download", "-json", path))
	module.folder = folder
	return module
}

// Build compiles the program in one of its folders, and returns the path.
func (m Module) Build(t *testing.T, dir, name string) string {
	t.Helper()
	program := filepath.Join(harness.Root(), "bin", "upstream", name)
	goIn(t, m.folder, "build", "-ldflags=-s -w", "-o", program, m.Path+dir)
	return program
}

// Manifest makes the components of the provider in one of its folders, as its release would.
func (m Module) Manifest(t *testing.T, dir string) []byte {
	t.Helper()
	objects, err := krusty.MakeKustomizer(krusty.MakeDefaultOptions()).Run(filesys.MakeFsOnDisk(), filepath.Join(m.Dir, dir, "config", "default"))
	require.NoError(t, err)
	manifest, err := objects.AsYaml()
	require.NoError(t, err)
	return manifest
}

func goIn(t *testing.T, folder string, args ...string) harness.Result {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "go", args...)
	if cmd.Dir = harness.Root(); folder != "" {
		cmd.Dir = filepath.Join(cmd.Dir, "test", "upstream", folder)
	}
	return harness.MustExec(t, cmd)
}
