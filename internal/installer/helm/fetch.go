package helm

import (
	"cmp"
	"context"
	"crypto/sha256"
	"crypto/tls"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/remote/transport"
	"go.yaml.in/yaml/v3"
	"helm.sh/helm/v4/pkg/registry"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/egress"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/installer"
	"github.com/slipway-k8s/slipway/internal/site"
)

const (
	maxArchive   = 8 << 20
	maxIndex     = 64 << 20
	fetchTimeout = 3 * time.Minute
)

func (w *work) sourceField() string {
	if w.Addon.Chart == nil && !w.Addon.Pinned {
		return "url"
	}
	return "repository"
}

// fetch returns the add-on's chart, or the manifest at its URL. Of what a server sent, its errors repeat only an index's names.
func (w *work) fetch(ctx context.Context) (data []byte, err error) {
	if w.Fetched != nil {
		return w.Fetched, nil
	}
	ctx, cancel := context.WithTimeout(ctx, fetchTimeout)
	defer cancel()
	var address string
	switch chart, pods := w.Addon.Chart, w.Addon.Pods; {
	case chart == nil:
		address = w.Addon.Manifest.URL
	case w.Addon.Pinned && pods.Mirror != "":
		// A mirror holds a chart as it holds an image, under the host and path that it came from.
		_, origin, _ := strings.Cut(strings.TrimSuffix(chart.Repository, "/"), "://")
		address = "oci://" + path.Dir(egress.Settings{Mirror: pods.Mirror}.Image(origin+"/"+chart.Name))
	default:
		address = chart.Repository
	}
	source, err := url.Parse(address)
	if err != nil {
		return nil, failed(w.sourceField(), "the source is not a URL", "correct it")
	}
	mirror, _, _ := strings.Cut(w.Addon.Pods.Mirror, "/")
	way, err := w.roadTo(source, source.Scheme == "http" || source.Scheme == "oci" && source.Host == mirror && w.Addon.Pods.PlainHTTP)
	switch {
	case err != nil:
		return nil, err
	case w.Addon.Chart == nil:
		if data, err = w.get(ctx, way, source, source, maxArchive); err == nil && !hasChecksum(data, w.Addon.Manifest.SHA256) {
			err = failed("sha256", "what the URL gives has another checksum", "download it, see what has changed, and run sha256sum on it")
		}
	case source.Scheme == "oci":
		data, err = w.pull(ctx, way, source, w.Addon.Chart)
	default:
		data, err = w.fromIndex(ctx, way, source, w.Addon.Chart)
	}
	if err != nil {
		return nil, w.explain(source, err)
	}
	w.Fetched, w.result.Fetched = data, data
	return data, nil
}

// statusError is an HTTP status other than 200.
type statusError int

func (s statusError) Error() string {
	return fmt.Sprintf("it answers %d %s", int(s), http.StatusText(int(s)))
}

func (w *work) explain(source *url.URL, err error) error {
	if failure, ok := errors.AsType[*installer.Failure](err); ok {
		if failure.Field == "" {
			failure.Field = w.sourceField()
		}
		return failure
	}
	if errors.Is(err, http.ErrSchemeMismatch) {
		return failed(w.sourceField(), source.Host+" answers without TLS", plainCure)
	}
	err = causeOf(err)
	shown := url.URL{Scheme: source.Scheme, Host: source.Host, Path: source.Path}
	failure := &installer.Failure{Field: w.sourceField(), What: fmt.Sprintf("cannot fetch from %s: %s", &shown, site.Steady(err))}
	switch status, _ := errors.AsType[statusError](err); {
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		failure.Cure = "check the name, and the login if it needs one"
	case status == http.StatusNotFound && source.Scheme == "oci":
		failure.Field, failure.Cure = "version", fmt.Sprintf("check that it has %s %s", w.Addon.Chart.Name, w.Addon.Chart.Version)
	case status == http.StatusNotFound:
		failure.Cure = "check the URL"
	case errors.As(err, new(*tls.CertificateVerificationError)):
		failure.Cure = "add its certificate authority to the Site's caBundle"
	default:
		failure.Kind, failure.Cure = installer.Unreachable, "check that the manager can reach it, or give the Site a proxy or a mirror"
	}
	return failure
}

// causeOf drops errors that may quote an answer, which could be that of a server that a tenant cannot reach.
func causeOf(err error) error {
	if fromRegistry, ok := errors.AsType[*transport.Error](err); ok {
		return statusError(fromRegistry.StatusCode)
	}
	if status, ok := errors.AsType[statusError](err); ok {
		return status
	}
	if certificate, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return certificate
	}
	if network, ok := errors.AsType[*net.OpError](err); ok {
		return network
	}
	if slow, ok := errors.AsType[net.Error](err); ok && slow.Timeout() {
		return errors.New("it does not answer in time")
	}
	return errors.New("it does not answer as a repository does")
}

// get shows the login only to the source's own server.
func (w *work) get(ctx context.Context, way *road, source, target *url.URL, limit int64) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, target.String(), nil)
	if err != nil {
		return nil, err
	}
	if w.Username != "" && serverOf(source) == serverOf(target) {
		request.SetBasicAuth(w.Username, w.Password)
	}
	client := http.Client{Transport: way, CheckRedirect: func(next *http.Request, earlier []*http.Request) error {
		const maxRedirects = 10
		if serverOf(next.URL) != serverOf(source) {
			next.Header.Del("Authorization")
		}
		if len(earlier) >= maxRedirects {
			return failed("", "it redirects without end", "check the URL")
		}
		return nil
	}}
	response, err := client.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, statusError(response.StatusCode)
	}
	return readAtMost(response.Body, limit)
}

func readAtMost(from io.Reader, limit int64) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(from, limit+1))
	if int64(len(data)) > limit {
		return nil, failed("", fmt.Sprintf("what it gives is over %d MiB", limit>>20), "use a smaller one")
	}
	return data, err
}

func hasChecksum(data []byte, want string) bool {
	sum := sha256.Sum256(data)
	return strings.EqualFold(hex.EncodeToString(sum[:]), strings.TrimPrefix(want, "sha256:"))
}

type indexEntry struct {
	Version string   `yaml:"version"`
	URLs    []string `yaml:"urls"`
	Digest  string   `yaml:"digest"`
}

func (w *work) fromIndex(ctx context.Context, way *road, source *url.URL, chart *v1.Chart) ([]byte, error) {
	base := source.JoinPath("index.yaml")
	text, err := w.get(ctx, way, source, base, maxIndex)
	if err != nil {
		return nil, err
	}
	var index struct {
		Entries map[string][]indexEntry `yaml:"entries"`
	}
	if yaml.Unmarshal(text, &index) != nil || index.Entries == nil {
		return nil, failed("", "its index.yaml is not that of a Helm repository", `give the URL that "helm repo add" takes`)
	}
	entries, known := index.Entries[chart.Name]
	if !known {
		return nil, failed("chart", "the repository has no chart "+finding.Quote(chart.Name), finding.Pick(chart.Name, slices.Sorted(maps.Keys(index.Entries))))
	}
	i := slices.IndexFunc(entries, func(entry indexEntry) bool {
		return strings.TrimPrefix(entry.Version, "v") == strings.TrimPrefix(chart.Version, "v") && len(entry.URLs) > 0
	})
	if i < 0 {
		var versions []string
		for _, entry := range entries {
			versions = append(versions, entry.Version)
		}
		return nil, failed("version", fmt.Sprintf("the repository has no %s %s", chart.Name, chart.Version), "choose from "+finding.Choices(versions))
	}
	target, err := base.Parse(entries[i].URLs[0])
	switch {
	case err != nil || !slices.Contains([]string{"https", "http", "oci"}, target.Scheme):
		return nil, failed("", "the repository lists the chart at something that is no web address", "have its index corrected")
	case target.Scheme == "oci":
		repository, last := path.Split(target.Path)
		chartName, tag, _ := strings.Cut(last, ":")
		target.Path = repository
		if serverOf(target) != serverOf(source) {
			w.Username = ""
		}
		way.plain = false
		return w.pull(ctx, way, target, &v1.Chart{Name: chartName, Version: cmp.Or(tag, entries[i].Version)})
	}
	data, err := w.get(ctx, way, source, target, maxArchive)
	if err == nil && entries[i].Digest != "" && !hasChecksum(data, entries[i].Digest) {
		return nil, failed("", "the chart does not have the checksum that the repository's index gives", "have the repository mended")
	}
	return data, err
}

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
	var options []name.Option
	through := http.RoundTripper(withTLS{way})
	if way.plain {
		options, through = append(options, name.Insecure), way
	}
	// A tag has no place for a plus.
	tag, err := name.NewTag(source.Host+path.Join("/", source.Path, chart.Name)+":"+strings.ReplaceAll(chart.Version, "+", "_"), options...)
	if err != nil || strings.Contains(chart.Name, "..") {
		return nil, failed("", "no registry can hold a chart of that name there", "write the repository and the chart in lower case")
	}
	login := authn.Anonymous
	if w.Username != "" {
		login = &authn.Basic{Username: w.Username, Password: w.Password}
	}
	image, err := remote.Image(tag, remote.WithContext(ctx), remote.WithTransport(through), remote.WithAuth(login))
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
