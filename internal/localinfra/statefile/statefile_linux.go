// Package statefile keeps small records on disk so that they survive a crash
// at any moment, and guards them with locks that die with their holder.
package statefile

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"github.com/slipway-k8s/slipway/internal/atomicfile"
)

// Read decodes the record at path. A missing one gives fs.ErrNotExist.
func Read[T any](path string) (T, error) {
	var record T
	data, err := os.ReadFile(path)
	if err != nil {
		return record, err
	}
	if err := json.Unmarshal(data, &record); err != nil {
		return record, fmt.Errorf("decode %s: %w", path, err)
	}
	return record, nil
}

// Write replaces the record at path, atomically and durably.
func Write(path string, record any) error {
	data, err := json.MarshalIndent(record, "", "  ")
	if err != nil {
		return fmt.Errorf("encode %s: %w", path, err)
	}
	dir := filepath.Dir(path)
	if err := atomicfile.Write(path, append(data, '\n'), 0o600); err != nil {
		return fmt.Errorf("write %s: %w", path, err)
	}
	return SyncDir(dir)
}

// SyncDir makes the entries of dir survive a power cut.
func SyncDir(dir string) error {
	f, err := os.Open(dir)
	if err != nil {
		return err
	}
	defer func() { _ = f.Close() }()
	return f.Sync()
}

// Lock takes path, an existing file or directory, for the caller alone.
func Lock(ctx context.Context, path string) (unlock func(), err error) {
	return acquire(ctx, path, (*flock.Flock).TryLockContext)
}

// Share takes path together with other sharers, and keeps Lock waiting.
func Share(ctx context.Context, path string) (unlock func(), err error) {
	return acquire(ctx, path, (*flock.Flock).TryRLockContext)
}

func acquire(ctx context.Context, path string, try func(*flock.Flock, context.Context, time.Duration) (bool, error)) (func(), error) {
	lock := flock.New(path, flock.SetFlag(os.O_RDONLY))
	if _, err := try(lock, ctx, 5*time.Millisecond); err != nil {
		return nil, fmt.Errorf("lock %s: %w", path, err)
	}
	return func() { _ = lock.Unlock() }, nil
}
