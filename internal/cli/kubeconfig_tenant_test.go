package cli

import (
	"net"
	"net/netip"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/slipway-k8s/slipway/internal/plane"
)

func TestOutsideAddress(t *testing.T) {
	var own []net.Addr
	for _, address := range []string{"127.0.0.1", "fe80::1", "2001:db8::7", "192.0.2.7"} {
		own = append(own, &net.IPNet{IP: net.ParseIP(address), Mask: net.CIDRMask(120, 128)})
	}
	for _, c := range []struct{ listen, sans, server, certifiedAs string }{
		{"127.0.0.1:6443", "", "https://127.0.0.1:6443", ""},
		{"192.0.2.9:6443", "", "https://192.0.2.9:6443", ""},
		{"0.0.0.0:6443", "manager.example.org other", "https://manager.example.org:6443", ""},
		{"[::]:6443", "2001:db8::9", "https://[2001:db8::9]:6443", ""},
		{"0.0.0.0:6443", "", "https://192.0.2.7:6443", "localhost"},
	} {
		server, certifiedAs := outsideAddress(plane.Config{APIServer: netip.MustParseAddrPort(c.listen), SANs: strings.Fields(c.sans)}, own)
		assert.Equal(t, c.server, server)
		assert.Equal(t, c.certifiedAs, certifiedAs)
	}
}
