package image

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/gofrs/flock"

	"github.com/slipway-k8s/slipway/internal/site"
)

// The files of a workspace.
const (
	downloaded = ".download"
	unpacked   = ".unpacked"
	lockFile   = ".import-lock"
)

// workspace is one import's files in the work folder. Its lock also keeps two imports of a file from clearing each other away.
type workspace struct {
	stem string
	lock *flock.Flock
}

func workspaceAt(stem string) workspace { return workspace{stem, flock.New(stem + lockFile)} }

// claim also removes the files of imports that were killed.
func claim(ctx context.Context, dir, sha256 string, progress site.Progress) (workspace, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return workspace{}, fmt.Errorf("making the work folder: %w", err)
	}
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if stem, ok := strings.CutSuffix(entry.Name(), lockFile); ok {
			other := workspaceAt(filepath.Join(dir, stem))
			if free, _ := other.lock.TryLock(); free {
				other.release()
			}
		}
	}
	own := workspaceAt(filepath.Join(dir, sha256))
	for {
		if held, err := own.lock.TryLock(); held || err != nil {
			return own, err
		}
		progress("waiting for another import of this file", 0, 0)
		select {
		case <-ctx.Done():
			return own, ctx.Err()
		case <-time.After(200 * time.Millisecond):
		}
	}
}

func (w workspace) path(file string) string { return w.stem + file }

// release keeps the empty lock file, which another process may have open.
func (w workspace) release() {
	for _, file := range []string{downloaded, unpacked} {
		_ = os.Remove(w.path(file))
	}
	_ = w.lock.Unlock()
}

func explainFullDisk(err error, dir string) error {
	if errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) {
		return site.Problem{What: "the disk that holds " + dir + " is full", Cure: "make room there for the download and the unpacked image, or give \"slipway image import\" another --work-dir"}
	}
	return err
}
