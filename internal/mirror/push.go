package mirror

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/google/go-containerregistry/pkg/name"
	imagev1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/partial"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/types"
	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"
)

const (
	// DefaultJobs keeps a link with a long round trip busy.
	DefaultJobs = 16
	// partsAtOnce is for the manifests or blobs of one item.
	partsAtOnce = 8
)

// Options are those of a copy.
type Options struct {
	// Platforms, if any are given, are all that is kept of an index.
	Platforms []imagev1.Platform
	// Jobs is how many items, and twice that is how many blobs, are copied at once.
	Jobs int
	// Done is told of each item, one at a time.
	Done func(Outcome)
}

// Outcome is what became of one item.
type Outcome struct {
	Item
	Digest string `json:"digest,omitempty"`
	// Present says that it was there already.
	Present bool `json:"present"`
	// Bytes counts those of its blobs that were sent for it.
	Bytes int64  `json:"bytes"`
	Error string `json:"error,omitempty"`
}

// each goes on after a failure, so that one run names them all, and the next has little left.
func (o Options) each(ctx context.Context, items []Item, work func(i int, outcome *Outcome) error) ([]Outcome, error) {
	outcomes := make([]Outcome, len(items))
	var telling sync.Mutex
	var workers errgroup.Group
	workers.SetLimit(cmp.Or(o.Jobs, DefaultJobs))
	for i, item := range items {
		workers.Go(func() error {
			outcomes[i].Item = item
			err := work(i, &outcomes[i])
			if err != nil {
				outcomes[i].Error, err = err.Error(), fmt.Errorf("%s: %w", item.Name, err)
			}
			telling.Lock()
			defer telling.Unlock()
			if o.Done != nil && ctx.Err() == nil {
				o.Done(outcomes[i])
			}
			return err
		})
	}
	err := workers.Wait()
	return outcomes, cmp.Or(ctx.Err(), err)
}

// Check asks the mirror for each item.
func (r *Registry) Check(ctx context.Context, items []Item, options Options) ([]Outcome, error) {
	return options.each(ctx, items, func(i int, outcome *Outcome) (err error) {
		outcome.Present, err = r.Has(ctx, items[i])
		return err
	})
}

// push is one run.
type push struct {
	Options
	to    *Registry
	from  Source
	items []Item
	slots *semaphore.Weighted
	// firsts maps a blob's digest to its first upload.
	firsts sync.Map
}

// upload lets the other repositories that need a blob wait, and then mount it.
type upload struct {
	done chan struct{}
	// in is nil if it failed.
	in name.Reference
}

// Push copies items into the mirror. A tag is written last, so one that exists is whole,
// and what an earlier run has sent is not sent again. The error is that of the first item to fail.
func (r *Registry) Push(ctx context.Context, from Source, items []Item, options Options) ([]Outcome, error) {
	p := &push{Options: options, to: r, from: from, items: items, slots: semaphore.NewWeighted(2 * int64(cmp.Or(options.Jobs, DefaultJobs)))}
	return options.each(ctx, items, func(i int, outcome *Outcome) error { return p.item(ctx, items[i], outcome) })
}

// target is the item by the one name under which it is written: its tag, unless another digest has that.
func (p *push) target(item Item) Item {
	repository, tag, digest := split(item.Name)
	first := p.items[slices.IndexFunc(p.items, func(other Item) bool {
		otherRepository, otherTag, _ := split(other.Name)
		return otherRepository == repository && otherTag == tag
	})]
	if item.Name = join(repository, "", digest); tag != "" && first.Name == join(repository, tag, digest) {
		item.Name = join(repository, tag, "")
	}
	return item
}

func (p *push) item(ctx context.Context, item Item, outcome *Outcome) error {
	target, from := p.target(item), sourceOf(item, p.from)
	var has, wants imagev1.Hash
	var t *tree
	var asks errgroup.Group
	asks.Go(func() (err error) {
		if has, err = p.to.digest(ctx, target); errors.Is(err, ErrMissing) {
			return nil
		}
		return err
	})
	asks.Go(func() (err error) {
		if !narrows(item, p.Platforms) {
			// Unlike a read, this does not count against Docker Hub's limit. Whatever is wrong, the read says.
			wants, _ = from.digest(ctx, item)
		} else if t, err = newTree(ctx, from, item, p.Platforms); err == nil {
			wants = t.top.Digest
		}
		return err
	})
	err := asks.Wait()
	if outcome.Present = err == nil && has.Hex != "" && has == wants; outcome.Present {
		outcome.Digest = has.String()
		return nil
	}
	if err == nil && t == nil {
		t, err = newTree(ctx, from, item, nil)
	}
	if err == nil {
		err = t.grow(ctx)
	}
	if err != nil {
		return err
	}
	outcome.Digest = t.top.Digest.String()
	return p.write(ctx, t, target, outcome)
}

func (p *push) write(ctx context.Context, t *tree, target Item, outcome *Outcome) error {
	reference, err := p.to.at(target, imagev1.Hash{})
	if err != nil {
		return err
	}
	var sent atomic.Int64
	var parts errgroup.Group
	parts.SetLimit(partsAtOnce)
	for _, blob := range t.blobs {
		parts.Go(func() error { return p.blob(ctx, reference, layer{ctx, t, blob, &sent}) })
	}
	err = parts.Wait()
	if outcome.Bytes = sent.Load(); err != nil {
		return explain(reference, err)
	}
	put := func(at name.Reference, m manifest) error {
		return explain(at, p.to.again(ctx, func() error {
			return p.to.pusher.Put(ctx, at, &remote.Descriptor{Descriptor: m.Descriptor, Manifest: m.raw})
		}))
	}
	// An index needs all that it names, so those come after the images, and in turn.
	var indexes []manifest
	for _, m := range t.below {
		if m.MediaType.IsIndex() {
			indexes = append(indexes, m)
		} else {
			parts.Go(func() error { return put(reference.Context().Digest(m.Digest.String()), m) })
		}
	}
	err = parts.Wait()
	for _, m := range indexes {
		if err == nil {
			err = put(reference.Context().Digest(m.Digest.String()), m)
		}
	}
	if err != nil {
		return err
	}
	return put(reference, t.top)
}

func (p *push) blob(ctx context.Context, to name.Reference, content layer) (err error) {
	// It fails only for a layer that is missing a method.
	sending, _ := partial.CompressedToLayer(content)
	own := &upload{done: make(chan struct{})}
	if found, taken := p.firsts.LoadOrStore(content.blob.Digest, own); taken {
		first := found.(*upload)
		if <-first.done; first.in != nil {
			sending = &remote.MountableLayer{Layer: sending, Reference: first.in}
		}
	} else {
		defer func() {
			if err == nil {
				own.in = to
			}
			close(own.done)
		}()
	}
	if err := p.slots.Acquire(ctx, 1); err != nil {
		return err
	}
	defer p.slots.Release(1)
	return p.to.again(ctx, func() error { return p.to.pusher.Upload(ctx, to.Context(), sending) })
}

// layer is a blob as the registry client takes it. That opens it only if the mirror lacks it.
type layer struct {
	ctx  context.Context
	of   *tree
	blob imagev1.Descriptor
	sent *atomic.Int64
}

func (l layer) Digest() (imagev1.Hash, error)       { return l.blob.Digest, nil }
func (l layer) Size() (int64, error)                { return l.blob.Size, nil }
func (l layer) MediaType() (types.MediaType, error) { return l.blob.MediaType, nil }

func (l layer) Compressed() (io.ReadCloser, error) {
	l.sent.Add(l.blob.Size)
	return openChecked(l.ctx, l.of.from, l.of.Item, l.blob)
}
