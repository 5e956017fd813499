package local

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/localinfra/nodeimage"
	"github.com/slipway-k8s/slipway/internal/site"
	"github.com/slipway-k8s/slipway/internal/spec"
)

// starterVersion is the release that the end-to-end tests run.
const starterVersion = "1.34.3"

// BuildImage implements site.ImageBuilder.
func (Provider) BuildImage(ctx context.Context, r finding.Report, at *v1.SiteSpec, request site.ImageRequest) (v1.NodeImageSpec, error) {
	image, err := nodeimage.Open(at.Local.Directory).Build(ctx, nodeimage.BuildOptions{
		Version: request.Version, From: request.From,
		ReleaseURL: request.ReleaseURL, Registry: request.Registry, DebianMirror: request.DebianMirror,
		Progress: request.Progress,
	})
	if refused, ok := errors.AsType[*nodeimage.InputError](err); ok {
		for _, problem := range refused.Problems {
			r.Error(problem.What, problem.Cure)
		}
		return v1.NodeImageSpec{}, nil
	}
	return declaration(image), err
}

// Start implements site.Starter.
func (p Provider) Start(version string) (v1.SiteSpec, v1.NodeImageSpec, error) {
	starter := v1.SiteSpec{Local: &v1.LocalSite{}}
	p.Default(&starter)

	asked, _ := spec.ParseVersion(cmp.Or(version, starterVersion))
	if tested, _ := spec.ParseVersion(starterVersion); asked.Allows(tested) {
		asked = tested
	}
	if !asked.Exact {
		return starter, v1.NodeImageSpec{}, fmt.Errorf("an image holds one exact patch; give one, such as %s.0", asked)
	}
	return starter, declaration(nodeimage.Image{
		Ref: nodeimage.FirstRef(asked.String()), Version: asked.String(), OS: "debian", Arch: runtime.GOARCH,
	}), nil
}

func declaration(image nodeimage.Image) v1.NodeImageSpec {
	return v1.NodeImageSpec{Ref: image.Ref, Version: image.Version, OS: image.OS, Arch: image.Arch}
}
