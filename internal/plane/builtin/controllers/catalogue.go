package controllers

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/slipway-k8s/slipway/internal/plane"
	"github.com/slipway-k8s/slipway/internal/versions"
)

// catalogueOf reads the plane's own catalogue at each use, so that an edit needs no restart.
func catalogueOf(home plane.Home) func() (*versions.Catalogue, error) {
	path := filepath.Join(string(home), "catalogue.yaml")
	return func() (*versions.Catalogue, error) {
		data, err := os.ReadFile(path)
		if errors.Is(err, fs.ErrNotExist) {
			return versions.Builtin(), nil
		} else if err != nil {
			return nil, err
		}
		catalogue, err := versions.Builtin().Override(data)
		if err != nil {
			return nil, fmt.Errorf("reading %s: %w", filepath.Base(path), err)
		}
		return catalogue, nil
	}
}
