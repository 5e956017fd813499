package mirror

import (
	"archive/tar"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"slices"

	imagev1 "github.com/google/go-containerregistry/pkg/v1"
)

const (
	indexFile  = "index.json"
	layoutFile = "oci-layout"
	// endFile comes last. A tar file that is cut between two entries would otherwise look whole.
	endFile = "slipway-end"

	// bundleFormat is raised for whatever an older Slipway would misread.
	bundleFormat     = "1"
	formatAnnotation = "dev.slipway.bundle.format"
	kindAnnotation   = "dev.slipway.kind"
	nameAnnotation   = "org.opencontainers.image.ref.name"

	maxIndex = 16 << 20
)

var errLeftOut = errors.New("the bundle leaves out a blob that an earlier one had; load that one first")

// Bundle is an OCI layout in a tar file. It has the manifests of all its items, and their blobs unless an earlier bundle had those.
type Bundle struct {
	Items []Item

	file    *os.File
	entries map[string]*io.SectionReader
	tops    map[string]imagev1.Descriptor
}

// OpenBundle reads only the bundle's table of contents.
func OpenBundle(name string) (*Bundle, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	b := &Bundle{file: file, entries: map[string]*io.SectionReader{}, tops: map[string]imagev1.Descriptor{}}
	if err = b.scan(); err == nil {
		err = b.readIndex()
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("%s %w", name, err), file.Close())
	}
	return b, nil
}

// Close frees the file.
func (b *Bundle) Close() error { return b.file.Close() }

func (b *Bundle) scan() error {
	archive := tar.NewReader(b.file)
	for {
		header, err := archive.Next()
		switch {
		case err != nil && b.entries[endFile] != nil:
			return nil
		case err != nil && b.entries[layoutFile] != nil:
			return errors.New("is cut short or damaged; copy it again")
		case err != nil:
			return errors.New(`is not a bundle that "slipway mirror save" wrote; if it is compressed, unpack it first`)
		}
		offset, err := b.file.Seek(0, io.SeekCurrent)
		if err != nil {
			return errors.New("is not a plain file; store it on a disk first")
		}
		b.entries[header.Name] = io.NewSectionReader(b.file, offset, header.Size)
	}
}

// entry returns a reader of its own, or nil.
func (b *Bundle) entry(name string) *io.SectionReader {
	if entry := b.entries[name]; entry != nil {
		return io.NewSectionReader(entry, 0, entry.Size())
	}
	return nil
}

func (b *Bundle) readIndex() error {
	content := b.entry(indexFile)
	if content == nil || content.Size() > maxIndex {
		return fmt.Errorf("has no %s of at most %d MiB; save it again", indexFile, maxIndex>>20)
	}
	data, err := io.ReadAll(content)
	sum, sumErr := io.ReadAll(io.LimitReader(b.entry(endFile), 100))
	index, parseErr := imagev1.ParseIndexManifest(bytes.NewReader(data))
	if cmp.Or(err, sumErr, parseErr) != nil || string(sum) != describe("", data).Digest.String() {
		return fmt.Errorf("has a damaged %s; copy it again", indexFile)
	}
	if format := index.Annotations[formatAnnotation]; format != bundleFormat {
		return fmt.Errorf("has the format %q, which takes a newer Slipway", format)
	}
	for _, top := range index.Manifests {
		item, err := NewItem(Kind(top.Annotations[kindAnnotation]), top.Annotations[nameAnnotation], "the bundle")
		if _, _, digest := split(item.Name); err != nil || digest != "" && digest != top.Digest.String() {
			return fmt.Errorf("has an item with a wrong name, %q; save it again", item.Name)
		}
		b.Items, b.tops[item.Name] = append(b.Items, item), top
	}
	return nil
}

func blobPath(digest imagev1.Hash) string { return path.Join("blobs", digest.Algorithm, digest.Hex) }

func (b *Bundle) digest(_ context.Context, item Item) (imagev1.Hash, error) {
	return b.tops[item.Name].Digest, nil
}

func (b *Bundle) read(ctx context.Context, item Item, digest imagev1.Hash) (manifest, error) {
	return b.find(ctx, item, b.tops[item.Name], cmp.Or(digest, b.tops[item.Name].Digest), 0)
}

// find looks from the top down, since only what names a manifest has to know its type.
func (b *Bundle) find(ctx context.Context, item Item, at imagev1.Descriptor, digest imagev1.Hash, depth int) (manifest, error) {
	var raw bytes.Buffer
	if at.Size < 0 || at.Size > maxManifest || depth > maxDepth || b.entries[blobPath(at.Digest)] == nil {
		return manifest{}, fmt.Errorf("the bundle lacks manifest %s; save it again", digest)
	}
	if err := copyBlob(ctx, &raw, b, item, at); err != nil || at.Digest == digest {
		return newManifest(at.MediaType, raw.Bytes()), err
	}
	index, err := imagev1.ParseIndexManifest(&raw)
	if err != nil {
		return manifest{}, err
	}
	if i := slices.IndexFunc(index.Manifests, func(child imagev1.Descriptor) bool { return child.Digest == digest }); i >= 0 {
		return b.find(ctx, item, index.Manifests[i], digest, depth+1)
	}
	for _, child := range index.Manifests {
		if child.MediaType.IsIndex() {
			if found, err := b.find(ctx, item, child, digest, depth+1); err == nil {
				return found, nil
			}
		}
	}
	return manifest{}, fmt.Errorf("the bundle lacks manifest %s; save it again", digest)
}

func (b *Bundle) open(_ context.Context, _ Item, blob imagev1.Descriptor) (io.ReadCloser, error) {
	content := b.entry(blobPath(blob.Digest))
	switch {
	case content == nil:
		return nil, errLeftOut
	case content.Size() != blob.Size:
		return nil, fmt.Errorf("blob %s: %w", blob.Digest, ErrDamaged)
	}
	return io.NopCloser(content), nil
}

// held is a blob in one repository. A registry keeps each repository's apart.
type held struct {
	repository string
	digest     imagev1.Hash
}

// holdings lists what a mirror has once it has loaded the bundle, and those before it.
func (b *Bundle) holdings(ctx context.Context) (map[held]bool, error) {
	all := map[held]bool{}
	if b == nil {
		return all, nil
	}
	for _, item := range b.Items {
		t, err := newTree(ctx, b, item, nil)
		if err == nil {
			err = t.grow(ctx)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %s: %w", b.file.Name(), item.Name, err)
		}
		for _, blob := range t.blobs {
			all[held{repositoryOf(item.Name), blob.Digest}] = true
		}
	}
	return all, nil
}
