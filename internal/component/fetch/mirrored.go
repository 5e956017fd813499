package fetch

import (
	"context"
	"fmt"

	clusterctlv1 "sigs.k8s.io/cluster-api/cmd/clusterctl/api/v1alpha3"
	"sigs.k8s.io/cluster-api/cmd/clusterctl/client/repository"
	"sigs.k8s.io/yaml"

	"github.com/slipway-k8s/slipway/internal/component"
	"github.com/slipway-k8s/slipway/internal/mirror"
	"github.com/slipway-k8s/slipway/internal/stack"
)

// Mirrored lists what a mirror needs of a component: its releases, with their files, and their images.
// A release that cannot be read is still listed, without its files.
func Mirrored(ctx context.Context, folders Folders, from *mirror.Registry, request component.Request) (items []mirror.Item, _ error) {
	settings, err := loadSettings(ctx, folders, request.Pin.Variables)
	if err != nil {
		return nil, err
	}
	settings.mirror = from
	for _, provider := range stack.Providers(request.Name) {
		source, err := settings.repository(ctx, provider, request)
		if err != nil {
			return nil, err
		}
		release := mirror.ReleaseItem(source.ManifestLabel(), request.Pin.Version, request.Name)
		images, err := describe(ctx, source, provider, request.Pin.Version, &release)
		if items = append(items, release); err != nil {
			return items, fmt.Errorf("%s: %w", source.URL(), err)
		}
		for _, image := range images {
			item, err := mirror.NewItem(mirror.Image, overridden(image, request.Pin.Image), request.Name)
			if err != nil {
				return nil, err
			}
			items = append(items, item)
		}
	}
	return items, nil
}

// describe gives a release its files, as they are before any variable is filled in, and returns its images.
func describe(ctx context.Context, source repository.Client, provider stack.Provider, release string, item *mirror.Item) ([]string, error) {
	options := repository.ComponentsOptions{Version: release}
	components, err := source.Components().Get(ctx, options)
	if err != nil {
		return nil, err
	}
	raw, err := source.Components().Raw(ctx, options)
	if err != nil {
		return nil, err
	}
	files := []mirror.File{{Name: fileOf(provider), Data: raw}}
	if provider.URL == "" {
		metadata, err := source.Metadata(release).Get(ctx)
		if err != nil {
			return nil, err
		}
		metadata.APIVersion, metadata.Kind = clusterctlv1.GroupVersion.String(), "Metadata"
		data, err := yaml.Marshal(metadata)
		if err != nil {
			return nil, err
		}
		files = append(files, mirror.File{Name: "metadata.yaml", Data: data})
	}
	item.Content = mirror.NewFiles(files...)
	return components.Images(), nil
}
