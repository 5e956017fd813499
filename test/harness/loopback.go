package harness

import (
	"net"
	"testing"

	"github.com/stretchr/testify/require"
)

// RequireLoopbackOnly is for a test in which Cluster API dials addresses that may be somebody's. The make target runs it so.
func RequireLoopbackOnly(t *testing.T, target string) {
	t.Helper()
	interfaces, err := net.Interfaces()
	require.NoError(t, err)
	for _, each := range interfaces {
		if each.Flags&net.FlagUp != 0 && each.Flags&net.FlagLoopback == 0 {
			t.Fatalf("this test must have no network but loopback, and %s is up; run it with: make %s", each.Name, target)
		}
	}
}
