package helm

import (
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"

	"github.com/google/go-containerregistry/pkg/v1/remote/transport"

	"github.com/slipway-k8s/slipway/internal/installer"
	"github.com/slipway-k8s/slipway/internal/site"
)

// statusError is an HTTP status other than 200.
type statusError int

func (s statusError) Error() string {
	return fmt.Sprintf("it answers %d %s", int(s), http.StatusText(int(s)))
}

func (w *work) explain(source *url.URL, err error) error {
	if failure, ok := errors.AsType[*installer.Failure](err); ok {
		if failure.Field == "" {
			failure.Field = w.sourceField()
		}
		return failure
	}
	if errors.Is(err, http.ErrSchemeMismatch) {
		return failed(w.sourceField(), source.Host+" answers without TLS", plainCure)
	}
	err = causeOf(err)
	shown := url.URL{Scheme: source.Scheme, Host: source.Host, Path: source.Path}
	failure := &installer.Failure{Field: w.sourceField(), What: fmt.Sprintf("cannot fetch from %s: %s", &shown, site.Steady(err))}
	switch status, _ := errors.AsType[statusError](err); {
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		failure.Cure = "check the name, and the login if it needs one"
	case status == http.StatusNotFound && source.Scheme == "oci":
		failure.Field, failure.Cure = "version", fmt.Sprintf("check that it has %s %s", w.Addon.Chart.Name, w.Addon.Chart.Version)
	case status == http.StatusNotFound:
		failure.Cure = "check the URL"
	case errors.As(err, new(*tls.CertificateVerificationError)):
		failure.Cure = "add its certificate authority to the Site's caBundle"
	default:
		failure.Kind, failure.Cure = installer.Unreachable, `check that the manager can reach it, or give the Site a proxy, or a mirror that "slipway mirror" has filled`
	}
	return failure
}

// causeOf drops errors that may quote an answer, which could be that of a server that a tenant cannot reach.
func causeOf(err error) error {
	if fromRegistry, ok := errors.AsType[*transport.Error](err); ok {
		return statusError(fromRegistry.StatusCode)
	}
	if status, ok := errors.AsType[statusError](err); ok {
		return status
	}
	if certificate, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return certificate
	}
	if network, ok := errors.AsType[*net.OpError](err); ok {
		return network
	}
	if slow, ok := errors.AsType[net.Error](err); ok && slow.Timeout() {
		return errors.New("it does not answer in time")
	}
	return errors.New("it does not answer as a repository does")
}
