package fetch

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"net/http"
	"net/url"
	"strings"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"golang.org/x/net/http/httpproxy"

	"github.com/slipway-k8s/slipway/internal/component"
	"github.com/slipway-k8s/slipway/internal/egress"
)

// bare fetches a release that is only an image, by way of a Site's mirror and proxy.
func bare(ctx context.Context, folders Folders, request component.Request) (*component.Release, error) {
	image := request.Image
	manager := &component.Manager{Command: []string{image.Program}}
	if err := pull(ctx, folders, manager, image.Egress.Image(image.Ref), routeOf(image.Egress)); err != nil {
		return nil, err
	}
	return &component.Release{Name: request.Name, Parts: []component.Part{{Manager: manager}}}, nil
}

// route is a way to a registry. The zero value is the library's own.
type route struct {
	names  []name.Option
	remote []remote.Option
}

func routeOf(settings egress.Settings) route {
	transport := remote.DefaultTransport.(*http.Transport).Clone()
	roots, err := x509.SystemCertPool()
	if err != nil {
		roots = x509.NewCertPool()
	}
	roots.AppendCertsFromPEM([]byte(settings.CABundle))
	transport.TLSClientConfig = &tls.Config{RootCAs: roots, MinVersion: tls.VersionTLS12}
	if settings.Environment() != nil {
		proxyFor := (&httpproxy.Config{HTTPProxy: settings.HTTPProxy, HTTPSProxy: settings.HTTPSProxy, NoProxy: strings.Join(settings.NoProxy, ",")}).ProxyFunc()
		transport.Proxy = func(r *http.Request) (*url.URL, error) { return proxyFor(r.URL) }
	}
	if settings.PlainHTTP {
		return route{[]name.Option{name.Insecure}, []remote.Option{remote.WithTransport(transport)}}
	}
	return route{remote: []remote.Option{remote.WithTransport(onlyTLS{transport})}}
}

// onlyTLS stops the library, which falls back on plain HTTP at any private address. What it fetches here is run.
type onlyTLS struct{ http.RoundTripper }

func (o onlyTLS) RoundTrip(r *http.Request) (*http.Response, error) {
	if r.URL.Scheme != "https" {
		return nil, errors.New("the Site's registry does not have plainHTTP")
	}
	return o.RoundTripper.RoundTrip(r)
}
