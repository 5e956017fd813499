package helm

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"net/url"
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
)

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
