package nodeimage

import (
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"

	v1 "github.com/google/go-containerregistry/pkg/v1"

	"github.com/slipway-k8s/slipway/internal/localinfra/exactmode"
)

const officialRegistry = "registry.k8s.io"

// nodeBinaries are installed on the node itself. The rest of a release runs in containers.
var nodeBinaries = []string{"kubeadm", "kubelet", "kubectl"}

var officialImagePattern = regexp.MustCompile(`^` + regexp.QuoteMeta(officialRegistry) + `(/[a-z0-9][a-z0-9._-]*)+:\w[\w.-]*$`)

// A source is a checked place to take a release from.
type source interface {
	// key changes whenever fetch might give another result.
	key() string
	// fetch stores the release's blobs.
	fetch(ctx context.Context, b *builder) (release, error)
}

// release is one version of Kubernetes whose blobs are all stored.
type release struct {
	Version    string             `json:"version"`
	Binaries   map[string]v1.Hash `json:"binaries"`
	Containers containerSet       `json:"containers"`
}

// containerSet maps the names of container images to their manifests.
type containerSet map[string]v1.Descriptor

// release fetches from src, unless an earlier build has.
func (b *builder) release(ctx context.Context, src source) (release, error) {
	if r, ok := b.store.fetched(src); ok {
		return r, nil
	}
	r, err := src.fetch(ctx, b)
	if err != nil {
		return release{}, err
	}
	return r, b.writeJSON(b.store.sourcePath(src), r)
}

// fetched returns what src gave last time, unless the blobs have been deleted
// since to free space.
func (s *Store) fetched(src source) (release, bool) {
	var r release
	if err := readJSON(s.sourcePath(src), &r); err != nil {
		return release{}, false
	}
	for _, manifest := range r.Containers {
		if !exists(s.blobPath(manifest.Digest)) { // an image's manifest is stored last
			return release{}, false
		}
	}
	return r, true
}

func (s *Store) sourcePath(src source) string {
	return s.path("sources", src.key()+".json")
}

func (r release) layerName() string {
	return "kube-v" + r.Version + "-" + fingerprint(r.Binaries)
}

func (b *builder) writeBinaries(r release, dir string) error {
	bin := filepath.Join(dir, "usr", "bin")
	if err := exactmode.MkdirAll(bin); err != nil {
		return err
	}
	for name, digest := range r.Binaries {
		if err := os.Link(b.store.blobPath(digest), filepath.Join(bin, name)); err != nil {
			return err
		}
	}
	return nil
}

func (r release) sandboxImage() (string, error) {
	for name := range r.Containers {
		if component(name) == "pause" {
			return name, nil
		}
	}
	return "", fmt.Errorf("kubeadm %s names no pause image", r.Version)
}

// requiredImages asks a release's own kubeadm which container images it will run.
func (b *builder) requiredImages(ctx context.Context, r release) ([]string, error) {
	kubeadm := b.store.blobPath(r.Binaries["kubeadm"])
	answer, err := ask(ctx, kubeadm, "config", "images", "list", "--kubernetes-version=v"+r.Version)
	if err != nil {
		return nil, fmt.Errorf("asking kubeadm for its images: %w", err)
	}
	names := strings.Fields(answer)
	for _, name := range names {
		if !officialImagePattern.MatchString(name) {
			return nil, fmt.Errorf("kubeadm asks for %q, which is not a tagged image of %s", name, officialRegistry)
		}
	}
	return names, nil
}

// component returns "coredns" for "registry.k8s.io/coredns/coredns:v1.12.1".
func component(image string) string {
	name, _, _ := strings.Cut(path.Base(image), ":")
	return name
}
