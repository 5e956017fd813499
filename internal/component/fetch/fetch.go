// Package fetch gets a release: its manifests through clusterctl's library, and
// its managers' images. That library keeps its settings in globals and reads the
// environment, so a process fetches one release and ends.
package fetch

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/version"
	"sigs.k8s.io/cluster-api/cmd/clusterctl/client/repository"

	"github.com/slipway-k8s/slipway/internal/component"
	"github.com/slipway-k8s/slipway/internal/mirror"
	"github.com/slipway-k8s/slipway/internal/stack"
)

// Folders says where settings are read, and where images go.
type Folders struct {
	// Config is a clusterctl.yaml, which need not exist.
	Config string
	// Overrides is clusterctl's overrides layer, unless Config names another.
	Overrides string
	// Image returns the folder for the files of an image that is named by digest.
	Image func(image string) string
}

// Release fetches all that a request needs. Unless that is for pods, each manager's
// image is then named by digest and unpacked, and its command is complete.
func Release(ctx context.Context, folders Folders, request component.Request) (*component.Release, error) {
	if request.Image != nil {
		return bare(ctx, folders, request)
	}
	settings, err := loadSettings(ctx, folders, request.Pin.Variables)
	if err != nil {
		return nil, err
	}
	if request.Mirror.Mirror != "" {
		settings.mirror = mirror.Open(request.Mirror, mirror.Access{Logins: true, Waits: []time.Duration{time.Second}})
	}
	release := &component.Release{Name: request.Name, Version: request.Pin.Version}
	for _, provider := range stack.Providers(request.Name) {
		source, err := settings.repository(ctx, provider, request)
		if err != nil {
			return nil, err
		}
		part, err := read(ctx, source, provider, request)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", source.URL(), err)
		}
		switch {
		case request.KindsOnly:
			part = kindsOf(part)
		case request.Pods:
			err = settings.pin(ctx, part.Pods, request)
		default:
			err = settings.pull(ctx, folders, part.Manager, overridden(part.Manager.Image, request.Pin.Image))
		}
		if err != nil {
			return nil, err
		}
		release.Parts = append(release.Parts, part)
	}
	return release, nil
}

// pull takes an image from the mirror, unless that lacks it.
func (s settings) pull(ctx context.Context, folders Folders, manager *component.Manager, image string) error {
	err := pull(ctx, folders, manager, image, s.mirror)
	if s.mirror == nil || !errors.Is(err, mirror.ErrMissing) {
		return err
	}
	if direct := pull(ctx, folders, manager, image, nil); direct != nil {
		return errors.Join(err, direct)
	}
	return nil
}

func read(ctx context.Context, source repository.Client, provider stack.Provider, request component.Request) (component.Part, error) {
	release, split := request.Pin.Version, component.Split
	if request.Pods {
		split = component.SplitPods
	}
	components, err := source.Components().Get(ctx, repository.ComponentsOptions{Version: release})
	if err != nil {
		return component.Part{}, err
	}
	part, err := split(source.ManifestLabel(), components.Objs())
	if err != nil || provider.URL != "" {
		return part, err
	}
	metadata, err := source.Metadata(release).Get(ctx)
	if err != nil {
		return part, err
	}
	parsed, err := version.ParseSemantic(release)
	if err != nil {
		return part, err
	}
	series := metadata.GetReleaseSeriesForVersion(parsed)
	if series == nil {
		return part, fmt.Errorf("its metadata.yaml has no series for %s, so these are another release's files", release)
	}
	if part.Contract = series.Contract; request.Pods {
		part.Pods.Inventory = new(components.InventoryObject())
	}
	return part, nil
}

// kindsOf keeps the CRDs, without the conversion that no manager is there to do.
func kindsOf(part component.Part) component.Part {
	part.Manager, part.Pods = nil, nil
	part.Objects = slices.DeleteFunc(part.Objects, func(object *unstructured.Unstructured) bool { return object.GroupVersionKind() != component.CRDKind })
	for _, crd := range part.Objects {
		unstructured.RemoveNestedField(crd.Object, "spec", "conversion")
	}
	return part
}

func overridden(image, override string) string {
	switch {
	case stack.IsRepository(override):
		return override + path.Base(image)
	case override != "":
		return override
	}
	return image
}
