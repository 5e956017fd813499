// Package catalogues keeps the catalogue files in a plane's folder.
package catalogues

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/slipway-k8s/slipway/internal/versions"
)

const (
	// OverrideFile is the user's own catalogue. Slipway never writes it.
	OverrideFile = "catalogue.yaml"
	// RefreshedFile holds what "slipway versions refresh" found.
	RefreshedFile = "catalogue-refreshed.yaml"
)

// Load returns the built-in catalogue with what a folder adds to it. The folder need not exist.
func Load(dir string) (*versions.Catalogue, error) {
	catalogue, err := withOverride(dir)
	if err != nil {
		return nil, err
	}
	catalogue, _, err = withRefreshed(dir, catalogue)
	return catalogue, err
}

func withOverride(dir string) (*versions.Catalogue, error) {
	data, exists, err := read(dir, OverrideFile)
	if err != nil {
		return nil, err
	} else if !exists {
		return versions.Builtin(), nil
	}
	catalogue, err := versions.Builtin().Override(data)
	if err != nil {
		return nil, fmt.Errorf("reading %s: %w", OverrideFile, err)
	}
	return catalogue, nil
}

// read stops one byte past the limit, which is enough for the parser to refuse.
func read(dir, name string) (data []byte, exists bool, err error) {
	file, err := os.Open(filepath.Join(dir, name))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, false, nil
	} else if err != nil {
		return nil, false, err
	}
	defer file.Close()
	data, err = io.ReadAll(io.LimitReader(file, versions.MaxFileSize+1))
	return data, true, err
}
