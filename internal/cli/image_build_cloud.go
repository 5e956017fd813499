package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"syscall"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/imagebuilder"
	"github.com/slipway-k8s/slipway/internal/site"
	"github.com/slipway-k8s/slipway/internal/spec"
	"github.com/slipway-k8s/slipway/internal/versions"
)

const imageBuilder = "image-builder"

// cloudBuild holds the flags that only a cloud's build takes.
type cloudBuild struct {
	os        string
	variables []string
	dryRun    bool
}

// buildRequest settles the version and the builder, from the catalogue.
func (a *app) buildRequest(o buildOptions) (request imagebuilder.Request, _ error) {
	request = imagebuilder.Request{OS: cmp.Or(o.cloud.os, "ubuntu"), Variables: o.cloud.variables}
	if imagebuilder.Systems[request.OS] == "" {
		return request, refuse("no image of %s can be built; %s", finding.Quote(request.OS), finding.Pick(request.OS, slices.Sorted(maps.Keys(imagebuilder.Systems))))
	}
	if local := o.request; local.From+local.ReleaseURL+local.Registry+local.DebianMirror != "" {
		return request, refuse("--from, --release-url, --registry and --debian-mirror are for the local site; give image-builder's own variables with --var")
	}
	catalogue, err := a.localCatalogue()
	if err != nil {
		return request, err
	}
	pins, err := catalogue.Solve(versions.Request{"kubernetes": o.request.Version}, versions.PolicyContract)
	if err != nil {
		return request, refuse("the catalogue has no patch of Kubernetes %s; give an exact one, or run \"slipway versions refresh\"", o.request.Version)
	}
	request.Version = strings.TrimPrefix(pins[slices.IndexFunc(pins, func(pin v1.Pin) bool { return pin.Name == "kubernetes" })].Version, "v")
	request.Builder = catalogue.Upstream(imageBuilder).Image + ":" + catalogue.Newest(imageBuilder)
	return request, nil
}

// buildInCloud returns no image after a dry run.
func (a *app) buildInCloud(ctx context.Context, at *v1.Site, o buildOptions) (*v1.NodeImage, error) {
	provider, settings := a.providers.For(&at.Spec)
	engine, missing := imagebuilder.Engine()
	if missing != nil && !o.cloud.dryRun {
		return nil, refuse("%v", missing)
	} else if missing != nil {
		a.sayf("warning: %v", missing)
	}
	request, err := a.buildRequest(o)
	if err != nil {
		return nil, err
	}
	m, err := a.connect()
	if err != nil {
		return nil, err
	}
	login := a.providers.Login(at, m.readSecret)
	if request.Credentials, err = login(ctx); errors.As(err, new(site.Problem)) {
		return nil, refuse("%s", finding.Printable(err.Error()))
	} else if err != nil {
		return nil, err
	}
	var findings finding.List
	request.Site, request.Recipes = settings, provider.(site.Recipes)
	build := imagebuilder.New(findings.About(spec.Ref(at)), request)
	if err := a.showFindings(findings); err != nil {
		return nil, err
	}
	if o.cloud.dryRun {
		a.printf("%s", build.Script(engine))
		return nil, nil //nolint:nilnil // Nothing was built.
	}

	image := v1.NodeImageSpec{Ref: imagebuilder.Name(request.OS, request.Version), Version: request.Version, OS: request.OS}
	has, err := hasImage(ctx, provider.(site.Cloud), login, image)
	if has || err != nil {
		return nodeImageAt(at.Name, image), err
	}
	ctx, stop := interruptible(ctx, syscall.SIGHUP)
	defer stop()
	a.sayf("Building %s with %s.", image.Ref, request.Builder)
	if err := build.Run(ctx, engine, func(line string) { a.sayf("%s", finding.Printable(line)) }); err != nil {
		return nil, err
	}
	if has, err = hasImage(ctx, provider.(site.Cloud), login, image); err == nil && !has {
		err = fmt.Errorf("image-builder has ended, but the site lists no %s; see whether the Site's credentials may read it", image.Ref)
	}
	return nodeImageAt(at.Name, image), err
}

func hasImage(ctx context.Context, cloud site.Cloud, login site.Login, image v1.NodeImageSpec) (bool, error) {
	found, err := cloud.Images(ctx, login)
	if err != nil {
		return false, fmt.Errorf("the site's images were not listed: %s", finding.Printable(err.Error()))
	}
	i := slices.IndexFunc(found, func(other site.FoundImage) bool { return other.Is(image.Ref) })
	if i >= 0 && found[i].Version != image.Version {
		return false, refuse("the site has an image %s whose marks do not say %s (%s); rename or delete it", image.Ref, image.Version, finding.Printable(found[i].Evidence))
	}
	return i >= 0, nil
}
