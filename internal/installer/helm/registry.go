package helm

import (
	"context"
	"net/http"
	"net/url"
	"path"
	"strings"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"helm.sh/helm/v4/pkg/registry"

	v1 "github.com/slipway-k8s/slipway/api/v1"
)

// withTLS undoes the registry client's guess that a private address has no TLS, whose failure would hide the true one.
type withTLS struct{ next http.RoundTripper }

func (t withTLS) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.Response == nil {
		request = request.Clone(request.Context())
		request.URL.Scheme = "https"
	}
	return t.next.RoundTrip(request)
}

func (w *work) pull(ctx context.Context, way *road, source *url.URL, chart *v1.Chart) ([]byte, error) {
	// A tag has no place for a plus.
	tag, err := name.NewTag(source.Host + path.Join("/", source.Path, chart.Name) + ":" + strings.ReplaceAll(chart.Version, "+", "_"))
	if err != nil || strings.Contains(chart.Name, "..") {
		return nil, failed("", "no registry can hold a chart of that name there", "write the repository and the chart in lower case")
	}
	login := authn.Anonymous
	if w.Username != "" {
		login = &authn.Basic{Username: w.Username, Password: w.Password}
	}
	image, err := remote.Image(tag, remote.WithContext(ctx), remote.WithTransport(withTLS{way}), remote.WithAuth(login))
	if err != nil {
		return nil, err
	}
	layers, err := image.Layers()
	if err != nil {
		return nil, err
	}
	for _, layer := range layers {
		if kind, _ := layer.MediaType(); kind == registry.ChartLayerMediaType || kind == registry.LegacyChartLayerMediaType {
			content, err := layer.Compressed()
			if err != nil {
				return nil, err
			}
			defer content.Close()
			return readAtMost(content, maxArchive)
		}
	}
	return nil, failed("", tag.String()+" is not a chart", "check the repository and the chart's name")
}
