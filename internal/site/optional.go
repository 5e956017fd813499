package site

import (
	"context"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
)

// ImageBuilder is a Provider that can build node images.
type ImageBuilder interface {
	// BuildImage builds an image, or finds it already built. Bad input and
	// missing tools go to the report, before anything is made. The result's
	// Site is left for the caller to fill in.
	BuildImage(ctx context.Context, r finding.Report, site *v1.SiteSpec, request ImageRequest) (v1.NodeImageSpec, error)
}

// ImageRequest says which image to build, and from what.
type ImageRequest struct {
	// Version is a Kubernetes minor or patch. It may be empty when From is set.
	Version string
	// From is a folder of binaries to use in place of the official release.
	From string
	// ReleaseURL, Registry and DebianMirror replace the official sources.
	ReleaseURL, Registry, DebianMirror string
	// Progress is told of each step.
	Progress func(line string)
}

// Starter is a Provider that can propose the documents for "slipway init".
type Starter interface {
	// Start returns a Site, and the image for a first cluster. An empty version
	// leaves the choice to the provider.
	Start(version string) (v1.SiteSpec, v1.NodeImageSpec, error)
}
