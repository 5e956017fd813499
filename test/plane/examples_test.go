//go:build linux

package plane

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/slipway-k8s/slipway/test/harness"
)

// Only the built binary knows which Cluster API it has, and judges files by that too.
func TestTheBinaryTakesEveryExampleWithoutAManager(t *testing.T) {
	p, examples := harness.NewPlane(t, harness.Binary(t)), filepath.Join(harness.Root(), "examples")
	folders, err := os.ReadDir(examples)
	require.NoError(t, err)
	require.NotEmpty(t, folders)
	for _, folder := range folders {
		p.Must(t, "validate", "-f", filepath.Join(examples, folder.Name()))
		p.Must(t, "render", "-f", filepath.Join(examples, folder.Name()))
	}
}
