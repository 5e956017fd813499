package fetch

import (
	"context"

	"github.com/slipway-k8s/slipway/internal/component"
	"github.com/slipway-k8s/slipway/internal/mirror"
)

// bare fetches a release that is only an image, by way of a Site's mirror and proxy.
func bare(ctx context.Context, folders Folders, request component.Request) (*component.Release, error) {
	image := request.Image
	manager := &component.Manager{Command: []string{image.Program}}
	if err := pull(ctx, folders, manager, image.Ref, mirror.Open(image.Egress, mirror.Access{Logins: true})); err != nil {
		return nil, err
	}
	return &component.Release{Name: request.Name, Parts: []component.Part{{Manager: manager}}}, nil
}
