package fetch

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	imagev1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"

	"github.com/slipway-k8s/slipway/internal/component"
	"github.com/slipway-k8s/slipway/internal/component/rootfs"
	"github.com/slipway-k8s/slipway/internal/mirror"
)

// pull unpacks a manager's image, and completes the manager from the image's own settings.
func pull(ctx context.Context, folders Folders, manager *component.Manager, image string, from *mirror.Registry) (err error) {
	defer func() {
		if err != nil {
			err = fmt.Errorf("image %s: %w", image, err)
		}
	}()
	platform := imagev1.Platform{OS: "linux", Architecture: runtime.GOARCH}
	reference, found, err := find(ctx, image, platform, from)
	if err != nil {
		return err
	}
	digest, err := found.Digest()
	if err != nil {
		return err
	}
	settings, err := found.ConfigFile()
	if err != nil {
		return err
	}
	if settings.Architecture != platform.Architecture {
		return fmt.Errorf("it is for %q, and this host is %s", settings.Architecture, platform.Architecture)
	}
	manager.Image = reference.Context().Digest(digest.String()).String()
	dir := folders.Image(manager.Image)
	if err := unpack(found, dir); err != nil {
		return err
	}
	return complete(manager, settings.Config, dir)
}

// find goes the library's own way, without a registry to ask.
func find(ctx context.Context, image string, platform imagev1.Platform, from *mirror.Registry) (name.Reference, imagev1.Image, error) {
	if from != nil {
		return from.Image(ctx, mirror.Item{Kind: mirror.Image, Name: image}, platform)
	}
	reference, err := name.ParseReference(image)
	if err != nil {
		return nil, nil, err
	}
	found, err := remote.Image(reference, remote.WithContext(ctx), remote.WithPlatform(platform), remote.WithAuthFromKeychain(authn.DefaultKeychain))
	return reference, found, err
}

// unpack leaves a whole image or none.
func unpack(image imagev1.Image, dir string) error {
	if _, err := os.Stat(dir); err == nil {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(dir), 0o700); err != nil {
		return err
	}
	staged, err := os.MkdirTemp(filepath.Dir(dir), "partial-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(staged) }()
	files := mutate.Extract(image)
	defer files.Close()
	if err := rootfs.Unpack(files, staged); err != nil {
		return err
	}
	// A layer that fails is reported after the archive's end.
	if _, err := io.Copy(io.Discard, files); err != nil {
		return err
	}
	// Another fetch of the same image may have been quicker.
	if err := os.Rename(staged, dir); !errors.Is(err, fs.ErrExist) {
		return err
	}
	return nil
}

// complete applies Kubernetes' rules for what a container takes from its image.
func complete(manager *component.Manager, image imagev1.Config, dir string) error {
	if len(manager.Command) == 0 {
		if manager.Command = image.Entrypoint; len(manager.Args) == 0 {
			manager.Command = slices.Concat(image.Entrypoint, image.Cmd)
		}
	}
	argv := slices.Concat(manager.Command, manager.Args)
	if len(argv) == 0 {
		return errors.New("neither it nor the manifest names a program")
	}
	manager.Env = slices.Concat(image.Env, manager.Env)

	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	for _, candidate := range candidates(argv[0], image) {
		if info, err := root.Stat(candidate[1:]); err == nil && info.Mode().IsRegular() && info.Mode()&0o100 != 0 {
			manager.Command, manager.Args = []string{candidate}, argv[1:]
			return nil
		}
	}
	return fmt.Errorf("it has no executable %s", argv[0])
}

// candidates lists the absolute paths at which a program may be.
func candidates(program string, image imagev1.Config) (paths []string) {
	switch {
	case path.IsAbs(program):
		return []string{path.Clean(program)}
	case strings.Contains(program, "/"):
		return []string{path.Join("/", image.WorkingDir, program)}
	}
	for _, variable := range image.Env {
		if dirs, ok := strings.CutPrefix(variable, "PATH="); ok {
			for dir := range strings.SplitSeq(dirs, ":") {
				paths = append(paths, path.Join("/", dir, program))
			}
		}
	}
	return paths
}
