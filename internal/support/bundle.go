// Package support gathers what someone else needs to find a fault, and no
// secret. Fields that could hold one are left out. The values of those fields
// and of the manager's Secrets are then struck out of all the rest.
package support

import (
	"archive/tar"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/yaml"

	"github.com/slipway-k8s/slipway/internal/buildinfo"
)

// Bundle holds what was gathered. Nothing is scrubbed until it is written, when all secrets are known.
type Bundle struct {
	secrets secrets
	// data and texts map a file's name to its content.
	data  map[string]any
	texts map[string]string
	gaps  []string
}

// New returns a bundle that has this program's versions.
func New() *Bundle {
	return &Bundle{secrets: secrets{sets.New[string]()}, data: map[string]any{"version.yaml": buildinfo.Read()}, texts: map[string]string{}}
}

// Miss notes something that could not be gathered, if there is an error. A bundle matters most when things are broken.
func (b *Bundle) Miss(what string, err error) bool {
	if err != nil {
		b.gaps = append(b.gaps, what+": "+err.Error())
	}
	return err != nil
}

// Gaps lists what is missing, and why.
func (b *Bundle) Gaps() []string { return b.gaps }

// files returns them all, scrubbed.
func (b *Bundle) files() (map[string][]byte, error) {
	scrub, files := b.secrets.scrubber(), map[string][]byte{}
	for name, text := range b.texts {
		files[name] = []byte(scrub(text))
	}
	if b.gaps != nil {
		files["missing.txt"] = []byte(scrub(strings.Join(b.gaps, "\n") + "\n"))
	}
	for name, value := range b.data {
		var err error
		if files[name], err = scrubbedYAML(value, scrub); err != nil {
			return nil, fmt.Errorf("encoding %s: %w", name, err)
		}
	}
	return files, nil
}

// Write writes a gzipped tar archive of one folder.
func (b *Bundle) Write(to io.Writer, folder string) error {
	files, err := b.files()
	if err != nil {
		return err
	}
	zipped := gzip.NewWriter(to)
	archive := tar.NewWriter(zipped)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if err := archive.WriteHeader(&tar.Header{Name: path.Join(folder, name), Mode: 0o600, Size: int64(len(files[name])), ModTime: time.Now()}); err != nil {
			return err
		}
		if _, err := archive.Write(files[name]); err != nil {
			return err
		}
	}
	return errors.Join(archive.Close(), zipped.Close())
}

// scrubbedYAML scrubs before it encodes, since YAML may fold a secret over two lines.
func scrubbedYAML(value any, scrub func(string) string) ([]byte, error) {
	encoded, err := json.Marshal(value)
	if err != nil {
		return nil, err
	}
	var tree any
	if err := json.Unmarshal(encoded, &tree); err != nil {
		return nil, err
	}
	return yaml.Marshal(scrubTree(tree, scrub))
}
