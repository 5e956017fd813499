package nodeimage

import (
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/types"
)

// assemblyRevision must go up when a change to the code makes different
// images from the same binaries. Otherwise the cached ones stay in use.
const assemblyRevision = 1

const containerPath = "PATH=/usr/local/bin:/usr/sbin:/usr/bin:/bin"

// assembleComponent wraps a binary in a container image that can stand in for
// the official one, with the libraries it needs taken from base.
func (b *builder) assembleComponent(base, binary string) (v1.Descriptor, error) {
	name := filepath.Base(binary)
	config := v1.Config{Env: []string{containerPath}}
	target := path.Join("usr/local/bin", name)
	if name == "pause" || name == "coredns" { // their pods name no command
		target = name
		config.Entrypoint = []string{"/" + name}
	}

	// Libraries have a layer of their own, which releases then share.
	system := newFileTree(base)
	if err := system.addLibrariesOf(binary); err != nil {
		return v1.Descriptor{}, err
	}
	if name == "kube-proxy" {
		if err := addPacketFilterTools(system); err != nil {
			return v1.Descriptor{}, err
		}
	}
	program := newFileTree(base)
	program.addFile(target, binary)
	return b.assemble(config, system, program)
}

// addPacketFilterTools adds the programs that kube-proxy runs.
func addPacketFilterTools(t *fileTree) error {
	for _, program := range []string{"xtables-nft-multi", "nft", "conntrack"} {
		if err := t.addFromBase("usr/sbin/" + program); err != nil {
			return err
		}
	}
	for _, command := range []string{"iptables", "ip6tables"} {
		for _, suffix := range []string{"", "-save", "-restore"} {
			t.addSymlink("usr/sbin/"+command+suffix, "xtables-nft-multi")
		}
	}
	t.addFile("etc/protocols", filepath.Join(t.base, "etc/protocols"))

	extensions := path.Join(libraryDir(), "xtables")
	entries, err := os.ReadDir(filepath.Join(t.base, extensions))
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if err := t.addFromBase(path.Join(extensions, entry.Name())); err != nil {
			return err
		}
	}
	return nil
}

// assembleTestImage makes TestImage from the BusyBox in base.
func (b *builder) assembleTestImage(ctx context.Context, base string) (v1.Descriptor, error) {
	busybox := filepath.Join(base, "usr/bin/busybox")
	applets, err := ask(ctx, busybox, "--list")
	if err != nil {
		return v1.Descriptor{}, fmt.Errorf("assembling %s: %w", TestImage, err)
	}
	t := newFileTree(base)
	for applet := range strings.FieldsSeq(applets) {
		t.addSymlink(path.Join("bin", applet), "busybox")
	}
	t.addFile("bin/busybox", busybox)
	return b.assemble(v1.Config{Env: []string{containerPath}, Cmd: []string{"sh"}}, t)
}

// assemble stores an OCI image. Its layers are not compressed, since they never leave this host.
func (b *builder) assemble(config v1.Config, layers ...*fileTree) (v1.Descriptor, error) {
	manifest := v1.Manifest{SchemaVersion: 2, MediaType: types.OCIManifestSchema1}
	file := v1.ConfigFile{
		OS:           hostPlatform.OS,
		Architecture: hostPlatform.Architecture,
		Config:       config,
		RootFS:       v1.RootFS{Type: "layers"},
	}
	for _, layer := range layers {
		blob, err := b.addBlob(v1.Hash{}, layer.writeTar)
		if err != nil {
			return v1.Descriptor{}, err
		}
		blob.MediaType = types.OCIUncompressedLayer
		manifest.Layers = append(manifest.Layers, blob)
		file.RootFS.DiffIDs = append(file.RootFS.DiffIDs, blob.Digest)
	}
	var err error
	if manifest.Config, err = b.addJSONBlob(types.OCIConfigJSON, file); err != nil {
		return v1.Descriptor{}, err
	}
	return b.addJSONBlob(manifest.MediaType, manifest)
}
