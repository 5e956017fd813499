package apiproxy

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/net/netutil"
)

const (
	helloTimeout   = 5 * time.Second
	dialTimeout    = 3 * time.Second
	maxConnections = 10_000
)

var errSeen = errors.New("the hello has been read")

func (a *Agent) serve(ctx context.Context, listener net.Listener) {
	listener = netutil.LimitListener(listener, maxConnections)
	for {
		caller, err := listener.Accept()
		if errors.Is(err, net.ErrClosed) {
			return
		} else if err != nil {
			// Files may have run out, and come back as connections end.
			time.Sleep(100 * time.Millisecond)
			continue
		}
		go a.relay(ctx, caller)
	}
}

// relay never opens the session, so the API server still checks the client, and the client the server.
func (a *Agent) relay(ctx context.Context, caller net.Conn) {
	defer caller.Close()
	name, hello := readHello(ctx, caller)
	route, known := (*a.routes.Load())[name]
	if !known {
		return
	}
	server, err := a.dial(ctx, route)
	if err != nil {
		return
	}
	defer server.Close()
	// TLS has no use for half a connection, so the first end closes both.
	relaying, end := context.WithCancel(ctx)
	pipe := func(to io.Writer, from io.Reader) {
		_, _ = io.Copy(to, from)
		end()
	}
	go pipe(server, io.MultiReader(hello, caller))
	go pipe(caller, server)
	<-relaying.Done()
}

// readHello returns the server name that a client asks for, if any, and all that was read to learn it.
func readHello(ctx context.Context, caller net.Conn) (name string, _ io.Reader) {
	ctx, cancel := context.WithTimeout(ctx, helloTimeout)
	defer cancel()
	listening := &overheard{Conn: caller}
	// It never gets further than the hello.
	_ = tls.Server(listening, &tls.Config{GetConfigForClient: func(hello *tls.ClientHelloInfo) (*tls.Config, error) {
		name = hello.ServerName
		return nil, errSeen
	}}).HandshakeContext(ctx)
	return name, &listening.heard
}

// overheard keeps what is read, and sends nothing.
type overheard struct {
	net.Conn
	heard bytes.Buffer
}

func (o *overheard) Read(into []byte) (int, error) { return io.TeeReader(o.Conn, &o.heard).Read(into) }

func (*overheard) Write([]byte) (int, error) { return 0, errSeen }

// dial takes the first namespace that has the network and answers. Neutron's are qdhcp-ID and ovnmeta-ID.
func (a *Agent) dial(ctx context.Context, route Route) (connection net.Conn, err error) {
	entries, _ := os.ReadDir(a.Namespaces)
	err = fmt.Errorf("no namespace in %s is of network %s", a.Namespaces, route.Network)
	for _, entry := range entries {
		if strings.HasSuffix(entry.Name(), route.Network) {
			if connection, err = dialIn(ctx, filepath.Join(a.Namespaces, entry.Name()), route.Address); err == nil {
				break
			}
		}
	}
	return connection, err
}
