package plane

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net"
	"net/netip"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
)

// Ports come from below the kernel's ephemeral range, so that an outgoing
// connection cannot take one while the plane is down.
const (
	firstPort = 20000
	portCount = 10000
)

func newConfig(ctx context.Context) (Config, error) {
	ports, err := FreePorts(ctx, 4)
	if err != nil {
		return Config{}, err
	}
	return Config{Format: realFormat, APIServer: netip.AddrPortFrom(loopback, ports[0]), EtcdPort: ports[1], PeerPort: ports[2], WebhookPort: ports[3]}, nil
}

// FreePorts picks some ports on which nothing listens.
func FreePorts(ctx context.Context, count int) ([]uint16, error) {
	var ports []uint16
	for _, offset := range rand.Perm(portCount) {
		port := uint16(firstPort + offset)
		if tryListen(ctx, netip.AddrPortFrom(loopback, port)) != nil {
			continue
		}
		if ports = append(ports, port); len(ports) == count {
			return ports, nil
		}
	}
	return nil, fmt.Errorf("no free port from %d to %d on %s; is the loopback interface up?", firstPort, firstPort+portCount-1, loopback)
}

// awaitFree gives the parts of a plane that was just killed a moment to exit.
func awaitFree(ctx context.Context, config Config) error {
	var err error
	_ = wait.PollUntilContextTimeout(ctx, 20*time.Millisecond, 3*time.Second, true, func(context.Context) (bool, error) {
		err = tryListen(ctx, config.addresses()...)
		return err == nil, nil
	})
	return err
}

func tryListen(ctx context.Context, addresses ...netip.AddrPort) error {
	for _, address := range addresses {
		listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address.String())
		if err != nil {
			return err
		}
		if err := listener.Close(); err != nil {
			return err
		}
	}
	return nil
}
