package managerimage

import (
	"archive/tar"
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"path"

	imagev1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/partial"
	"github.com/google/go-containerregistry/pkg/v1/types"
)

// Write writes an image as an OCI layout in a tar file, under the name that "ctr images import" gives it.
func Write(to io.Writer, image imagev1.Image, name string) error {
	descriptor, descriptorErr := partial.Descriptor(image)
	manifest, manifestErr := image.RawManifest()
	config, configErr := partial.ConfigLayer(image)
	layers, layersErr := image.Layers()
	if err := errors.Join(descriptorErr, manifestErr, configErr, layersErr); err != nil {
		return err
	}
	descriptor.ArtifactType = ""
	descriptor.Annotations = map[string]string{"io.containerd.image.name": name, "org.opencontainers.image.ref.name": name}
	index, err := json.Marshal(imagev1.IndexManifest{SchemaVersion: 2, MediaType: types.OCIImageIndex, Manifests: []imagev1.Descriptor{*descriptor}})
	if err != nil {
		return err
	}
	archive := tar.NewWriter(to)
	file := func(name string, content []byte) error {
		return add(archive, name, 0o644, int64(len(content)), bytes.NewReader(content))
	}
	if err := errors.Join(file("oci-layout", []byte(`{"imageLayoutVersion":"1.0.0"}`)), file("index.json", index), file(blobPath(descriptor.Digest), manifest)); err != nil {
		return err
	}
	for _, blob := range append(layers, config) {
		if err := addBlob(archive, blob); err != nil {
			return err
		}
	}
	return archive.Close()
}

func addBlob(archive *tar.Writer, blob imagev1.Layer) error {
	descriptor, err := partial.Descriptor(blob)
	if err != nil {
		return err
	}
	content, err := blob.Compressed()
	if err != nil {
		return err
	}
	defer content.Close()
	return add(archive, blobPath(descriptor.Digest), 0o644, descriptor.Size, content)
}

func blobPath(digest imagev1.Hash) string { return path.Join("blobs", digest.Algorithm, digest.Hex) }
