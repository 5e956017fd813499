package nodeimage

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"runtime"
)

// builder is the state of one Build.
type builder struct {
	settings
	store       *Store
	download    *downloader
	maxBlobSize int64
	report      func(line string)
}

func (s *Store) newBuilder(o BuildOptions) (*builder, []Problem) {
	settings, problems := o.parse()
	return &builder{
		settings:    settings,
		store:       s,
		download:    newDownloader(stallTimeout),
		maxBlobSize: maxBlobSize,
		report:      o.Progress,
	}, problems
}

// Build makes an image, or returns the one that the same inputs made before.
// It needs root. Each step's result is kept, so the cure for a failed or
// interrupted build is to run it again. Builds of one store wait for each other.
//
// Bad options and missing prerequisites are reported together in an *InputError.
func (s *Store) Build(ctx context.Context, o BuildOptions) (_ Image, err error) {
	b, problems := s.newBuilder(o)
	defer b.download.transport.CloseIdleConnections()
	src, err := b.openSource(ctx, append(problems, s.hostProblems()...))
	if err != nil {
		return Image{}, err
	}

	end, err := b.begin(ctx)
	if err != nil {
		return Image{}, err
	}
	defer func() { err = errors.Join(err, end()) }()

	release, err := b.release(ctx, src)
	if err != nil {
		return Image{}, err
	}
	base, err := b.base(ctx)
	if err != nil {
		return Image{}, err
	}
	r, err := b.compose(ctx, base, release)
	if err != nil {
		return Image{}, err
	}
	if r, err = b.publish(ctx, base, r); err != nil {
		return Image{}, err
	}
	return s.image(r), nil
}

// openSource checks where Kubernetes is to come from. It adds its findings to
// the problems known so far, and contacts no server while there are any.
func (b *builder) openSource(ctx context.Context, problems []Problem) (source, error) {
	if b.from == "" || runtime.GOOS != "linux" {
		if err := refuse(problems...); err != nil {
			return nil, err
		}
		return b.openOfficial(ctx, b.version)
	}
	folder, more := openFolder(ctx, b.from, b.version)
	if err := ctx.Err(); err != nil {
		return nil, err // the binaries were stopped, which is no fault of theirs
	}
	return folder, refuse(append(problems, more...)...)
}

// compose makes the layers above base, and names the image after all it holds.
func (b *builder) compose(ctx context.Context, base string, r release) (record, error) {
	sandbox, err := r.sandboxImage()
	if err != nil {
		return record{}, err
	}
	config, err := newConfigLayer(nodeSettings{SandboxImage: sandbox})
	if err != nil {
		return record{}, err
	}
	if err := b.ensureDir(b.store.path("layers", config.name()), config.write); err != nil {
		return record{}, fmt.Errorf("writing the node configuration: %w", err)
	}
	err = b.ensureDir(b.store.path("layers", r.layerName()), func(dir string) error { return b.writeBinaries(r, dir) })
	if err != nil {
		return record{}, fmt.Errorf("installing the Kubernetes binaries: %w", err)
	}

	image := record{
		Version:    r.Version,
		OS:         "debian",
		Arch:       runtime.GOARCH,
		Layers:     []string{r.layerName(), config.name(), baseLayerName()},
		Containers: maps.Clone(r.Containers),
	}
	if image.Containers[TestImage], err = b.assembleTestImage(ctx, base); err != nil {
		return record{}, err
	}
	packages, err := installedPackages(base)
	if err != nil {
		return record{}, err
	}
	image.Content = fingerprint(image.Layers, image.Containers, packages)
	image.Ref, err = b.store.refFor(image)
	return image, err
}

func (b *builder) progress(format string, args ...any) {
	if b.report != nil {
		b.report(fmt.Sprintf(format, args...))
	}
}
