package mirror

import (
	"archive/tar"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"sync/atomic"
	"syscall"
	"time"

	imagev1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/types"
	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"
)

const (
	blockSize = 512
	// PartialSuffix marks a bundle that is not whole yet.
	PartialSuffix = ".partial"
)

// draft is a tar file whose every entry has its place before any is filled. So blobs
// arrive in parallel with no copy on the side, and a later run finds those that are there.
type draft struct {
	file *os.File
	end  int64
	err  error
}

// slot is the place of a blob.
type slot struct {
	blob   imagev1.Descriptor
	offset int64
}

func (d *draft) write(data []byte, offset int64) {
	if d.err == nil {
		_, d.err = d.file.WriteAt(data, offset)
	}
}

func (d *draft) reserve(name string, size int64) int64 {
	var header bytes.Buffer
	err := tar.NewWriter(&header).WriteHeader(&tar.Header{Name: name, Size: size, Mode: 0o644, ModTime: time.Unix(0, 0)})
	d.err = cmp.Or(d.err, err)
	d.write(header.Bytes(), d.end)
	offset, padding := d.end+int64(header.Len()), -size&(blockSize-1)
	d.write(make([]byte, padding), offset+size)
	d.end = offset + size + padding
	return offset
}

func (d *draft) add(name string, data []byte) { d.write(data, d.reserve(name, int64(len(data)))) }

// Save writes a bundle of items, without the blobs that an earlier one has brought, if that is not nil.
// The file appears only when it is whole.
func (r *Registry) Save(ctx context.Context, name string, items []Item, earlier *Bundle, options Options) ([]Outcome, error) {
	brought, err := earlier.holdings(ctx)
	if err != nil {
		return nil, err
	}
	trees, quiet := make([]*tree, len(items)), options
	quiet.Done = nil
	outcomes, err := quiet.each(ctx, items, func(i int, _ *Outcome) (err error) {
		if trees[i], err = newTree(ctx, r, items[i], options.Platforms); err != nil {
			return err
		}
		return trees[i].grow(ctx)
	})
	if err != nil {
		return outcomes, err
	}
	file, err := os.OpenFile(name+PartialSuffix, os.O_RDWR|os.O_CREATE, 0o644)
	if err != nil {
		return nil, err
	}
	d := &draft{file: file}
	slots := d.layOut(trees, brought)
	if outcomes, err = nil, d.err; err == nil {
		outcomes, err = r.fill(ctx, d, trees, slots, options)
	}
	if err == nil {
		err = d.finish(trees)
	}
	if err = errors.Join(err, file.Close()); errors.Is(err, syscall.ENOSPC) {
		return outcomes, fmt.Errorf("the disk has no room for %s; make some, and the same command goes on where it stopped: %w", name, syscall.ENOSPC)
	} else if err != nil {
		return outcomes, err
	}
	return outcomes, os.Rename(file.Name(), name)
}

// layOut returns each tree's slots. A blob that several have is in that of the first.
func (d *draft) layOut(trees []*tree, brought map[held]bool) [][]slot {
	d.add(layoutFile, []byte(`{"imageLayoutVersion":"1.0.0"}`))
	slots, placed := make([][]slot, len(trees)), map[imagev1.Hash]bool{}
	for i, t := range trees {
		for _, m := range append(t.below, t.top) {
			if !placed[m.Digest] {
				placed[m.Digest] = true
				d.add(blobPath(m.Digest), m.raw)
			}
		}
		for _, blob := range t.blobs {
			if !placed[blob.Digest] && !brought[held{repositoryOf(t.Name), blob.Digest}] {
				placed[blob.Digest] = true
				slots[i] = append(slots[i], slot{blob, d.reserve(blobPath(blob.Digest), blob.Size)})
			}
		}
	}
	return slots
}

func (r *Registry) fill(ctx context.Context, d *draft, trees []*tree, slots [][]slot, options Options) ([]Outcome, error) {
	items := make([]Item, len(trees))
	for i, t := range trees {
		items[i] = t.Item
	}
	free := semaphore.NewWeighted(2 * int64(cmp.Or(options.Jobs, DefaultJobs)))
	return options.each(ctx, items, func(i int, outcome *Outcome) error {
		var fetched atomic.Int64
		var parts errgroup.Group
		parts.SetLimit(partsAtOnce)
		for _, s := range slots[i] {
			parts.Go(func() error {
				if err := free.Acquire(ctx, 1); err != nil {
					return err
				}
				defer free.Release(1)
				if d.holds(s) {
					return nil
				}
				fetched.Add(s.blob.Size)
				return r.again(ctx, func() error {
					return copyBlob(ctx, io.NewOffsetWriter(d.file, s.offset), trees[i].from, items[i], s.blob)
				})
			})
		}
		err := parts.Wait()
		outcome.Digest, outcome.Bytes, outcome.Present = trees[i].top.Digest.String(), fetched.Load(), err == nil && fetched.Load() == 0
		return err
	})
}

// holds looks at a blob's end first. That is written last, and is still blank in most slots that are not full.
func (d *draft) holds(s slot) bool {
	// This is more than the zeros that end a layer which is not compressed.
	const tailSize = 32 << 10
	tail := make([]byte, min(s.blob.Size, tailSize))
	if _, err := d.file.ReadAt(tail, s.offset+s.blob.Size-int64(len(tail))); err != nil || len(bytes.Trim(tail, "\x00")) == 0 {
		return false
	}
	content, err := check(io.NopCloser(io.NewSectionReader(d.file, s.offset, s.blob.Size)), s.blob)
	if err == nil {
		_, err = io.Copy(io.Discard, content)
	}
	return err == nil
}

func (d *draft) finish(trees []*tree) error {
	index := imagev1.IndexManifest{SchemaVersion: 2, MediaType: types.OCIImageIndex, Annotations: map[string]string{formatAnnotation: bundleFormat}}
	for _, t := range trees {
		top := t.top.Descriptor
		top.Annotations = map[string]string{nameAnnotation: t.Name, kindAnnotation: string(t.Kind)}
		index.Manifests = append(index.Manifests, top)
	}
	// These types always encode.
	data, _ := json.Marshal(index)
	d.add(indexFile, data)
	d.add(endFile, []byte(describe("", data).Digest.String()))
	if d.write(make([]byte, 2*blockSize), d.end); d.err != nil {
		return d.err
	}
	return errors.Join(d.file.Truncate(d.end+2*blockSize), d.file.Sync())
}
