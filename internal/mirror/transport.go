package mirror

import (
	"context"
	"crypto/tls"
	"errors"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"golang.org/x/net/http/httpproxy"

	"github.com/slipway-k8s/slipway/internal/egress"
	"github.com/slipway-k8s/slipway/internal/site"
)

const (
	dialTimeout = 10 * time.Second
	// stallTimeout bounds silence and not total time: a slow link may take as long as it needs.
	stallTimeout = 2 * time.Minute
)

var errPlain = errors.New("it would have to be asked without TLS")

// road insists on verified TLS, where the registry client would fall back on plain HTTP at any private address.
type road struct {
	verified, unverified *http.Transport
	// plain has the hosts that may be asked without TLS, and insecure those that may also have any certificate.
	plain, insecure []string
}

// lazy spares a registry that is never called the copy of the system's authorities.
type lazy func() http.RoundTripper

func (l lazy) RoundTrip(request *http.Request) (*http.Response, error) { return l().RoundTrip(request) }

// NewTransport goes through a Site's proxy, or else the environment's, and trusts its authorities.
func NewTransport(way egress.Settings, insecure []string) http.RoundTripper {
	roots := site.Roots([]byte(way.CABundle))
	proxies := httpproxy.FromEnvironment()
	if way.Environment() != nil {
		proxies = &httpproxy.Config{HTTPProxy: way.HTTPProxy, HTTPSProxy: way.HTTPSProxy, NoProxy: strings.Join(way.NoProxy, ",")}
	}
	proxyFor := proxies.ProxyFunc()
	// HTTP/2 is left off. It would put every blob on one connection, and in one window.
	r := road{plain: slices.Clone(insecure), insecure: insecure, verified: &http.Transport{
		Proxy: func(request *http.Request) (*url.URL, error) { return proxyFor(request.URL) }, DialContext: dial,
		TLSClientConfig: &tls.Config{RootCAs: roots}, TLSHandshakeTimeout: dialTimeout, MaxIdleConnsPerHost: 4 * DefaultJobs, IdleConnTimeout: stallTimeout / 4,
	}}
	r.unverified = r.verified.Clone()
	r.unverified.TLSClientConfig.InsecureSkipVerify = true
	if host, _, _ := strings.Cut(way.Mirror, "/"); way.PlainHTTP {
		r.plain = append(r.plain, host)
	}
	return r
}

// RoundTrip sees every redirect too.
func (r road) RoundTrip(request *http.Request) (*http.Response, error) {
	switch host := request.URL.Host; {
	case request.URL.Scheme != "https" && !slices.Contains(r.plain, host):
		return nil, errPlain
	case slices.Contains(r.insecure, host):
		return r.unverified.RoundTrip(request)
	}
	return r.verified.RoundTrip(request)
}

func dial(ctx context.Context, network, address string) (net.Conn, error) {
	conn, err := (&net.Dialer{Timeout: dialTimeout}).DialContext(ctx, network, address)
	if err != nil {
		return nil, err
	}
	return impatient{conn}, nil
}

// impatient fails after a silence in both directions. An upload has no answer until it ends.
type impatient struct{ net.Conn }

func (c impatient) Read(p []byte) (int, error) {
	_ = c.SetDeadline(time.Now().Add(stallTimeout))
	return c.Conn.Read(p)
}

func (c impatient) Write(p []byte) (int, error) {
	_ = c.SetDeadline(time.Now().Add(stallTimeout))
	return c.Conn.Write(p)
}
