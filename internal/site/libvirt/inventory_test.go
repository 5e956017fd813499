package libvirt

import (
	"testing"

	"github.com/stretchr/testify/require"
)

// No daemon in the tests has QEMU, so this is written after libvirt's documentation of its capabilities.
func TestKVMIsFoundAmongTheCapabilities(t *testing.T) {
	for guests, want := range map[string]bool{
		`<guest><arch name='x86_64'><domain type='qemu'/><domain type='kvm'/></arch></guest>`:                                            true,
		`<guest><arch name='x86_64'><domain type='qemu'/></arch></guest><guest><arch name='aarch64'><domain type='kvm'/></arch></guest>`: false,
	} {
		var found capabilities
		require.NoError(t, decode("<capabilities>"+guests+"</capabilities>", nil, &found))
		require.Equal(t, want, found.hasKVM())
	}
}
