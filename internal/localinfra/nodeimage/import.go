package nodeimage

import (
	"archive/tar"
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"io"
	"os/exec"

	v1 "github.com/google/go-containerregistry/pkg/v1"
)

//go:embed ctr.sh
var ctrScript string

// ctrCommand is for runContained. See ctr.sh.
func ctrCommand(ctx context.Context, base, data string, args ...string) *exec.Cmd {
	return exec.CommandContext(ctx, "sh", append([]string{"-c", ctrScript, "ctr.sh", base, data}, args...)...)
}

// importContainers unpacks containers into the containerd data directory data.
func (s *Store) importContainers(ctx context.Context, base, data string, containers containerSet) error {
	archive, w := io.Pipe()
	written := make(chan error, 1)
	go func() { written <- errors.Join(s.writeArchive(w, containers), w.Close()) }()

	// Nodes only run images, so the packed layers would be dead weight.
	cmd := ctrCommand(ctx, base, data, "images", "import", "--local", "--discard-unpacked-layers", "-")
	cmd.Stdin = archive
	runErr := runContained(ctx, cmd, noNetwork)
	_ = archive.Close() // releases the writer if ctr stopped reading
	if err := <-written; err != nil && !errors.Is(err, io.ErrClosedPipe) {
		return err
	}
	return runErr
}

// writeArchive writes containers as a tar file in the OCI image layout.
func (s *Store) writeArchive(w io.Writer, containers containerSet) error {
	index := v1.IndexManifest{SchemaVersion: 2}
	blobs := map[v1.Hash]bool{}
	for name, descriptor := range containers {
		var manifest v1.Manifest
		if err := readJSON(s.blobPath(descriptor.Digest), &manifest); err != nil {
			return err
		}
		for _, blob := range append(manifest.Layers, manifest.Config, descriptor) {
			blobs[blob.Digest] = true
		}
		descriptor.Annotations = map[string]string{"io.containerd.image.name": name}
		index.Manifests = append(index.Manifests, descriptor)
	}
	indexJSON, err := json.Marshal(index)
	if err != nil {
		return err
	}

	archive := tar.NewWriter(w)
	for name, data := range map[string][]byte{"oci-layout": []byte(`{"imageLayoutVersion":"1.0.0"}`), "index.json": indexJSON} {
		if err := archive.WriteHeader(&tar.Header{Name: name, Mode: 0o644, Size: int64(len(data))}); err != nil {
			return err
		}
		if _, err := archive.Write(data); err != nil {
			return err
		}
	}
	for digest := range blobs {
		if err := archiveFile(archive, "blobs/"+digest.Algorithm+"/"+digest.Hex, s.blobPath(digest), 0o644); err != nil {
			return err
		}
	}
	return archive.Close()
}
