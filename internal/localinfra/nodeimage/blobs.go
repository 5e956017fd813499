package nodeimage

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/types"
)

// maxBlobSize is ten times the largest binary or layer of any release so far.
const maxBlobSize = 1 << 30

var errWrongDigest = errors.New("checksum mismatch")

func (s *Store) blobPath(digest v1.Hash) string {
	return s.path("blobs", digest.Hex)
}

// addBlob stores what write writes. If want is not the zero Hash, content with
// any other digest is thrown away.
func (b *builder) addBlob(want v1.Hash, write func(io.Writer) error) (v1.Descriptor, error) {
	f, err := os.CreateTemp(b.store.path("staging"), "blob-")
	if err != nil {
		return v1.Descriptor{}, err
	}
	hash := sha256.New()
	counted := &limitedWriter{to: io.MultiWriter(f, hash), limit: b.maxBlobSize}
	// Some blobs are programs, which are run and linked into layers as they are.
	if err := errors.Join(write(counted), f.Chmod(0o755), f.Sync(), f.Close()); err != nil {
		return v1.Descriptor{}, err
	}
	got := v1.Hash{Algorithm: "sha256", Hex: hex.EncodeToString(hash.Sum(nil))}
	if want != (v1.Hash{}) && got != want {
		return v1.Descriptor{}, fmt.Errorf("%w: expected %s, received %s", errWrongDigest, want, got)
	}
	blob := v1.Descriptor{Digest: got, Size: counted.written}
	if exists(b.store.blobPath(got)) {
		return blob, nil // the older file may be linked into a layer; keep sharing it
	}
	return blob, os.Rename(f.Name(), b.store.blobPath(got))
}

// ensureBlob stores the content with the given digest, calling open only if it
// is not stored yet.
func (b *builder) ensureBlob(digest v1.Hash, open func() (io.ReadCloser, error)) error {
	if exists(b.store.blobPath(digest)) {
		return nil
	}
	_, err := b.addBlob(digest, copyFrom(open))
	return err
}

func (b *builder) addJSONBlob(mediaType types.MediaType, value any) (v1.Descriptor, error) {
	blob, err := b.addBlob(v1.Hash{}, func(w io.Writer) error { return json.NewEncoder(w).Encode(value) })
	blob.MediaType = mediaType
	return blob, err
}

func copyFrom(open func() (io.ReadCloser, error)) func(io.Writer) error {
	return func(w io.Writer) error {
		r, err := open()
		if err != nil {
			return err
		}
		_, err = io.Copy(w, r)
		return errors.Join(err, r.Close())
	}
}

func openBytes(get func() ([]byte, error)) func() (io.ReadCloser, error) {
	return func() (io.ReadCloser, error) {
		data, err := get()
		return io.NopCloser(bytes.NewReader(data)), err
	}
}

func openFile(path string) func() (io.ReadCloser, error) {
	return func() (io.ReadCloser, error) { return os.Open(path) }
}

// limitedWriter stops an endless response from filling the disk.
type limitedWriter struct {
	to             io.Writer
	written, limit int64
}

func (w *limitedWriter) Write(p []byte) (int, error) {
	if w.written+int64(len(p)) > w.limit {
		return 0, fmt.Errorf("larger than the limit of %d MiB", w.limit>>20)
	}
	n, err := w.to.Write(p)
	w.written += int64(n)
	return n, err
}
