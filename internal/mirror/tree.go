package mirror

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"

	imagev1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/types"
	"golang.org/x/sync/errgroup"
)

const (
	// maxManifest is the size that registries have to accept.
	maxManifest = 4 << 20
	maxDepth    = 3
	maxChildren = 500

	// subjectAnnotation ties an attestation to the image that it is about.
	subjectAnnotation = "vnd.docker.reference.digest"
)

// Source is a registry or a bundle.
type Source interface {
	// digest is that of what the item's name now means.
	digest(ctx context.Context, item Item) (imagev1.Hash, error)
	// read returns a manifest of the item: its top one, for a zero digest.
	read(ctx context.Context, item Item, digest imagev1.Hash) (manifest, error)
	open(ctx context.Context, item Item, blob imagev1.Descriptor) (io.ReadCloser, error)
}

// manifest is kept as its bytes, so that its digest stays.
type manifest struct {
	imagev1.Descriptor
	raw []byte
}

func newManifest(mediaType types.MediaType, raw []byte) manifest {
	return manifest{describe(mediaType, raw), raw}
}

// tree is all that an item consists of.
type tree struct {
	Item
	from Source
	top  manifest
	// below has the other manifests, each after those that it names.
	below []manifest
	blobs []imagev1.Descriptor
}

func sourceOf(item Item, from Source) Source {
	if item.Content != nil {
		return item.Content
	}
	return from
}

// narrows reports whether platforms apply. A name with a digest would no longer find what was narrowed.
func narrows(item Item, platforms []imagev1.Platform) bool {
	_, _, digest := split(item.Name)
	return len(platforms) > 0 && item.Kind == Image && digest == ""
}

// newTree reads only the top, which is enough to tell whether a mirror has the rest.
func newTree(ctx context.Context, from Source, item Item, platforms []imagev1.Platform) (*tree, error) {
	t := &tree{Item: item, from: sourceOf(item, from)}
	var err error
	if t.top, err = t.from.read(ctx, item, imagev1.Hash{}); err == nil && t.top.MediaType.IsIndex() && narrows(item, platforms) {
		t.top, err = narrow(t.top, platforms)
	}
	return t, err
}

// narrow keeps every field of an index, whether it is known or not.
func narrow(index manifest, platforms []imagev1.Platform) (manifest, error) {
	var fields map[string]json.RawMessage
	var entries []json.RawMessage
	parsed, err := imagev1.ParseIndexManifest(bytes.NewReader(index.raw))
	if err = errors.Join(err, json.Unmarshal(index.raw, &fields), json.Unmarshal(fields["manifests"], &entries)); err != nil || len(entries) != len(parsed.Manifests) {
		return index, errors.Join(errors.New("its index cannot be read"), err)
	}
	var wanted []string
	for _, child := range parsed.Manifests {
		if child.Platform == nil || slices.ContainsFunc(platforms, child.Platform.Satisfies) {
			wanted = append(wanted, child.Digest.String())
		}
	}
	var kept []json.RawMessage
	for i, child := range parsed.Manifests {
		if slices.Contains(wanted, child.Digest.String()) || slices.Contains(wanted, child.Annotations[subjectAnnotation]) {
			kept = append(kept, entries[i])
		}
	}
	switch len(kept) {
	case 0:
		return index, errors.New("it has none of the platforms that were asked for")
	case len(entries):
		return index, nil
	}
	// These were JSON a moment ago.
	fields["manifests"], _ = json.Marshal(kept)
	raw, _ := json.Marshal(fields)
	return newManifest(index.MediaType, raw), nil
}

// grow reads the manifests below the top.
func (t *tree) grow(ctx context.Context) error { return t.visit(ctx, t.top, 0) }

func (t *tree) visit(ctx context.Context, at manifest, depth int) error {
	if at.MediaType.IsImage() {
		image, err := imagev1.ParseManifest(bytes.NewReader(at.raw))
		if err != nil {
			return fmt.Errorf("reading manifest %s: %w", at.Digest, err)
		}
		for _, blob := range append(image.Layers, image.Config) {
			if blob.Size < 0 || blob.Digest.Hex == "" {
				return fmt.Errorf("manifest %s names a blob with no digest or size", at.Digest)
			}
			// A foreign layer is fetched from its own URL by whoever runs it.
			if blob.MediaType.IsDistributable() && !slices.ContainsFunc(t.blobs, func(other imagev1.Descriptor) bool { return other.Digest == blob.Digest }) {
				t.blobs = append(t.blobs, blob)
			}
		}
		return nil
	}
	index, err := imagev1.ParseIndexManifest(bytes.NewReader(at.raw))
	switch {
	case !at.MediaType.IsIndex():
		return fmt.Errorf("its manifest is of the type %q, which containerd does not run", at.MediaType)
	case err != nil:
		return fmt.Errorf("reading index %s: %w", at.Digest, err)
	case depth >= maxDepth || len(t.below)+len(index.Manifests) > maxChildren:
		return fmt.Errorf("it has over %d manifests, or over %d levels of them", maxChildren, maxDepth)
	}
	children := make([]manifest, len(index.Manifests))
	reads, readCtx := errgroup.WithContext(ctx)
	reads.SetLimit(partsAtOnce)
	for i, child := range index.Manifests {
		reads.Go(func() (err error) {
			children[i], err = t.from.read(readCtx, t.Item, child.Digest)
			return err
		})
	}
	if err := reads.Wait(); err != nil {
		return err
	}
	for _, child := range children {
		if err := t.visit(ctx, child, depth+1); err != nil {
			return err
		}
		t.below = append(t.below, child)
	}
	return nil
}
