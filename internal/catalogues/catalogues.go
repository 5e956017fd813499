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

// OverrideFile is the user's own catalogue. Slipway never writes it.
const OverrideFile = "catalogue.yaml"

// Load returns the built-in catalogue with what a folder adds to it. The folder need not exist.
func Load(dir string) (*versions.Catalogue, error) {
	data, found, err := read(dir, OverrideFile)
	if err != nil || !found {
		return versions.Builtin(), err
	}
	catalogue, err := versions.Builtin().Override(data)
	if err != nil {
		return nil, fmt.Errorf("reading %s: %w", OverrideFile, err)
	}
	return catalogue, nil
}

// read stops one byte past the limit, which is enough for the parser to refuse.
func read(dir, name string) (data []byte, found bool, err error) {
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
