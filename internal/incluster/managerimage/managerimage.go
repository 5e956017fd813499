// Package managerimage packs the binary as the manager's container image. The same binary always gives the same image.
package managerimage

import (
	"archive/tar"
	"bytes"
	"debug/buildinfo"
	"debug/elf"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime/debug"
	"slices"

	imagev1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	"github.com/google/go-containerregistry/pkg/v1/types"
	"golang.org/x/crypto/x509roots/fallback/bundle"
)

const (
	program = "slipway"
	// rootsFile is where Go looks first.
	rootsFile = "etc/ssl/certs/ca-certificates.crt"
	nonRoot   = "65532:65532"
	buildCure = `build one with "GOOS=linux make build", and name it with --binary`
)

var architectures = map[elf.Machine]string{elf.EM_X86_64: "amd64", elf.EM_AARCH64: "arm64"}

// Build returns an image of a binary that trusts Mozilla's authorities, and any more that are given in PEM.
func Build(binary string, authorities []byte) (imagev1.Image, error) {
	architecture, err := inspect(binary)
	if err != nil {
		return nil, err
	}
	content, err := os.ReadFile(binary)
	if err != nil {
		return nil, err
	}
	image, err := mutate.ConfigFile(mutate.MediaType(empty.Image, types.OCIManifestSchema1), &imagev1.ConfigFile{
		OS: "linux", Architecture: architecture, RootFS: imagev1.RootFS{Type: "layers"},
		Config: imagev1.Config{Entrypoint: []string{"/" + program}, User: nonRoot},
	})
	if err != nil {
		return nil, err
	}
	roots, rootsErr := layerOf(rootsFile, 0o644, append(publicRoots(), authorities...), "etc/", "etc/ssl/", "etc/ssl/certs/")
	code, codeErr := layerOf(program, 0o755, content)
	if err := errors.Join(rootsErr, codeErr); err != nil {
		return nil, err
	}
	return mutate.AppendLayers(mutate.ConfigMediaType(image, types.OCIConfigJSON), roots, code)
}

// inspect makes sure that a binary runs with no other file, and returns its architecture.
func inspect(binary string) (string, error) {
	file, err := elf.Open(binary)
	if errors.As(err, new(*os.PathError)) {
		return "", err
	} else if err != nil {
		return "", fmt.Errorf("%s is not a Linux program; %s", binary, buildCure)
	}
	defer file.Close()
	if slices.ContainsFunc(file.Progs, func(p *elf.Prog) bool { return p.Type == elf.PT_INTERP }) {
		return "", fmt.Errorf("%s needs shared libraries, and the image has none; %s", binary, buildCure)
	}
	own, _ := debug.ReadBuildInfo()
	if info, err := buildinfo.ReadFile(binary); err != nil || info.Main.Path != own.Main.Path {
		return "", fmt.Errorf("%s is not slipway; %s", binary, buildCure)
	}
	if architectures[file.Machine] == "" {
		return "", fmt.Errorf("%s is for %s; build it for amd64 or arm64", binary, file.Machine)
	}
	return architectures[file.Machine], nil
}

// publicRoots leaves out those that are trusted only in part, which PEM cannot say.
func publicRoots() (roots []byte) {
	for root := range bundle.Roots() {
		if root.Constraint == nil {
			roots = append(roots, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: root.Certificate})...)
		}
	}
	return roots
}

func layerOf(name string, mode int64, content []byte, folders ...string) (imagev1.Layer, error) {
	var files bytes.Buffer
	archive := tar.NewWriter(&files)
	for _, folder := range folders {
		if err := archive.WriteHeader(&tar.Header{Typeflag: tar.TypeDir, Name: folder, Mode: 0o755}); err != nil {
			return nil, err
		}
	}
	if err := errors.Join(add(archive, name, mode, int64(len(content)), bytes.NewReader(content)), archive.Close()); err != nil {
		return nil, err
	}
	open := func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(files.Bytes())), nil }
	return tarball.LayerFromOpener(open, tarball.WithMediaType(types.OCILayer), tarball.WithCompressedCaching)
}

func add(archive *tar.Writer, name string, mode, size int64, content io.Reader) error {
	if err := archive.WriteHeader(&tar.Header{Name: name, Mode: mode, Size: size}); err != nil {
		return err
	}
	_, err := io.Copy(archive, content)
	return err
}
