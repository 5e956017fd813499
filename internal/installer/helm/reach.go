package helm

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"path"
	"slices"
	"strings"
	"syscall"
	"time"

	"golang.org/x/net/http/httpproxy"

	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/installer"
)

const (
	dialTimeout = 10 * time.Second
	allowCure   = "ask for it to be added to the Site's allowedRepositories"
)

// road is the way to one source. It carries no credential of the manager's, and
// for a tenant's source does not lead to what only the manager's host can reach.
type road struct {
	next    *http.Transport
	guarded bool
	// open has the HOST:PORT of each server that the operator has named.
	open []string
	// plain lets requests go without TLS.
	plain bool
}

func (w *work) roadTo(source *url.URL, plain bool) (*road, error) {
	reach := w.Reach
	if !w.Addon.Pinned && len(reach.Allowed) > 0 && !slices.ContainsFunc(reach.Allowed, func(allowed string) bool { return isBelow(source, allowed) }) {
		return nil, failed(w.sourceField(), "the Site allows charts and manifests only from "+finding.Choices(reach.Allowed), "use one of those, or "+allowCure)
	}
	proxies := &httpproxy.Config{HTTPProxy: reach.HTTPProxy, HTTPSProxy: reach.HTTPSProxy, NoProxy: reach.NoProxy}
	if reach.HTTPProxy+reach.HTTPSProxy == "" {
		proxies = httpproxy.FromEnvironment()
	}
	r := &road{guarded: !reach.Trusted, plain: plain}
	for _, named := range append([]string{proxies.HTTPProxy, proxies.HTTPSProxy}, reach.Allowed...) {
		if !strings.Contains(named, "://") {
			named = "http://" + named
		}
		if parsed, err := url.Parse(named); err == nil && parsed.Host != "" {
			r.open = append(r.open, serverOf(parsed))
		}
	}
	roots, err := x509.SystemCertPool()
	if err != nil {
		roots = x509.NewCertPool()
	}
	roots.AppendCertsFromPEM([]byte(w.Addon.Pods.CABundle))
	proxy := proxies.ProxyFunc()
	r.next = &http.Transport{
		Proxy:       func(request *http.Request) (*url.URL, error) { return proxy(request.URL) },
		DialContext: r.dial, TLSClientConfig: &tls.Config{RootCAs: roots}, TLSHandshakeTimeout: dialTimeout, ResponseHeaderTimeout: 2 * dialTimeout,
	}
	return r, nil
}

func isBelow(source *url.URL, allowed string) bool {
	top, err := url.Parse(allowed)
	return err == nil && top.Scheme == source.Scheme && serverOf(top) == serverOf(source) &&
		strings.HasPrefix(path.Clean("/"+source.Path)+"/", strings.TrimSuffix(top.Path, "/")+"/")
}

func serverOf(address *url.URL) string {
	port := "443"
	if address.Scheme == "http" {
		port = "80"
	}
	return net.JoinHostPort(strings.ToLower(address.Hostname()), cmp.Or(address.Port(), port))
}

// RoundTrip sees every redirect too.
func (r *road) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.URL.Scheme != "https" && !r.plain {
		return nil, &installer.Failure{What: request.URL.Host + " would have to be asked without TLS", Cure: "use a source with TLS; a mirror without it needs plainHTTP: true"}
	}
	// Behind a proxy, this is the only look at the address.
	if address, err := netip.ParseAddr(request.URL.Hostname()); err == nil && !slices.Contains(r.open, serverOf(request.URL)) {
		if err := r.admit(address); err != nil {
			return nil, err
		}
	}
	return r.next.RoundTrip(request)
}

func (r *road) dial(ctx context.Context, network, server string) (net.Conn, error) {
	dialer := net.Dialer{Timeout: dialTimeout}
	if !slices.Contains(r.open, strings.ToLower(server)) {
		// This sees the address that a name resolved to.
		dialer.Control = func(_, resolved string, _ syscall.RawConn) error {
			target, err := netip.ParseAddrPort(resolved)
			return cmp.Or(err, r.admit(target.Addr()))
		}
	}
	return dialer.DialContext(ctx, network, server)
}

func (r *road) admit(address netip.Addr) error {
	if address = address.Unmap().WithZone(""); r.guarded && (!address.IsGlobalUnicast() || isOwn(address)) {
		return &installer.Failure{What: address.String() + " is the manager's own host, or only it can reach that", Cure: "use another source, or " + allowCure}
	}
	return nil
}

func isOwn(address netip.Addr) bool {
	own, err := net.InterfaceAddrs()
	return err != nil || slices.ContainsFunc(own, func(candidate net.Addr) bool {
		prefix, _ := netip.ParsePrefix(candidate.String())
		return prefix.Addr() == address
	})
}
