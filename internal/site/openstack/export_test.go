package openstack

import (
	"net/http"

	"github.com/slipway-k8s/slipway/internal/site"
)

// Wrapped is a Provider with a test between it and the cloud.
type Wrapped struct {
	Provider
	Wrap func(http.RoundTripper) http.RoundTripper
}

func (w Wrapped) Connect(login site.Login) site.Connection {
	c := connect(login)
	c.wrap = w.Wrap
	return c
}
