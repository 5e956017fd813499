//go:build e2e

package disk_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/slipway-k8s/slipway/internal/disk"
	"github.com/slipway-k8s/slipway/internal/disk/disktest"
	"github.com/slipway-k8s/slipway/test/harness"
)

func TestRealKubeletsAreKnown(t *testing.T) {
	for _, version := range []string{"1.32.3", "1.33.4", "1.34.3"} {
		program, err := os.ReadFile(filepath.Join(harness.NodeBinaries(t), "..", version, "kubelet"))
		require.NoError(t, err)
		contents, err := disk.Inspect(t.Context(), disktest.Ext4(t, "160M", files{"usr/bin/kubelet": program}))
		require.NoError(t, err)
		require.Equal(t, version, contents.Kubelet)
	}
}
