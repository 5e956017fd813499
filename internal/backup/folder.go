package backup

import (
	"context"
	"io"
	"os"
	"path/filepath"

	"github.com/slipway-k8s/slipway/internal/atomicfile"
)

// folder is a Store on disk.
type folder string

func (f folder) Locate(name string) string { return filepath.Clean(filepath.Join(string(f), name)) }

func (f folder) Put(_ context.Context, name string, content []byte) error {
	if _, err := os.Lstat(f.Locate(name)); err == nil {
		return refuse("it exists; choose another name, or give only the folder")
	}
	if err := os.MkdirAll(f.Locate(""), 0o700); err != nil {
		return err
	}
	return atomicfile.Write(f.Locate(name), content, 0o600)
}

func (f folder) Get(_ context.Context, name string) (io.ReadCloser, error) {
	return os.Open(f.Locate(name))
}

func (f folder) Sizes(context.Context) (map[string]int64, error) {
	entries, err := os.ReadDir(f.Locate(""))
	sizes := map[string]int64{}
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && info.Mode().IsRegular() {
			sizes[entry.Name()] = info.Size()
		}
	}
	return sizes, err
}

func (f folder) Delete(_ context.Context, name string) error { return os.Remove(f.Locate(name)) }
