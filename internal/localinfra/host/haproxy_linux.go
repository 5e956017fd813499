package host

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/netip"
	"os"
	"strings"
	"time"
)

// haproxyTemplate passes TLS through to the API servers that are ready.
//
// The checks skip certificate verification: they carry no secret, and clients
// verify the server for themselves.
const haproxyTemplate = `global
	maxconn 2000
	nbthread 1

defaults
	mode tcp
	timeout connect 1s
	timeout queue 1s
	# Watches, logs and exec sessions may be silent for long.
	timeout client 4h
	timeout server 4h
	timeout client-fin 30s
	timeout server-fin 30s
	timeout check 5s
	option tcpka

frontend endpoint
	bind %s
	# A client that is refused tries again; one that is kept waiting does not.
	tcp-request connection reject if { nbsrv(apiservers) eq 0 }
	default_backend apiservers

backend apiservers
	balance roundrobin
	retries 3
	option redispatch 1
	option httpchk GET /readyz
	http-check expect status 200
	default-server check check-ssl verify none inter 1s fastinter 250ms downinter 100ms rise 1 fall 3
`

const masterSocket = "master.sock"

type backend struct {
	name    string
	address netip.Addr
}

func haproxyConfig(endpoint netip.Addr, backends []backend) []byte {
	config := fmt.Appendf(nil, haproxyTemplate, netip.AddrPortFrom(endpoint, apiPort))
	for _, b := range backends {
		config = fmt.Appendf(config, "\tserver %s %s\n", b.name, netip.AddrPortFrom(b.address, apiPort))
	}
	return config
}

// reloadHAProxy returns once a new worker has taken over the listening socket.
// The old one keeps its connections until they end.
func reloadHAProxy(ctx context.Context, runDir string) error {
	answer, err := askMaster(ctx, runDir, "reload")
	if err != nil {
		return err
	}
	if !bytes.HasPrefix(answer, []byte("Success=1")) {
		return errors.New("haproxy refused to reload: " + strings.Join(strings.Fields(string(answer)), " "))
	}
	return nil
}

// askMaster sends one command to haproxy's master process.
func askMaster(ctx context.Context, runDir, command string) ([]byte, error) {
	dir, err := os.Open(runDir)
	if err != nil {
		return nil, err
	}
	defer func() { _ = dir.Close() }()

	// The socket's real path may be longer than a socket address can be.
	conn, err := new(net.Dialer).DialContext(ctx, "unix", fmt.Sprintf("/proc/self/fd/%d/%s", dir.Fd(), masterSocket))
	if err != nil {
		return nil, fmt.Errorf("reach haproxy: %w", errors.Unwrap(err))
	}
	defer func() { _ = conn.Close() }()
	if err := conn.SetDeadline(time.Now().Add(10 * time.Second)); err != nil {
		return nil, err
	}
	if _, err := io.WriteString(conn, command+"\n"); err != nil {
		return nil, fmt.Errorf("write to haproxy: %w", errors.Unwrap(err))
	}
	if err := conn.(*net.UnixConn).CloseWrite(); err != nil {
		return nil, err
	}
	answer, err := io.ReadAll(conn)
	if err != nil {
		return nil, fmt.Errorf("read from haproxy: %w", errors.Unwrap(err))
	}
	return answer, nil
}
