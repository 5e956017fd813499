package versions

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestACompanionSuitsItsMinorAndCanBeReached(t *testing.T) {
	const controller = "openstack-cloud-controller-manager-chart"
	for _, c := range []struct {
		name          string
		minor         int
		running, want string
		undeclared    bool
	}{
		{controller, 33, "", "2.33.1", false},
		{controller, 34, "2.33.1", "2.34.2", false},
		{controller, 37, "", "2.36.0", true},
		{controller, 29, "", "2.31.4", true},
		{"cilium", 34, "", "1.20.4", false},
		{"cilium", 34, "1.18.14", "1.19.6", false},
		{"cilium", 35, "1.18.14", "1.19.6", true},
		{"cilium", 33, "1.20.9", "1.20.9", false},
	} {
		got, err := Builtin().Companion(c.name, c.minor, c.running)
		require.NoError(t, err)
		assert.Equal(t, []any{c.want, c.undeclared}, []any{got.Version, got.Undeclared}, "%+v", c)
	}
}

func TestAManifestIsTakenOnlyWithItsChecksum(t *testing.T) {
	got, err := withFound(t, Builtin(), "vsphere-csi", "v3.9.0", nil).Companion("vsphere-csi", 35, "")
	require.NoError(t, err)
	assert.Equal(t, "v3.7.3", got.Version)
	assert.Contains(t, got.Source, "/v3.7.3/")
	assert.Len(t, got.SHA256, 64)
}
