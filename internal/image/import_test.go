package image_test

import (
	"bytes"
	"context"
	"encoding/pem"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"github.com/stretchr/testify/require"
	"github.com/ulikunitz/xz"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/disk/disktest"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/image"
	"github.com/slipway-k8s/slipway/internal/image/imagetest"
	"github.com/slipway-k8s/slipway/internal/site"
)

// shelf is a site that takes anything.
type shelf struct {
	stored   []site.StoredImage
	upload   site.Upload
	content  []byte
	findings finding.List
}

func (s *shelf) List(context.Context) ([]site.StoredImage, error) { return s.stored, nil }
func (*shelf) Check(context.Context, finding.Report)              {}
func (*shelf) Takes(site.Format, string) error                    { return nil }
func (*shelf) Clear(context.Context, string) error                { return nil }
func (*shelf) Close()                                             {}

func (s *shelf) Put(ctx context.Context, upload site.Upload) (err error) {
	s.upload, s.stored = upload, append(s.stored, site.StoredImage{Ref: upload.Ref, Origin: upload.Origin})
	s.content, err = io.ReadAll(upload.Reader(ctx, "uploading"))
	return err
}

// take also wants no image to stay in the work folder.
func (s *shelf) take(t *testing.T, request image.Request) (image.Result, error) {
	t.Helper()
	if request.WorkDir == "" {
		request.WorkDir = t.TempDir()
	}
	result, err := image.Import(t.Context(), &s.findings, func(context.Context) (site.ImageStore, error) { return s, nil }, request, func(string, int64, int64) {})
	left, _ := filepath.Glob(filepath.Join(request.WorkDir, "*"))
	require.Empty(t, slices.DeleteFunc(left, func(name string) bool { return strings.HasSuffix(name, "lock") }))
	return result, err
}

func requireRefused(t *testing.T, request image.Request, saying string) {
	t.Helper()
	var s shelf
	_, err := s.take(t, request)
	require.ErrorContains(t, err, saying)
	require.ErrorAs(t, err, new(image.Refusal))
	require.Empty(t, s.stored)
}

func compress(t *testing.T, kind string, content []byte) []byte {
	var packed bytes.Buffer
	var w io.WriteCloser = gzip.NewWriter(&packed)
	var err error
	switch kind {
	case "xz":
		w, err = xz.NewWriter(&packed)
	case "zstd":
		w, err = zstd.NewWriter(&packed)
	}
	require.NoError(t, err)
	_, err = w.Write(content)
	require.NoError(t, err)
	require.NoError(t, w.Close())
	return packed.Bytes()
}

func TestEachFormatArrivesWholeOrNotAtAll(t *testing.T) {
	path := disktest.Raw(t, imagetest.Version)
	raw, qcow2, ova := imagetest.Read(t, path), imagetest.Read(t, disktest.Convert(t, path, "qcow2")), imagetest.Read(t, imagetest.OVA(t, path))
	dense := imagetest.Read(t, disktest.Convert(t, path, "qcow2", "-c"))
	for name, test := range map[string]struct {
		given, want []byte
		format      site.Format
	}{
		"raw": {raw, raw, site.Raw}, "qcow2": {qcow2, qcow2, site.Qcow2}, "compressed qcow2": {dense, dense, site.Qcow2}, "ova": {ova, ova, site.OVA},
		"qcow2.xz": {compress(t, "xz", qcow2), qcow2, site.Qcow2}, "raw.zst": {compress(t, "zstd", raw), raw, site.Raw}, "raw.gz": {compress(t, "gzip", raw), raw, site.Raw},
	} {
		t.Run(name, func(t *testing.T) {
			var s shelf
			result, err := s.take(t, image.Request{Path: imagetest.Write(t, test.given), SHA256: imagetest.Sum(test.given)})
			require.NoError(t, err)
			require.Equal(t, site.Origin{SHA256: imagetest.Sum(test.given), Version: imagetest.Version, OS: "ubuntu", Arch: "amd64", Verified: true}, result.Origin)
			require.Equal(t, []any{test.format, imagetest.Sum(test.want), imagetest.Sum(test.want)}, []any{s.upload.Format, s.upload.SHA256, imagetest.Sum(s.content)})

			for _, length := range []int{len(test.given) / 4, len(test.given) / 2, len(test.given) * 3 / 4} {
				requireRefused(t, image.Request{Path: imagetest.Write(t, test.given[:length])}, "cut short")
			}
		})
	}
}

func TestWhatIsDeclaredIsHeldToWhatIsInside(t *testing.T) {
	file := disktest.Qcow2(t, imagetest.Version)
	var has shelf
	_, err := has.take(t, image.Request{Path: file, Declared: v1.NodeImageSpec{Version: "v1.34"}})
	require.NoError(t, err)
	for saying, declared := range map[string]v1.NodeImageSpec{
		"kubelet 1.34.7, and is declared to hold 1.34.3": {Version: "1.34.3"},
		"kubelet 1.34.7, and is declared to hold 1.35":   {Version: "1.35"},
		"ubuntu, and is declared to hold rocky":          {OS: "rocky"},
		"amd64, and is declared to hold arm64":           {Arch: "arm64"},
	} {
		requireRefused(t, image.Request{Path: file, Declared: declared}, saying)
		_, err := has.take(t, image.Request{Path: file, Declared: declared})
		require.ErrorContains(t, err, saying, "also once the site has it")
	}
	requireRefused(t, image.Request{Path: file, Declared: v1.NodeImageSpec{Ref: "node-kube-v1.33.1"}}, "would mislead")
}

func TestAnImageThatCannotBeLookedIntoIsOnlyDeclared(t *testing.T) {
	file := disktest.Partitioned(t, imagetest.Write(t, bytes.Repeat([]byte("no file system"), 1000)))
	requireRefused(t, image.Request{Path: file, Declared: v1.NodeImageSpec{Version: "1.34", OS: "flatcar"}}, "an exact --version")
	var s shelf
	result, err := s.take(t, image.Request{Path: file, Declared: v1.NodeImageSpec{Version: "v1.34.3", OS: "flatcar"}})
	require.NoError(t, err)
	require.Equal(t, site.Origin{SHA256: result.SHA256, Version: "1.34.3", OS: "flatcar", Arch: "amd64"}, result.Origin)
	require.Contains(t, s.findings[0].Problem, "recorded as declared, not verified")
}

func TestWhatIsNoNodeImageIsRefused(t *testing.T) {
	raw, overlay := disktest.Raw(t, imagetest.Version), filepath.Join(t.TempDir(), "overlay")
	disktest.Run(t, "qemu-img", "create", "-f", "qcow2", "-F", "raw", "-b", raw, overlay)
	for path, saying := range map[string]string{
		imagetest.Write(t, nil): "no qcow2 image", imagetest.Write(t, []byte("<html>")): "not a web page", overlay: "needs another file",
		disktest.Convert(t, raw, "vmdk"): "qemu-img convert", t.TempDir(): "is not a file", raw + "x": "no such file",
		disktest.Partitioned(t, disktest.Ext4(t, "4M", map[string][]byte{"etc/os-release": []byte("ID=ubuntu\n")})): "no kubelet",
	} {
		requireRefused(t, image.Request{Path: path}, saying)
	}
	requireRefused(t, image.Request{Path: raw, SHA256: imagetest.Sum(nil)}, "the file's SHA-256 is")
}

func TestDownload(t *testing.T) {
	content := compress(t, "gzip", imagetest.Read(t, disktest.Qcow2(t, imagetest.Version)))
	var downloads atomic.Int32
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		downloads.Add(1)
		w.Header().Set("Content-Length", strconv.Itoa(len(content)))
		w.Header().Set("Content-Encoding", "gzip")
		switch r.URL.Path {
		case "/whole":
			_, _ = w.Write(content)
		case "/half":
			_, _ = w.Write(content[:len(content)/2])
		default:
			w.WriteHeader(http.StatusNotFound)
		}
	}))
	defer server.Close()
	authority := string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}))
	from := func(path string) image.Request {
		return image.Request{URL: server.URL + path + "?signature=s3cret", SHA256: imagetest.Sum(content), Authorities: authority, WorkDir: t.TempDir()}
	}

	var s shelf
	request := from("/whole")
	for _, leftByAKill := range []string{"other.download", "other.import-lock"} {
		require.NoError(t, os.WriteFile(filepath.Join(request.WorkDir, leftByAKill), nil, 0o600))
	}
	for _, existed := range []bool{false, true} {
		result, err := s.take(t, request)
		require.NoError(t, err)
		require.Equal(t, existed, result.Existed)
	}
	require.EqualValues(t, 1, downloads.Load())

	wrong, untrusted := from("/whole"), from("/whole")
	wrong.SHA256, untrusted.Authorities = imagetest.Sum(nil), ""
	for saying, request := range map[string]image.Request{"broke off": from("/half"), "404": from("/none"), "SHA-256 is " + request.SHA256: wrong, "caBundle": untrusted} {
		var s shelf
		_, err := s.take(t, request)
		require.ErrorContains(t, err, saying)
		require.NotContains(t, err.Error(), "s3cret")
		require.Empty(t, s.stored)
	}

	if _, err := os.Stat("/dev/full"); err == nil {
		full := from("/whole")
		require.NoError(t, os.Symlink("/dev/full", filepath.Join(full.WorkDir, full.SHA256+".download")))
		_, err = new(shelf).take(t, full)
		require.ErrorContains(t, err, "is full; make room")
	}
}
