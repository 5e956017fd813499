package controllers

import (
	"github.com/slipway-k8s/slipway/internal/catalogues"
	"github.com/slipway-k8s/slipway/internal/plane"
	"github.com/slipway-k8s/slipway/internal/versions"
)

// catalogueOf reads the plane's own catalogue at each use, so that an edit needs no restart.
func catalogueOf(home plane.Home) func() (*versions.Catalogue, error) {
	return func() (*versions.Catalogue, error) { return catalogues.Load(string(home)) }
}
