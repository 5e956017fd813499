package helm

import (
	"cmp"
	"context"
	"crypto/tls"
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
	"github.com/slipway-k8s/slipway/internal/site"
)

const (
	dialTimeout = 10 * time.Second
	allowCure   = "ask for it to be added to the Site's allowedRepositories"
	plainCure   = "use a source with TLS"
)

// road is the way to one source. It carries no credential of the manager's, and
// for a tenant's source does not lead to what only the manager's host can reach.
type road struct {
	// The operator chose the proxies, so only direct looks at the addresses that it dials.
	direct, proxied *http.Transport
	guarded         bool
	// open has the HOST:PORT of each repository that the operator has named.
	open []string
	// plain lets requests go without TLS.
	plain bool
}

func (w *work) roadTo(source *url.URL) (*road, error) {
	reach := w.Reach
	if !reach.Trusted && len(reach.Allowed) > 0 && !slices.ContainsFunc(reach.Allowed, func(allowed string) bool { return isBelow(source, allowed) }) {
		return nil, failed(w.sourceField(), "the Site allows charts and manifests only from "+finding.Choices(reach.Allowed), "use one of those, or "+allowCure)
	}
	r := &road{guarded: !reach.Trusted, plain: source.Scheme == "http"}
	for _, allowed := range reach.Allowed {
		if parsed, err := url.Parse(allowed); err == nil {
			r.open = append(r.open, serverOf(parsed))
		}
	}
	roots := site.Roots([]byte(w.Addon.Pods.CABundle))
	r.direct = &http.Transport{DialContext: r.dial, TLSClientConfig: &tls.Config{RootCAs: roots}, TLSHandshakeTimeout: dialTimeout, ResponseHeaderTimeout: 2 * dialTimeout}

	proxies := &httpproxy.Config{HTTPProxy: reach.HTTPProxy, HTTPSProxy: reach.HTTPSProxy, NoProxy: reach.NoProxy}
	if reach.HTTPProxy+reach.HTTPSProxy == "" {
		proxies = httpproxy.FromEnvironment()
	}
	proxy := proxies.ProxyFunc()
	r.proxied = r.direct.Clone()
	r.proxied.Proxy = func(request *http.Request) (*url.URL, error) { return proxy(request.URL) }
	r.proxied.DialContext = (&net.Dialer{Timeout: dialTimeout}).DialContext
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
		return nil, &installer.Failure{What: request.URL.Host + " would have to be asked without TLS", Cure: plainCure}
	}
	// Behind a proxy, this is the only look at the address.
	if address, err := netip.ParseAddr(request.URL.Hostname()); err == nil && !slices.Contains(r.open, serverOf(request.URL)) {
		if err := r.admit(address); err != nil {
			return nil, err
		}
	}
	if proxy, _ := r.proxied.Proxy(request); proxy != nil {
		return r.proxied.RoundTrip(request)
	}
	return r.direct.RoundTrip(request)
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
	if !r.guarded {
		return nil
	}
	own, err := net.InterfaceAddrs()
	if err == nil && isHostsOwn(address, own) {
		return &installer.Failure{What: address.String() + " is the manager's own host, or only it can reach that", Cure: "use another source, or " + allowCure}
	}
	return err
}

// metadataServices are those that clouds have outside the link-local ranges.
var metadataServices = []netip.Addr{netip.MustParseAddr("100.100.100.200"), netip.MustParseAddr("fd00:ec2::254")}

// isHostsOwn reports whether an address leads to the host with these interfaces, or to what trusts that host.
func isHostsOwn(address netip.Addr, interfaces []net.Addr) bool {
	address = address.Unmap().WithZone("")
	return !address.IsGlobalUnicast() || slices.Contains(metadataServices, address) || slices.ContainsFunc(interfaces, func(own net.Addr) bool {
		prefix, _ := netip.ParsePrefix(own.String())
		return prefix.Addr() == address
	})
}
