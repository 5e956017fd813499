package nodeimage

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"
)

// stallTimeout bounds silence and not total time: a slow link may take as long as it needs.
const stallTimeout = time.Minute

var errNotOnServer = errors.New("404 Not Found")

// downloader makes all of a build's HTTP requests, through the proxies that
// the environment names.
type downloader struct {
	transport *http.Transport
}

func newDownloader(stall time.Duration) *downloader {
	dialer := &net.Dialer{Timeout: stall}
	return &downloader{transport: &http.Transport{
		Proxy: http.ProxyFromEnvironment,
		DialContext: func(ctx context.Context, network, address string) (net.Conn, error) {
			conn, err := dialer.DialContext(ctx, network, address)
			if err != nil {
				return nil, err
			}
			return &impatientConn{Conn: conn, stall: stall}, nil
		},
		IdleConnTimeout: stall / 2,
	}}
}

func (d *downloader) open(ctx context.Context, address *url.URL) (io.ReadCloser, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address.String(), http.NoBody)
	if err != nil {
		return nil, err
	}
	client := http.Client{Transport: d.transport, CheckRedirect: checkRedirect}
	response, err := client.Do(request)
	if err != nil {
		return nil, err
	}
	if response.StatusCode == http.StatusOK {
		return response.Body, nil
	}
	_ = response.Body.Close()
	if response.StatusCode == http.StatusNotFound {
		return nil, fmt.Errorf("%s: %w", address.Redacted(), errNotOnServer)
	}
	return nil, fmt.Errorf("%s: %s", address.Redacted(), response.Status)
}

// text returns the start of a file that should be one short line.
func (d *downloader) text(ctx context.Context, address *url.URL) (string, error) {
	body, err := d.open(ctx, address)
	if err != nil {
		return "", err
	}
	data, err := io.ReadAll(io.LimitReader(body, 1<<10))
	if err := errors.Join(err, body.Close()); err != nil {
		return "", fmt.Errorf("reading %s: %w", address.Redacted(), err)
	}
	return strings.TrimSpace(string(data)), nil
}

// checkRedirect keeps to TLS, which is all that vouches for a checksum file.
func checkRedirect(next *http.Request, earlier []*http.Request) error {
	switch {
	case earlier[0].URL.Scheme == "https" && next.URL.Scheme != "https":
		return errors.New("refusing a redirect from HTTPS to plain HTTP")
	case len(earlier) >= 10:
		return errors.New("too many redirects")
	}
	return nil
}

// impatientConn fails a read after a silence.
type impatientConn struct {
	net.Conn
	stall time.Duration
}

func (c *impatientConn) Read(p []byte) (int, error) {
	if err := c.SetReadDeadline(time.Now().Add(c.stall)); err != nil {
		return 0, err
	}
	return c.Conn.Read(p)
}
