package nodeimage

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"runtime"
	"strings"

	v1 "github.com/google/go-containerregistry/pkg/v1"
)

// officialSource is a release server laid out like dl.k8s.io/release, with a
// registry laid out like registry.k8s.io.
type officialSource struct {
	server   *url.URL
	registry string
	version  string
	download *downloader
}

// openOfficial settles which patch is meant. It asks the server nothing about
// an exact version that has been fetched before, so that build works offline.
func (b *builder) openOfficial(ctx context.Context, want wanted) (*officialSource, error) {
	o := &officialSource{server: b.releaseURL, registry: b.registry, version: string(want), download: b.download}
	var err error
	if !want.isExact() {
		o.version, err = o.newestPatch(ctx, want)
	}
	if _, fetched := b.store.fetched(o); err == nil && !fetched {
		_, err = o.checksum(ctx, "kubelet") // to learn whether the version exists
	}
	if errors.Is(err, errNotOnServer) {
		return nil, refuse(Problem{
			What: fmt.Sprintf("there is no Kubernetes %s for linux/%s (%v)", want, runtime.GOARCH, err),
			Cure: "check the version against https://kubernetes.io/releases/, and --release-url if you set it",
		})
	}
	if err != nil {
		return nil, fmt.Errorf("looking up Kubernetes %s: %w; without access to the release server, use --release-url or --from", want, err)
	}
	return o, nil
}

func (o *officialSource) newestPatch(ctx context.Context, minor wanted) (string, error) {
	marker := o.server.JoinPath("stable-" + string(minor) + ".txt")
	text, err := o.download.text(ctx, marker)
	if err != nil {
		return "", err
	}
	patch, problems := parseWanted(text)
	if problems != nil || !patch.isExact() || !minor.matches(string(patch)) {
		return "", fmt.Errorf("%s holds %.40q, which is not a %s release", marker.Redacted(), text, minor)
	}
	return string(patch), nil
}

func (o *officialSource) fileURL(name string) *url.URL {
	return o.server.JoinPath("v"+o.version, "bin", "linux", runtime.GOARCH, name)
}

func (o *officialSource) checksum(ctx context.Context, name string) (v1.Hash, error) {
	address := o.fileURL(name + ".sha256")
	text, err := o.download.text(ctx, address)
	if err != nil {
		return v1.Hash{}, err
	}
	sum, _, _ := strings.Cut(text, " ") // a mirror may use sha256sum's format
	digest, err := v1.NewHash("sha256:" + strings.ToLower(sum))
	if err != nil {
		return v1.Hash{}, fmt.Errorf("%s holds %.40q, which is not a SHA-256 checksum", address.Redacted(), text)
	}
	return digest, nil
}

func (o *officialSource) key() string {
	return "release-v" + o.version + "-" + fingerprint(o.server.Redacted(), o.registry, runtime.GOARCH)
}

func (o *officialSource) fetch(ctx context.Context, b *builder) (release, error) {
	r := release{Version: o.version, Binaries: map[string]v1.Hash{}, Containers: containerSet{}}
	for _, name := range nodeBinaries {
		digest, err := o.fetchBinary(ctx, b, name)
		if err != nil {
			return release{}, fmt.Errorf("downloading %s %s: %w", name, o.version, err)
		}
		r.Binaries[name] = digest
	}
	names, err := b.requiredImages(ctx, r)
	if err != nil {
		return release{}, err
	}
	for _, name := range names {
		if r.Containers[name], err = b.pull(ctx, name); err != nil {
			return release{}, fmt.Errorf("pulling %s: %w", name, err)
		}
	}
	return r, nil
}

func (o *officialSource) fetchBinary(ctx context.Context, b *builder, name string) (v1.Hash, error) {
	digest, err := o.checksum(ctx, name)
	if err != nil {
		return v1.Hash{}, err
	}
	err = b.ensureBlob(digest, func() (io.ReadCloser, error) {
		b.progress("Downloading %s", o.fileURL(name).Redacted())
		return o.download.open(ctx, o.fileURL(name))
	})
	if err != nil {
		return v1.Hash{}, fmt.Errorf("%w; the file was discarded, so building again fetches it anew", err)
	}
	reported, err := binaryVersion(ctx, name, b.store.blobPath(digest))
	if err != nil {
		return v1.Hash{}, err
	}
	if reported != o.version {
		return v1.Hash{}, fmt.Errorf("the file at %s is version %s; check --release-url", o.fileURL(name).Redacted(), reported)
	}
	return digest, nil
}
