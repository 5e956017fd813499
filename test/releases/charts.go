package releases

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/require"
)

// Chart is one version of a chart. Its files come beside Chart.yaml, by their paths.
type Chart struct {
	Name, Version string
	Files         map[string]string
}

type indexEntry struct {
	Name    string   `json:"name"`
	Version string   `json:"version"`
	URLs    []string `json:"urls"`
}

// ServeCharts runs a Helm repository on loopback, and returns its URL.
func ServeCharts(t *testing.T, charts ...Chart) string {
	t.Helper()
	index := struct {
		APIVersion string                  `json:"apiVersion"`
		Entries    map[string][]indexEntry `json:"entries"`
	}{"v1", map[string][]indexEntry{}}
	mux := http.NewServeMux()
	serve := func(name string, data []byte) {
		mux.HandleFunc("GET /"+name, func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(data) })
	}
	for _, chart := range charts {
		file := chart.Name + "-" + chart.Version + ".tgz"
		index.Entries[chart.Name] = append(index.Entries[chart.Name], indexEntry{chart.Name, chart.Version, []string{file}})
		serve(file, chart.pack(t))
	}
	data, err := json.Marshal(index)
	require.NoError(t, err)
	serve("index.yaml", data)
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	return server.URL
}

func (c Chart) pack(t *testing.T) []byte {
	t.Helper()
	var packed bytes.Buffer
	compressor := gzip.NewWriter(&packed)
	archive := tar.NewWriter(compressor)
	add := func(path, content string) {
		require.NoError(t, archive.WriteHeader(&tar.Header{Name: c.Name + "/" + path, Mode: 0o644, Size: int64(len(content))}))
		_, err := archive.Write([]byte(content))
		require.NoError(t, err)
	}
	add("Chart.yaml", fmt.Sprintf("{apiVersion: v2, name: %s, version: %s}", c.Name, c.Version))
	for path, content := range c.Files {
		add(path, content)
	}
	require.NoError(t, archive.Close())
	require.NoError(t, compressor.Close())
	return packed.Bytes()
}
