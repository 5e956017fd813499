package helm

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"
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
	if w.Addon.Chart != nil {
		address = w.Addon.Chart.Repository
	} else {
		address = w.Addon.Manifest.URL
	}
	source, err := url.Parse(address)
	if err != nil {
		return nil, failed(w.sourceField(), "the source is not a URL", "correct it")
	}
	way, err := w.roadTo(source)
	switch {
	case err != nil:
		return nil, err
	case w.Mirrored != nil && (w.Addon.Chart != nil || hasChecksum(w.Mirrored, w.Addon.Manifest.SHA256)):
		data = w.Mirrored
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
