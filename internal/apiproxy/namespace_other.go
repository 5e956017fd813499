//go:build !linux

package apiproxy

import (
	"context"
	"errors"
	"net"
	"net/netip"
)

func dialIn(context.Context, string, netip.AddrPort) (net.Conn, error) {
	return nil, errors.New("only Linux has network namespaces")
}
