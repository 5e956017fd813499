package mirror

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/url"
	"slices"
	"strings"

	imagev1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/types"
)

const (
	// ownHost stands where an origin would, for what has none that is a registry. It is never called.
	ownHost = "slipway.dev"

	chartConfigType types.MediaType = "application/vnd.cncf.helm.config.v1+json"
	chartType       types.MediaType = "application/vnd.cncf.helm.chart.content.v1.tar+gzip"
	filesConfigType types.MediaType = "application/vnd.slipway.files.config.v1+json"
	fileType        types.MediaType = "application/octet-stream"

	titleAnnotation = "org.opencontainers.image.title"
	// maxArtifact is several times Cluster API's own manifest.
	maxArtifact = 32 << 20
)

// ChartItem names a chart by its repository, be that a registry or not.
func ChartItem(repository, chart, version, neededBy string) (Item, error) {
	source, err := url.Parse(repository)
	if err != nil {
		return Item{}, fmt.Errorf("reading the repository of chart %s: %w", chart, err)
	}
	// A tag has no place for a plus, and Helm writes it so.
	path := strings.ToLower(source.Host + strings.TrimSuffix(source.Path, "/") + "/" + chart)
	return NewItem(Chart, path+":"+strings.ReplaceAll(version, "+", "_"), neededBy)
}

// ManifestItem names YAML by its checksum.
func ManifestItem(sha256, neededBy string) Item {
	return Item{Kind: Manifest, Name: ownHost + "/manifests:" + sha256, For: []string{neededBy}}
}

// ReleaseItem names the files of a provider, by clusterctl's label.
func ReleaseItem(label, version, neededBy string) Item {
	return Item{Kind: Release, Name: ownHost + "/releases/" + label + ":" + strings.ReplaceAll(version, "+", "_"), For: []string{neededBy}}
}

// AnswerItem names the list of the images of a Kubernetes patch.
func AnswerItem(version, neededBy string) Item {
	return Item{Kind: Answer, Name: ownHost + "/kubeadm-images:v" + version, For: []string{neededBy}}
}

// File is one of an artifact's.
type File struct {
	Name string
	Data []byte
}

// Artifact is some files in the form that a registry takes. The same files always give the same digest.
type Artifact struct {
	manifest manifest
	blobs    map[imagev1.Hash][]byte
}

// NewFiles packs files.
func NewFiles(files ...File) *Artifact { return pack(filesConfigType, []byte("{}"), fileType, files) }

// NewChart packs a chart's archive so that Helm can pull it too.
func NewChart(chart, version string, archive []byte) *Artifact {
	// Text always encodes.
	config, _ := json.Marshal(map[string]string{"apiVersion": "v2", "name": chart, "version": version})
	return pack(chartConfigType, config, chartType, []File{{chart + "-" + version + ".tgz", archive}})
}

func pack(configType types.MediaType, config []byte, layerType types.MediaType, files []File) *Artifact {
	a := &Artifact{blobs: map[imagev1.Hash][]byte{}}
	add := func(mediaType types.MediaType, data []byte) imagev1.Descriptor {
		blob := describe(mediaType, data)
		a.blobs[blob.Digest] = data
		return blob
	}
	content := imagev1.Manifest{SchemaVersion: 2, MediaType: types.OCIManifestSchema1, Config: add(configType, config)}
	for _, file := range files {
		layer := add(layerType, file.Data)
		layer.Annotations = map[string]string{titleAnnotation: file.Name}
		content.Layers = append(content.Layers, layer)
	}
	raw, _ := json.Marshal(content)
	a.manifest = newManifest(content.MediaType, raw)
	return a
}

func describe(mediaType types.MediaType, data []byte) imagev1.Descriptor {
	// Reading memory cannot fail.
	digest, size, _ := imagev1.SHA256(bytes.NewReader(data))
	return imagev1.Descriptor{MediaType: mediaType, Digest: digest, Size: size}
}

func (a *Artifact) digest(context.Context, Item) (imagev1.Hash, error) { return a.manifest.Digest, nil }

func (a *Artifact) read(context.Context, Item, imagev1.Hash) (manifest, error) {
	return a.manifest, nil
}

func (a *Artifact) open(_ context.Context, _ Item, blob imagev1.Descriptor) (io.ReadCloser, error) {
	return io.NopCloser(bytes.NewReader(a.blobs[blob.Digest])), nil
}

// Files returns those of an artifact, or of a chart only its archive. It fails with ErrMissing if the registry lacks the item.
func (r *Registry) Files(ctx context.Context, item Item) (files []File, _ error) {
	found, err := r.read(ctx, item, imagev1.Hash{})
	if err != nil {
		return nil, err
	}
	content, err := imagev1.ParseManifest(bytes.NewReader(found.raw))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", item.In(r.way), err)
	}
	left := int64(maxArtifact)
	for _, layer := range content.Layers {
		if !slices.Contains([]types.MediaType{chartType, fileType}, layer.MediaType) {
			continue
		}
		if left -= layer.Size; left < 0 || layer.Size < 0 {
			return nil, fmt.Errorf("%s is over %d MiB", item.In(r.way), maxArtifact>>20)
		}
		var data bytes.Buffer
		err := r.again(ctx, func() error {
			data.Reset()
			return copyBlob(ctx, &data, r, item, layer)
		})
		if err != nil {
			return nil, fmt.Errorf("%s: %w", item.In(r.way), err)
		}
		files = append(files, File{cmp.Or(layer.Annotations[titleAnnotation], string(item.Kind)), data.Bytes()})
	}
	if len(files) == 0 {
		return nil, fmt.Errorf("%s is not a %s", item.In(r.way), item.Kind)
	}
	return files, nil
}
