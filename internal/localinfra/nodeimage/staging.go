package nodeimage

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

// begin takes the store's lock and removes what an interrupted build left.
// The function that it returns does the same in reverse.
func (b *builder) begin(ctx context.Context) (end func() error, err error) {
	if err := os.MkdirAll(filepath.Dir(b.store.dir), 0o755); err != nil {
		return nil, fmt.Errorf("making the site directory: %w", err)
	}
	// Layers hold setuid programs, which the host's users must not reach.
	for _, dir := range []string{"refs", "layers", "stores", "blobs", "sources"} {
		if err := os.MkdirAll(b.store.path(dir), 0o700); err != nil {
			return nil, fmt.Errorf("making the image store: %w", err)
		}
	}

	lock := flock.New(b.store.path("lock"))
	locked, err := lock.TryLock()
	if err == nil && !locked {
		b.progress("Waiting for another image build to finish")
		_, err = lock.TryLockContext(ctx, 100*time.Millisecond)
	}
	if err != nil {
		return nil, fmt.Errorf("locking %s: %w", b.store.dir, err)
	}

	staging := b.store.path("staging")
	if err := errors.Join(os.RemoveAll(staging), os.Mkdir(staging, 0o700)); err != nil {
		return nil, errors.Join(fmt.Errorf("clearing an interrupted build: %w", err), lock.Unlock())
	}
	return func() error { return errors.Join(os.RemoveAll(staging), lock.Unlock()) }, nil
}

// ensureDir makes dir with fill, unless it exists. The directory appears whole
// or not at all, even if the power fails.
func (b *builder) ensureDir(dir string, fill func(staged string) error) error {
	if exists(dir) {
		return nil
	}
	staged, err := os.MkdirTemp(b.store.path("staging"), "dir-")
	if err != nil {
		return err
	}
	if err := os.Chmod(staged, 0o755); err != nil {
		return err
	}
	if err := fill(staged); err != nil {
		return err
	}
	if err := flush(staged); err != nil {
		return err
	}
	return os.Rename(staged, dir)
}

// writeJSON replaces path in one step.
func (b *builder) writeJSON(path string, value any) error {
	f, err := os.CreateTemp(b.store.path("staging"), "json-")
	if err != nil {
		return err
	}
	encoder := json.NewEncoder(f)
	encoder.SetIndent("", "  ")
	if err := errors.Join(encoder.Encode(value), f.Sync(), f.Close()); err != nil {
		return fmt.Errorf("writing %s: %w", path, err)
	}
	return os.Rename(f.Name(), path)
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// fingerprint is a short hash of plain data, for naming what is made from it.
func fingerprint(parts ...any) string {
	data, err := json.Marshal(parts)
	if err != nil {
		panic(fmt.Sprintf("fingerprint of something that is not plain data: %v", err))
	}
	return fmt.Sprintf("%.6x", sha256.Sum256(data))
}
