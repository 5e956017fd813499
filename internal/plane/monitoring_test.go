package plane

import (
	"net/netip"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/slipway-k8s/slipway/internal/logs"
)

func TestMonitoring(t *testing.T) {
	stored := Config{Metrics: netip.MustParseAddrPort("192.0.2.1:9000")}
	for given, want := range map[string]string{
		"": "192.0.2.1:9000", "9443": "127.0.0.1:9443", ":9443": "127.0.0.1:9443", "0.0.0.0:9443": "0.0.0.0:9443", "[::1]:9443": "[::1]:9443",
		"off": netip.AddrPort{}.String(),
	} {
		monitoring, err := ParseMonitoring(given, logs.Text)
		require.NoError(t, err, given)
		assert.Equal(t, want, monitoring.applyTo(stored).Metrics.String(), given)
		assert.Equal(t, given != "", monitoring.Changes(stored), given)
	}
	for _, bad := range []string{"0", "65536", "127.0.0.1", "localhost:9443", "on", "[fe80::1%eth0]:9443"} {
		_, err := ParseMonitoring(bad, "")
		assert.ErrorContains(t, err, "give a port", bad)
	}
}
