// Package nodeimage builds and keeps the machine images of the local site.
//
// An image is a stack of read-only overlay layers (Kubernetes binaries, node
// configuration, a Debian system) and a containerd data directory in which the
// container images that kubeadm needs are already unpacked. Everything lives
// in one directory:
//
//	refs/REF.json   one record an image, written last: no record, no image
//	layers/NAME/    overlay layers, shared between images
//	stores/NAME/    containerd data directories
//	blobs/DIGEST    downloaded and assembled files, named by their SHA-256
//	sources/        what each release server or folder held when it was read
//	staging/        work in progress, emptied by every build
//	lock            held by the running build
//
// Everything is made in staging and renamed into place, and only records are ever
// replaced, so readers need no lock.
package nodeimage

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// TestImage is preloaded on every node. It holds a static BusyBox, with sh,
// httpd, wget, nslookup and sleep among the commands on its PATH.
const TestImage = "localhost/slipway/busybox:stable"

// ErrNotFound is returned by Get for a ref that has not been built.
var ErrNotFound = errors.New("node image not found")

var refPattern = regexp.MustCompile(`^[a-z0-9][a-z0-9.-]{0,62}$`)

// Image is a built node image.
type Image struct {
	// Ref names the image, as in "debian-13-kube-v1.34.3". In one store, a ref
	// always means the same image.
	Ref string
	// Version is what the image's kubelet reports, without the "v".
	Version string
	// OS is the distribution, and Arch the processor in Go's spelling.
	OS, Arch string
	// Layers are the absolute lower directories of a machine's overlay, top first.
	Layers []string
	// ContainerStore is the absolute path of a ready /var/lib/containerd.
	// Machines must not use it in place; see SeedContainerStore.
	ContainerStore string
}

// Store is the set of node images on one host.
type Store struct {
	dir string
}

// Open returns the store under siteDir/images. It touches nothing on disk.
func Open(siteDir string) *Store {
	dir := filepath.Join(siteDir, "images")
	if abs, err := filepath.Abs(dir); err == nil {
		dir = abs
	}
	return &Store{dir: dir}
}

// Get returns the image named ref, or an error that wraps ErrNotFound.
func (s *Store) Get(ref string) (Image, error) {
	r, err := s.record(ref)
	if err != nil {
		return Image{}, err
	}
	return s.image(r), nil
}

// List returns every built image, ordered by ref.
func (s *Store) List() ([]Image, error) {
	records, err := s.records()
	if err != nil {
		return nil, err
	}
	var images []Image
	for _, r := range records {
		images = append(images, s.image(r))
	}
	return images, nil
}

// record is an image as stored. It holds names and not paths, so that the
// store can be moved.
type record struct {
	Ref     string   `json:"ref"`
	Version string   `json:"version"`
	OS      string   `json:"os"`
	Arch    string   `json:"arch"`
	Layers  []string `json:"layers"`
	// Content is a hash of all that is in the image.
	Content string `json:"content"`
	// Containers are the image's own. Its store holds those of other images too.
	Containers     containerSet `json:"containers"`
	ContainerStore string       `json:"containerStore"`
}

func (s *Store) record(ref string) (record, error) {
	if !refPattern.MatchString(ref) {
		return record{}, fmt.Errorf("%w: %q is not a ref", ErrNotFound, ref)
	}
	var r record
	err := readJSON(s.recordPath(ref), &r)
	if errors.Is(err, fs.ErrNotExist) {
		return record{}, fmt.Errorf("%w: no %q in %s", ErrNotFound, ref, s.dir)
	}
	if err != nil {
		return record{}, fmt.Errorf("reading node image %q: %w", ref, err)
	}
	return r, nil
}

func (s *Store) records() ([]record, error) {
	entries, err := os.ReadDir(s.path("refs"))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("listing node images: %w", err)
	}
	var records []record
	for _, entry := range entries {
		ref, ok := strings.CutSuffix(entry.Name(), ".json")
		if !ok || !refPattern.MatchString(ref) {
			continue
		}
		r, err := s.record(ref)
		if err != nil {
			return nil, err
		}
		records = append(records, r)
	}
	return records, nil
}

func (s *Store) image(r record) Image {
	image := Image{
		Ref:            r.Ref,
		Version:        r.Version,
		OS:             r.OS,
		Arch:           r.Arch,
		ContainerStore: s.path("stores", r.ContainerStore, storeData),
	}
	for _, layer := range r.Layers {
		image.Layers = append(image.Layers, s.path("layers", layer))
	}
	return image
}

func (s *Store) recordPath(ref string) string {
	return s.path("refs", ref+".json")
}

func (s *Store) path(elem ...string) string {
	return filepath.Join(s.dir, filepath.Join(elem...))
}

func readJSON(path string, into any) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(data, into); err != nil {
		return fmt.Errorf("%s is damaged; delete it and build again: %w", path, err)
	}
	return nil
}
