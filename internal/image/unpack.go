package image

import (
	"bufio"
	"bytes"
	"compress/bzip2"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"os"
	"strings"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"github.com/ulikunitz/xz"

	"github.com/slipway-k8s/slipway/internal/site"
)

const (
	// maxSize bounds an image, packed or not.
	maxSize = 256 << 30
	// maxWindow is that of "zstd --long" and "zstd --ultra -22".
	maxWindow = 128 << 20
	blockSize = 64 << 10
)

func errTooLarge() error {
	return refuse("the image is larger than "+site.InGiB(maxSize), "build it with a smaller disk; machines grow theirs")
}

// decompressorOf goes by a file's first bytes, and returns nil if it is not compressed.
func decompressorOf(start string) func(io.Reader) (io.ReadCloser, error) {
	switch {
	case strings.HasPrefix(start, "\xfd7zXZ\x00"):
		return func(from io.Reader) (io.ReadCloser, error) {
			reader, err := xz.NewReader(from)
			return io.NopCloser(reader), err
		}
	// pzstd starts with a skippable frame.
	case strings.HasPrefix(start, "\x28\xb5\x2f\xfd"), strings.HasPrefix(start, "\x50\x2a\x4d\x18"):
		return func(from io.Reader) (io.ReadCloser, error) {
			reader, err := zstd.NewReader(from, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxWindow))
			return reader.IOReadCloser(), err
		}
	case strings.HasPrefix(start, "\x1f\x8b\x08"):
		return func(from io.Reader) (io.ReadCloser, error) { return gzip.NewReader(from) }
	case strings.HasPrefix(start, "BZh"):
		return func(from io.Reader) (io.ReadCloser, error) { return io.NopCloser(bzip2.NewReader(from)), nil }
	}
	return nil
}

// unpack returns the checksum of what it wrote, or "" if there is nothing to unpack.
func unpack(ctx context.Context, from, to string, progress site.Progress) (sum string, _ error) {
	file, err := os.Open(from)
	if err != nil {
		return "", err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return "", err
	}
	start := make([]byte, 6)
	_, _ = file.ReadAt(start, 0)
	decompressor := decompressorOf(string(start))
	if decompressor == nil {
		return "", nil
	}
	reader, err := decompressor(bufio.NewReaderSize(progress.Reader(ctx, "unpacking", file, info.Size()), blockSize))
	if err == nil {
		defer reader.Close()
		sum, err = save(to, reader)
	}
	if isReadError(err) {
		return "", refuse("the file cannot be unpacked, and is cut short or damaged: "+err.Error(), fetchAgain)
	}
	return sum, err
}

// save returns the checksum of what it wrote. It leaves holes for zeros, which are most of a raw image.
func save(path string, from io.Reader) (string, error) {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return "", err
	}
	defer file.Close()
	hash, holes := sha256.New(), &sparseWriter{file: file, zeros: make([]byte, blockSize)}
	// Hiding WriteTo keeps the writes within a block.
	if _, err := io.CopyBuffer(io.MultiWriter(hash, holes), struct{ io.Reader }{from}, make([]byte, blockSize)); err != nil {
		return "", err
	}
	return hex.EncodeToString(hash.Sum(nil)), errors.Join(file.Truncate(holes.size), file.Close())
}

type sparseWriter struct {
	file  *os.File
	zeros []byte
	size  int64
}

func (w *sparseWriter) Write(data []byte) (int, error) {
	at := w.size
	if w.size += int64(len(data)); w.size > maxSize {
		return 0, errTooLarge()
	} else if bytes.HasPrefix(w.zeros, data) {
		return len(data), nil
	}
	return w.file.WriteAt(data, at)
}
