package network

import (
	"net/netip"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"
)

var prefix = netip.MustParsePrefix

func TestAddressPlan(t *testing.T) {
	subnet := SubnetOf(netip.MustParseAddr("10.213.7.1"))
	require.Equal(t, "10.213.7.1", subnet.Hub().String())
	require.Equal(t, "10.213.7.2", subnet.Host().String())
	require.Equal(t, "10.213.7.10", subnet.Machine(0).String())
	require.Equal(t, "10.213.7.249", subnet.Machine(MaxSlots-1).String())

	require.Equal(t, prefix("10.244.7.0/24"), PodRange(prefix("10.244.4.0/22"), 3))
	require.Equal(t, 4, Slots(prefix("10.244.4.0/22")))
	require.Equal(t, MaxSlots, Slots(prefix("10.0.0.0/8")))
}

func TestFirstFree(t *testing.T) {
	taken := []netip.Prefix{prefix("10.213.0.0/23"), prefix("10.213.2.77/32")}
	subnet, found := FirstFree(prefix("10.213.0.0/16"), taken)
	require.True(t, found)
	require.Equal(t, prefix("10.213.3.0/24"), subnet.Prefix)

	_, found = FirstFree(prefix("10.213.2.0/24"), taken)
	require.False(t, found)
}

func TestValidateRange(t *testing.T) {
	require.NoError(t, ValidateRange(prefix("10.213.0.0/24")))
	for _, bad := range []netip.Prefix{{}, prefix("10.213.0.0/25"), prefix("0.0.0.0/0"), prefix("fd00::/16")} {
		require.Error(t, ValidateRange(bad), bad)
	}
}

func TestResolverLooksBehindLoopbackStubs(t *testing.T) {
	root := fstest.MapFS{"etc/resolv.conf": {Data: []byte("# nameserver 192.0.2.9\nnameserver 127.0.0.53\nnameserver\n")}}
	_, err := Resolver(root)
	require.Error(t, err)

	root["run/systemd/resolve/resolv.conf"] = &fstest.MapFile{Data: []byte("nameserver fe80::1%eth0\nnameserver 192.0.2.53")}
	server, err := Resolver(root)
	require.NoError(t, err)
	require.Equal(t, "192.0.2.53", server.String())
}
