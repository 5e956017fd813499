package workload

import (
	"context"
	"crypto/tls"
	"fmt"
	"io"
	"log"
	"math/rand/v2"
	"net"
	"net/http"
	"net/netip"
	"time"

	"github.com/slipway-k8s/slipway/internal/simulator/kubeapi"
)

// Ports come from below the planes' own and the kernel's ephemeral range, so
// that neither takes one while its cluster does not listen.
const (
	firstPort = 10000
	portCount = 10000

	headerTimeout = 10 * time.Second
)

var loopback = netip.AddrFrom4([4]byte{127, 0, 0, 1})

// Endpoint is the API server's address, for the cluster's life.
func (c *Cluster) Endpoint() netip.AddrPort {
	return netip.AddrPortFrom(loopback, c.record.Load().Port)
}

// Serve starts or stops the API server, as the machines and faults now require.
func (c *Cluster) Serve(ctx context.Context) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.authorities.Load() == nil || !c.record.Load().answers() {
		c.stopServer()
		return nil
	}
	if c.server != nil {
		return nil
	}
	listener, err := listen(ctx, c.Endpoint())
	if err != nil {
		return fmt.Errorf("the simulated API server cannot start: %w; stop what uses the port", err)
	}
	server := &http.Server{
		Handler:           kubeapi.Handler{Store: c.objects, Cluster: c},
		TLSConfig:         &tls.Config{GetConfigForClient: c.apiTLS, MinVersion: tls.VersionTLS12},
		ReadHeaderTimeout: headerTimeout,
		// Only refused handshakes would be logged, and the client hears of those.
		ErrorLog: log.New(io.Discard, "", 0),
	}
	c.server, c.listener = server, listener
	go func() { _ = server.ServeTLS(listener, "", "") }()
	return nil
}

func (c *Cluster) apiTLS(*tls.ClientHelloInfo) (*tls.Config, error) {
	return c.authorities.Load().api.serving, nil
}

func (c *Cluster) shutDown() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.stopServer()
}

// stopServer frees the port: clients give up at once on a refused connection,
// but retry a dropped one for ten seconds.
func (c *Cluster) stopServer() {
	if c.server != nil {
		// The server may not have taken over the listener yet.
		_, _ = c.server.Close(), c.listener.Close()
		c.server, c.listener = nil, nil
	}
}

func freePort(ctx context.Context, taken map[uint16]bool) (uint16, error) {
	start := rand.IntN(portCount)
	for i := range portCount {
		port := uint16(firstPort + (start+i)%portCount)
		if taken[port] {
			continue
		}
		if listener, err := listen(ctx, netip.AddrPortFrom(loopback, port)); err == nil {
			return port, listener.Close()
		}
	}
	return 0, fmt.Errorf("no port from %d to %d is free on %s; delete some clusters", firstPort, firstPort+portCount-1, loopback)
}

func listen(ctx context.Context, address netip.AddrPort) (net.Listener, error) {
	return new(net.ListenConfig).Listen(ctx, "tcp", address.String())
}
