package refresh_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/slipway-k8s/slipway/internal/refresh"
	"github.com/slipway-k8s/slipway/internal/versions"
)

const helmIndex = `apiVersion: v1
entries:
  other: [{version: 9.0.0}]
  thing:
    - {version: 1.1.0, appVersion: 7.0.0, urls: [thing-1.1.0.tgz]}
    - {version: 1.0.0}
`

func serve(t *testing.T, handler http.HandlerFunc) *httptest.Server {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server
}

func files(content map[string]string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if text, exists := content[r.URL.Path]; exists {
			_, _ = io.WriteString(w, text)
		} else {
			http.NotFound(w, r)
		}
	}
}

func status(code int) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(code) }
}

func chartIn(repository string) string {
	return fmt.Sprintf("{helmRepository: %q, chart: thing}", repository)
}

func environment(variables map[string]string) refresh.Options {
	return refresh.Options{Getenv: func(key string) string { return variables[key] }}
}

// run refreshes a provider for each upstream. The catalogue has nothing else, so no default address is in reach.
func run(t *testing.T, options refresh.Options, upstreams ...string) []refresh.Result {
	t.Helper()
	text := []byte("format: 1\nsources: {s: {document: d, read: unknown, evidence: first-hand}}\ncomponents:\n")
	for i, upstream := range upstreams {
		text = fmt.Appendf(text, `- {name: c%d, role: ipam, upstream: %s, releases: [{versions: [v1.0.0], source: s}],
   contracts: [{releases: 1.0, implements: v1beta1, source: s}]}
`, i, upstream)
	}
	catalogue, err := new(versions.Catalogue).Override(text)
	require.NoError(t, err)
	if options.Getenv == nil {
		options.Getenv = environment(map[string]string{"GOPROXY": "off"}).Getenv
	}
	return refresh.Run(t.Context(), catalogue, catalogue.Names(), options)
}

func requireFound(t *testing.T, result refresh.Result, releases ...string) {
	t.Helper()
	require.Empty(t, result.NotChecked)
	require.True(t, result.Checked)
	require.Equal(t, releases, result.Releases)
}

func requireNotChecked(t *testing.T, result refresh.Result, saying string) {
	t.Helper()
	require.False(t, result.Checked)
	require.Empty(t, result.Releases)
	require.Contains(t, result.NotChecked, saying)
}
