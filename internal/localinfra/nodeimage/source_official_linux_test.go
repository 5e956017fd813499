package nodeimage

import (
	"bytes"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"
	"time"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/stretchr/testify/require"
)

const (
	pauseImage   = "registry.k8s.io/pause:3.10.1"
	corednsImage = "registry.k8s.io/coredns/coredns:v1.12.1"
)

// officialTest is an empty store and an upstream that has released 1.34.3.
type officialTest struct {
	*upstream
	store  *Store
	images map[string]v1.Image
	adjust func(*builder)
}

func newOfficialTest(t *testing.T) *officialTest {
	t.Helper()
	o := &officialTest{upstream: newUpstream(t), store: Open(t.TempDir()), images: map[string]v1.Image{}, adjust: func(*builder) {}}
	o.serve("/release/stable-1.34.txt", []byte("v1.34.3\n"))
	for _, name := range nodeBinaries {
		o.serveBinary(name, fakeBinary(name, "1.34.3"))
	}
	for _, name := range officialImages("1.34.3") {
		o.images[name] = randomImage(t, hostPlatform)
		o.push(t, name, o.images[name])
	}
	o.takeRequests()
	return o
}

// fetch does the part of Build that needs no root.
func (o *officialTest) fetch(t *testing.T, version string) (release, error) {
	t.Helper()
	b, problems := o.store.newBuilder(o.options(version))
	o.adjust(b)
	src, err := b.openSource(t.Context(), problems)
	if err != nil {
		return release{}, err
	}
	end, err := b.begin(t.Context())
	require.NoError(t, err)
	defer func() { require.NoError(t, end()) }()
	return b.release(t.Context(), src)
}

func TestOfficialReleaseIsFetchedUnderOfficialNames(t *testing.T) {
	o := newOfficialTest(t)

	r, err := o.fetch(t, "v1.34")

	require.NoError(t, err)
	require.Equal(t, "1.34.3", r.Version)
	for _, name := range nodeBinaries {
		require.Equal(t, string(fakeBinary(name, "1.34.3")), readFile(t, o.store.blobPath(r.Binaries[name])))
	}
	require.Len(t, r.Containers, len(o.images))
	for name, image := range o.images {
		digest, err := image.Digest()
		require.NoError(t, err)
		require.Equal(t, digest, r.Containers[name].Digest, "%s must be the image for this host", name)
	}
}

func TestRepeatDownloadsNothing(t *testing.T) {
	o := newOfficialTest(t)
	first, err := o.fetch(t, "1.34.3")
	require.NoError(t, err)
	o.takeRequests()

	for version, requests := range map[string][]string{"1.34.3": nil, "1.34": {"/release/stable-1.34.txt"}} {
		again, err := o.fetch(t, version)
		require.NoError(t, err)
		require.Equal(t, first, again)
		require.Equal(t, requests, o.takeRequests())
	}
}

func TestDeletedBlobsAreFetchedAgain(t *testing.T) {
	o := newOfficialTest(t)
	_, err := o.fetch(t, "1.34.3")
	require.NoError(t, err)
	require.NoError(t, os.RemoveAll(o.store.path("blobs")))

	r, err := o.fetch(t, "1.34.3")

	require.NoError(t, err)
	require.FileExists(t, o.store.blobPath(r.Binaries["kubelet"]))
}

func TestUnknownVersionIsRefusedBeforeAnythingIsMade(t *testing.T) {
	o := newOfficialTest(t)
	for _, version := range []string{"1.34.99", "1.31"} {
		_, err := o.fetch(t, version)
		requireRefused(t, err, "there is no Kubernetes "+version, "404")
		require.NoDirExists(t, o.store.dir)
	}
}

func TestBadDownloadIsDiscardedAndTheNextBuildResumes(t *testing.T) {
	kubelet, genuine := binaryPath("1.34.3", "kubelet"), fakeBinary("kubelet", "1.34.3")
	half := func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Length", "1000")
		_, _ = w.Write(genuine[:10])
	}
	tests := []struct {
		name    string
		handler http.HandlerFunc
		want    string
	}{
		{"wrong checksum", func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte("other")) }, "checksum mismatch"},
		{"truncated", half, "unexpected EOF"},
		{"oversized", func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(make([]byte, 2<<20)) }, "limit of 1 MiB"},
		{"server error", func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusBadGateway) }, "502 Bad Gateway"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			o := newOfficialTest(t)
			o.adjust = func(b *builder) { b.maxBlobSize = 1 << 20 }
			o.handle(kubelet, tt.handler)

			_, err := o.fetch(t, "1.34.3")
			require.ErrorContains(t, err, "downloading kubelet 1.34.3")
			require.ErrorContains(t, err, tt.want)
			require.Len(t, entryNames(t, o.store.path("blobs")), 1, "only kubeadm arrived whole")

			o.serve(kubelet, genuine)
			o.takeRequests()
			_, err = o.fetch(t, "1.34.3")
			require.NoError(t, err)
			require.NotContains(t, o.takeRequests(), binaryPath("1.34.3", "kubeadm"))
		})
	}
}

func TestMisleadingReleaseServer(t *testing.T) {
	tests := []struct {
		name    string
		mislead func(*officialTest)
		want    string
	}{
		{"marker of another minor", func(o *officialTest) { o.serve("/release/stable-1.34.txt", []byte("v1.33.4")) }, "not a 1.34 release"},
		{"marker is a web page", func(o *officialTest) { o.serve("/release/stable-1.34.txt", []byte("<html>")) }, "not a 1.34 release"},
		{"empty marker", func(o *officialTest) { o.serve("/release/stable-1.34.txt", nil) }, "not a 1.34 release"},
		{"checksum is a web page", func(o *officialTest) { o.serve(binaryPath("1.34.3", "kubectl.sha256"), []byte("<html>")) }, "not a SHA-256"},
		{"kubelet of another version", func(o *officialTest) { o.serveBinary("kubelet", fakeBinary("kubelet", "1.34.2")) }, "is version 1.34.2"},
		{"kubeadm wants foreign images", func(o *officialTest) {
			o.serveBinary("kubeadm", bytes.ReplaceAll(fakeBinary("kubeadm", "1.34.3"), []byte(officialRegistry), []byte("localhost")))
		}, "not a tagged image of registry.k8s.io"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			o := newOfficialTest(t)
			tt.mislead(o)
			_, err := o.fetch(t, "1.34")
			require.ErrorContains(t, err, tt.want)
			require.Empty(t, entryNames(t, o.store.path("sources")))
		})
	}
}

func TestTamperedLayerIsDiscarded(t *testing.T) {
	o := newOfficialTest(t)
	manifest, err := o.images[pauseImage].Manifest()
	require.NoError(t, err)
	layer := manifest.Layers[1]
	o.serve("/v2/mirror/pause/blobs/"+layer.Digest.String(), make([]byte, layer.Size))

	_, err = o.fetch(t, "1.34.3")

	require.ErrorContains(t, err, "pulling "+pauseImage)
	require.ErrorContains(t, err, "checksum")
	require.NoFileExists(t, o.store.blobPath(layer.Digest))
}

func TestImageForAnotherProcessorFails(t *testing.T) {
	o := newOfficialTest(t)
	foreign := randomImage(t, v1.Platform{OS: "linux", Architecture: "s390x"})
	require.NoError(t, remote.Write(o.tag(t, pauseImage), foreign, remote.WithContext(t.Context())))

	_, err := o.fetch(t, "1.34.3")

	require.ErrorContains(t, err, "has it for linux/s390x")
}

func TestMirrorMayBeFlat(t *testing.T) {
	o := newOfficialTest(t)
	o.handle("/v2/mirror/coredns/coredns/manifests/v1.12.1", http.NotFound)
	_, err := o.fetch(t, "1.34.3")
	require.ErrorContains(t, err, "mirror/coredns/coredns", "the error names the usual place")

	o.push(t, "registry.k8s.io/coredns:v1.12.1", o.images[corednsImage])
	r, err := o.fetch(t, "1.34.3")

	require.NoError(t, err)
	require.Contains(t, r.Containers, corednsImage)
}

func TestPasswordStaysOutOfMessages(t *testing.T) {
	o := newOfficialTest(t)
	var lines []string
	o.adjust = func(b *builder) {
		b.releaseURL = parseServer(strings.Replace(o.URL, "//", "//ops:hunter2@", 1) + "/release")
		b.report = func(line string) { lines = append(lines, line) }
	}
	o.handle(binaryPath("1.34.3", "kubectl"), nil)

	_, err := o.fetch(t, "1.34.3")

	require.ErrorContains(t, err, "404")
	require.NotEmpty(t, lines)
	require.NotContains(t, strings.Join(append(lines, err.Error()), "\n"), "hunter2")
}

func TestSilentServerTimesOut(t *testing.T) {
	u := newUpstream(t)
	u.handle("/silent", func(w http.ResponseWriter, r *http.Request) {
		w.(http.Flusher).Flush()
		<-r.Context().Done()
	})

	_, err := newDownloader(50*time.Millisecond).text(t.Context(), parseServer(u.URL+"/silent"))

	require.ErrorContains(t, err, "timeout")
}

func TestRedirectOutOfTLSIsNotFollowed(t *testing.T) {
	plain := newUpstream(t)
	secure := httptest.NewTLSServer(http.RedirectHandler(plain.URL, http.StatusFound))
	defer secure.Close()
	d := newDownloader(stallTimeout)
	d.transport.TLSClientConfig = secure.Client().Transport.(*http.Transport).TLSClientConfig

	_, err := d.text(t.Context(), parseServer(secure.URL))

	require.ErrorContains(t, err, "from HTTPS to plain HTTP")
	require.Empty(t, plain.takeRequests())
}
