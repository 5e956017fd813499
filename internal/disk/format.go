package disk

import (
	"archive/tar"
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/klauspost/compress/zstd"
	"github.com/lima-vm/go-qcow2reader/image/qcow2"
	"k8s.io/utils/lru"
)

func init() {
	qcow2.SetDecompressor(qcow2.CompressionTypeZstd, func(from io.Reader) (io.ReadCloser, error) {
		decoder, err := zstd.NewReader(from, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(8<<20))
		if err != nil {
			return nil, err
		}
		return decoder.IOReadCloser(), nil
	})
}

func hasAt(content io.ReaderAt, offset int64, magic string) bool {
	found := make([]byte, len(magic))
	_, err := content.ReadAt(found, offset)
	return err == nil && string(found) == magic
}

// unwrap returns the disk as a machine would see it.
func unwrap(ctx context.Context, file *io.SectionReader) (disk *io.SectionReader, err error) {
	if disk = file; hasAt(file, 257, "ustar") {
		if disk, err = onlyDiskOf(file); err != nil {
			return nil, err
		}
	}
	switch {
	case hasAt(disk, 0, "QFI\xfb"):
		disk, err = openQcow2(disk)
	case hasAt(disk, 0, "KDMV"):
		disk, err = openVMDK(disk)
	}
	if err != nil {
		return nil, err
	}
	return io.NewSectionReader(&blocks{ctx: ctx, disk: disk, recent: lru.New(cachedBlocks)}, 0, disk.Size()), nil
}

func onlyDiskOf(ova *io.SectionReader) (disk *io.SectionReader, _ error) {
	archive := tar.NewReader(ova)
	for {
		header, err := archive.Next()
		switch isEnd := errors.Is(err, io.EOF); {
		case isEnd && disk != nil:
			return disk, nil
		case isEnd:
			return nil, unreadable("the archive has no .vmdk file")
		case err != nil:
			return nil, fmt.Errorf("the OVA is cut short or damaged: %w", err)
		case !strings.HasSuffix(header.Name, ".vmdk"):
		case disk != nil:
			return nil, unreadable("the OVA has several disks")
		default:
			// Finding the position cannot fail.
			offset, _ := ova.Seek(0, io.SeekCurrent)
			disk = io.NewSectionReader(ova, offset, header.Size)
		}
	}
}

// openQcow2 refuses an image that names another file before the library can open that, here or in the cloud.
func openQcow2(file *io.SectionReader) (*io.SectionReader, error) {
	const externalData = 1 << 2
	var header [80]byte
	if _, err := file.ReadAt(header[:], 0); err != nil {
		return nil, fmt.Errorf("the qcow2 is cut short: %w", err)
	}
	hasFeatures := binary.BigEndian.Uint32(header[4:]) >= 3
	if !bytes.Equal(header[8:16], make([]byte, 8)) || hasFeatures && binary.BigEndian.Uint64(header[72:])&externalData != 0 {
		return nil, errors.New(`the qcow2 needs another file; make it whole with "qemu-img convert -O qcow2"`)
	}
	image, err := qcow2.Open(file, nil)
	if err == nil {
		err = image.Readable()
	}
	if err != nil {
		return nil, unreadable("its qcow2: %v", err)
	}
	return io.NewSectionReader(image, 0, image.Size()), nil
}

const (
	// blockSize is what both formats compress at a time, by default.
	blockSize    = 64 << 10
	cachedBlocks = 64
	// maxReads is far more than any kubelet takes, and ends a walk through structures that loop.
	maxReads = 2 << 20
)

// blocks keeps a file system's small reads from each inflating a whole block.
type blocks struct {
	ctx    context.Context
	disk   *io.SectionReader
	recent *lru.Cache
	reads  int
}

func (b *blocks) ReadAt(p []byte, offset int64) (n int, _ error) {
	for n < len(p) {
		at := offset + int64(n)
		block, err := b.block(at / blockSize)
		if err != nil {
			return n, err
		}
		if at%blockSize >= int64(len(block)) {
			return n, io.EOF
		}
		n += copy(p[n:], block[at%blockSize:])
	}
	return n, nil
}

func (b *blocks) block(number int64) ([]byte, error) {
	if b.reads++; b.reads > maxReads || b.ctx.Err() != nil {
		return nil, errors.Join(errors.New("it takes too long to read"), b.ctx.Err())
	}
	if block, ok := b.recent.Get(number); ok {
		return block.([]byte), nil
	}
	block := make([]byte, blockSize)
	n, err := io.ReadFull(io.NewSectionReader(b.disk, number*blockSize, blockSize), block)
	if err != nil && !errors.Is(err, io.ErrUnexpectedEOF) {
		return nil, err
	}
	b.recent.Add(number, block[:n])
	return block[:n], nil
}
