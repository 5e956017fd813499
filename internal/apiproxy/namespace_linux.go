package apiproxy

import (
	"context"
	"fmt"
	"net"
	"net/netip"

	"github.com/slipway-k8s/slipway/internal/localinfra/network"
)

// dialIn makes a socket in a network namespace, where it stays whichever thread uses it.
func dialIn(ctx context.Context, path string, address netip.AddrPort) (connection net.Conn, dialErr error) {
	err := network.Within(path, func() error {
		connection, dialErr = (&net.Dialer{Timeout: dialTimeout}).DialContext(ctx, "tcp", address.String())
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("%w; an agent needs CAP_SYS_ADMIN", err)
	}
	return connection, dialErr
}
