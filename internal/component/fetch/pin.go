package fetch

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/remote/transport"

	"github.com/slipway-k8s/slipway/internal/component"
	"github.com/slipway-k8s/slipway/internal/mirror"
	"github.com/slipway-k8s/slipway/internal/stack"
)

const resolveTimeout = 30 * time.Second

// pin names the images that a kubelet is to pull.
func (s settings) pin(ctx context.Context, pods *component.Pods, request component.Request) error {
	for _, container := range pods.Containers() {
		image := container.Image
		if container.IsManager || stack.IsRepository(request.Pin.Image) {
			image = overridden(image, request.Pin.Image)
		}
		var err error
		if container.Image, err = s.resolve(ctx, image, request); err != nil {
			return fmt.Errorf("image %s: %w", image, err)
		}
	}
	return nil
}

// resolve adds the digest of all platforms, since the nodes may be of any.
func (s settings) resolve(ctx context.Context, image string, request component.Request) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, resolveTimeout)
	defer cancel()
	if s.mirror != nil {
		item := mirror.Item{Kind: mirror.Image, Name: image}
		if digest, err := s.mirror.Digest(ctx, item); !errors.Is(err, mirror.ErrMissing) {
			return withDigest(item.In(request.Mirror), digest.String()), err
		}
	}
	reference, err := name.ParseReference(image)
	if err != nil {
		return "", err
	}
	found, err := remote.Head(reference, remote.WithContext(ctx), remote.WithAuthFromKeychain(authn.DefaultKeychain))
	if answer, ok := errors.AsType[*transport.Error](err); ok && answer.StatusCode == http.StatusNotFound {
		return "", mirror.ErrMissing
	} else if err != nil {
		return image, nil // Nodes may have a way, a login or a copy that the manager lacks.
	}
	return withDigest(image, found.Digest.String()), nil
}

func withDigest(image, digest string) string {
	image, _, _ = strings.Cut(image, "@")
	return image + "@" + digest
}
