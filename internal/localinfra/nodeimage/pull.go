package nodeimage

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"path"
	"runtime"
	"slices"
	"strings"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/partial"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/remote/transport"
)

var hostPlatform = v1.Platform{OS: "linux", Architecture: runtime.GOARCH}

// pull stores an official image, taken from the build's registry, and returns its manifest.
func (b *builder) pull(ctx context.Context, official string) (v1.Descriptor, error) {
	image, err := b.findImage(ctx, official)
	if err != nil {
		return v1.Descriptor{}, err
	}
	config, err := image.ConfigFile()
	if err != nil {
		return v1.Descriptor{}, err
	}
	// The registry client chooses by platform only where the tag is an index.
	if config.OS != hostPlatform.OS || config.Architecture != hostPlatform.Architecture {
		return v1.Descriptor{}, fmt.Errorf("%s has it for %s/%s, but this host is %s", b.registry, config.OS, config.Architecture, hostPlatform)
	}
	return b.addImage(image)
}

// findImage knows both layouts of a mirror: a faithful copy, which keeps
// coredns/coredns, and one made for kubeadm's imageRepository, which is flat.
func (b *builder) findImage(ctx context.Context, official string) (v1.Image, error) {
	nested := strings.TrimPrefix(official, officialRegistry+"/")
	var firstErr error
	for _, repository := range slices.Compact([]string{nested, path.Base(nested)}) {
		tag, err := name.NewTag(b.registry+"/"+repository, name.StrictValidation)
		if err != nil {
			return nil, err
		}
		image, err := remote.Image(tag,
			remote.WithContext(ctx),
			remote.WithPlatform(hostPlatform),
			remote.WithTransport(b.download.transport),
			remote.WithAuthFromKeychain(authn.DefaultKeychain),
		)
		if err == nil {
			b.progress("Pulling %s", tag)
			return image, nil
		}
		if firstErr == nil {
			firstErr = err
		}
		if refusal, ok := errors.AsType[*transport.Error](err); !ok || refusal.StatusCode >= http.StatusInternalServerError {
			break
		}
	}
	return nil, firstErr
}

// addImage stores the blobs of an image that are not stored yet, verifying each.
func (b *builder) addImage(image v1.Image) (v1.Descriptor, error) {
	manifest, err := image.Manifest()
	if err != nil {
		return v1.Descriptor{}, err
	}
	for _, blob := range manifest.Layers {
		layer, err := image.LayerByDigest(blob.Digest)
		if err == nil {
			err = b.ensureBlob(blob.Digest, layer.Compressed)
		}
		if err != nil {
			return v1.Descriptor{}, fmt.Errorf("layer %s: %w", blob.Digest, err)
		}
	}
	if err := b.ensureBlob(manifest.Config.Digest, openBytes(image.RawConfigFile)); err != nil {
		return v1.Descriptor{}, err
	}
	self, err := partial.Descriptor(image)
	if err != nil {
		return v1.Descriptor{}, err
	}
	return v1.Descriptor{MediaType: self.MediaType, Digest: self.Digest, Size: self.Size},
		b.ensureBlob(self.Digest, openBytes(image.RawManifest))
}
