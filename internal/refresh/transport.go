package refresh

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"sync"
	"time"

	"golang.org/x/net/http/httpproxy"
)

const (
	maxAttempts = 4
	firstPause  = 250 * time.Millisecond
	// maxBodySize is for a Helm index, which holds every version of every chart.
	maxBodySize = 32 << 20
)

// transport is patient with busy servers, and bounds what they send.
type transport struct {
	base    *http.Transport
	waiting func(host string, pause time.Duration)

	mu sync.Mutex
	// closedUntil is shared by all requests, so that a host that asked for a pause gets one.
	closedUntil map[string]time.Time
}

func newTransport(options Options) *transport {
	variable := func(upper, lower string) string { return cmp.Or(options.Getenv(upper), options.Getenv(lower)) }
	proxyOf := (&httpproxy.Config{
		HTTPProxy: variable("HTTP_PROXY", "http_proxy"), HTTPSProxy: variable("HTTPS_PROXY", "https_proxy"), NoProxy: variable("NO_PROXY", "no_proxy"),
	}).ProxyFunc()
	base := http.DefaultTransport.(*http.Transport).Clone()
	base.Proxy = func(request *http.Request) (*url.URL, error) { return proxyOf(request.URL) }
	return &transport{base: base, waiting: options.Waiting, closedUntil: map[string]time.Time{}}
}

// RoundTrip repeats requests, so it is only for those that read.
func (t *transport) RoundTrip(request *http.Request) (*http.Response, error) {
	host := request.URL.Host
	for attempt := 1; ; attempt++ {
		if err := t.waitFor(request.Context(), host); err != nil {
			return nil, err
		}
		response, err := t.base.RoundTrip(request)
		if err != nil {
			return nil, err
		}
		if !isBusy(response) || request.Body != nil {
			response.Body = &boundedBody{ReadCloser: response.Body, host: host}
			return response, nil
		}
		_ = response.Body.Close()
		if attempt == maxAttempts {
			return nil, fmt.Errorf("%s answered %s %d times; try again later", host, statusText(response.StatusCode), maxAttempts)
		}
		pause, asked := askedPause(response.Header)
		if !asked {
			pause = firstPause << (attempt - 1)
		}
		t.close(host, time.Now().Add(pause))
	}
}

// isBusy includes GitHub's rate limits, which may come as 403.
func isBusy(response *http.Response) bool {
	switch response.StatusCode {
	case http.StatusTooManyRequests, http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout:
		return true
	}
	_, asked := askedPause(response.Header)
	return asked && response.StatusCode == http.StatusForbidden
}

func askedPause(header http.Header) (pause time.Duration, asked bool) {
	if seconds, err := strconv.ParseUint(header.Get("Retry-After"), 10, 31); err == nil {
		return time.Duration(seconds) * time.Second, true
	}
	if date, err := http.ParseTime(header.Get("Retry-After")); err == nil {
		return time.Until(date), true
	}
	if reset, err := strconv.ParseInt(header.Get("X-RateLimit-Reset"), 10, 64); err == nil && header.Get("X-RateLimit-Remaining") == "0" {
		return time.Until(time.Unix(reset, 0)), true
	}
	return 0, false
}

func (t *transport) close(host string, until time.Time) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if until.After(t.closedUntil[host]) {
		t.closedUntil[host] = until
	}
}

// waitFor gives up at once on a pause that would outlast the request.
func (t *transport) waitFor(ctx context.Context, host string) error {
	t.mu.Lock()
	until := t.closedUntil[host]
	t.mu.Unlock()
	pause := time.Until(until)
	if pause <= 0 {
		return nil
	}
	if deadline, limited := ctx.Deadline(); limited && until.After(deadline) {
		return fmt.Errorf("%s limits the rate of requests; try again in %s", host, pause.Round(time.Second))
	}
	if t.waiting != nil {
		t.waiting(host, pause)
	}
	select {
	case <-time.After(pause):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// boundedBody fails where a limited reader would end, so that half a list never passes for all of it.
type boundedBody struct {
	io.ReadCloser
	host string
	read int
}

func (b *boundedBody) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	if b.read += n; b.read > maxBodySize {
		return 0, fmt.Errorf("%s sent more than %d MiB", b.host, maxBodySize>>20)
	}
	return n, err
}
