package releases

import (
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"path"
	"strings"
	"testing"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/registry"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/static"
	"github.com/stretchr/testify/assert"
)

// MirrorEmptyCharts runs a registry that has a chart without templates under every name and tag, and returns its host.
func MirrorEmptyCharts(t *testing.T) string {
	t.Helper()
	store := registry.New(registry.Logger(log.New(io.Discard, "", 0)))
	behind := httptest.NewServer(store)
	t.Cleanup(behind.Close)
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if repository, tag, _ := strings.Cut(strings.TrimPrefix(r.URL.Path, "/v2"), "/manifests/"); tag != "" && !strings.Contains(tag, ":") {
			chart, err := mutate.AppendLayers(empty.Image, static.NewLayer(Chart{Name: path.Base(repository), Version: tag}.pack(t), "application/vnd.cncf.helm.chart.content.v1.tar+gzip"))
			assert.NoError(t, err)
			reference, err := name.NewTag(behind.Listener.Addr().String() + repository + ":" + tag)
			assert.NoError(t, err)
			assert.NoError(t, remote.Write(reference, chart))
		}
		store.ServeHTTP(w, r)
	}))
	t.Cleanup(front.Close)
	return front.Listener.Addr().String()
}
