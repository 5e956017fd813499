package apiproxy

import (
	"context"
	"fmt"
	"net"
	"net/netip"
	"runtime"
	"sync"

	"github.com/vishvananda/netns"
)

// dialIn makes a socket in a network namespace, where it stays whichever thread uses it.
func dialIn(ctx context.Context, path string, address netip.AddrPort) (connection net.Conn, err error) {
	namespace, err := netns.GetFromPath(path)
	if err != nil {
		return nil, err
	}
	defer namespace.Close()
	var dialing sync.WaitGroup
	dialing.Go(func() {
		// It is never unlocked, so the thread ends with this goroutine, and nothing else runs in the namespace.
		runtime.LockOSThread()
		if err = netns.Set(namespace); err != nil {
			err = fmt.Errorf("entering %s, which needs CAP_SYS_ADMIN: %w", path, err)
			return
		}
		connection, err = (&net.Dialer{Timeout: dialTimeout}).DialContext(ctx, "tcp", address.String())
	})
	dialing.Wait()
	return connection, err
}
