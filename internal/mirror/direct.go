package mirror

import (
	"context"

	imagev1 "github.com/google/go-containerregistry/pkg/v1"
)

// Write puts an image that was made here in a registry, under exactly this name.
func (r *Registry) Write(ctx context.Context, name string, image imagev1.Image) error {
	reference, err := r.parse(name)
	if err != nil {
		return err
	}
	return explain(reference, r.pusher.Push(ctx, reference, image))
}

// Digest returns that of an item, with all its platforms.
func (r *Registry) Digest(ctx context.Context, item Item) (imagev1.Hash, error) {
	return r.digest(ctx, item)
}
