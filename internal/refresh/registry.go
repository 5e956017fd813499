package refresh

import (
	"context"
	"fmt"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/v1/remote"
)

const (
	maxPages = 200
	maxTags  = 200_000
)

func (r refresher) imageTags(ctx context.Context, image string) ([]string, error) {
	repository, err := name.NewRepository(image)
	if err != nil {
		return nil, err
	}
	// The library's own retries do not read Retry-After, so they are left to the transport.
	options := []remote.Option{remote.WithTransport(r.client.Transport), remote.WithRetryBackoff(remote.Backoff{Steps: 1})}
	if r.Keychain != nil {
		options = append(options, remote.WithAuthFromKeychain(r.Keychain))
	}
	puller, err := remote.NewPuller(options...)
	if err != nil {
		return nil, err
	}
	lister, err := puller.Lister(ctx, repository)
	if err != nil {
		return nil, err
	}
	var tags []string
	for pages := 0; lister.HasNext(); pages++ {
		if pages == maxPages || len(tags) > maxTags {
			return nil, fmt.Errorf("%s has over %d pages or %d tags", repository.RegistryStr(), maxPages, maxTags)
		}
		page, err := lister.Next(ctx)
		if err != nil {
			return nil, err
		}
		tags = append(tags, page.Tags...)
	}
	return tags, nil
}
