package helm

import (
	"bytes"
	"cmp"
	"context"
	"slices"

	chart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/yaml"

	"github.com/slipway-k8s/slipway/internal/finding"
)

// values are a chart's, whose shape only the chart knows.
type values = map[string]any

// source is what a release is made from.
type source struct {
	chart *chart.Chart
	// values are laid over the chart's own.
	values values
	// folder has the objects in the crds folders of the chart, and of the subcharts that are on.
	folder objects
	// plain has a manifest's objects. Its chart is empty, so that they never pass for a template, and are stored only once.
	plain objects
}

func (w *work) load(ctx context.Context) (*source, error) {
	if w.Addon.Chart == nil {
		plain, err := w.loadManifest(ctx)
		empty := &chart.Chart{Metadata: &chart.Metadata{APIVersion: chart.APIVersionV2, Name: w.Addon.Name, Version: cmp.Or(w.Addon.Version(), "0.0.0")}}
		return &source{chart: empty, values: values{}, plain: plain}, err
	}
	all, err := w.values()
	if err != nil {
		return nil, err
	}
	archive, err := w.fetch(ctx)
	if err != nil {
		return nil, err
	}
	// Helm drops subcharts that are switched off from the chart that it is given, so each use gets its own.
	var copies [2]*chart.Chart
	for i := range copies {
		if copies[i], err = unpack(archive); err != nil {
			// It is not worth keeping, since the repository may be mended.
			w.result.Fetched = nil
			return nil, err
		}
	}
	if err := w.validateValues(copies[1], all); err != nil {
		return nil, err
	}
	from := &source{chart: copies[0], values: all}
	for _, file := range copies[1].CRDObjects() {
		more, err := parse(file.File.Data)
		if err != nil {
			return nil, failed("chart", file.Filename+": "+err.Error(), "have the chart mended")
		}
		from.folder = append(from.folder, more...)
	}
	return from, nil
}

func unpack(archive []byte) (*chart.Chart, error) {
	loaded, err := loader.LoadArchive(bytes.NewReader(archive))
	if err != nil {
		return nil, failed("repository", "what it gives is not a chart that Helm can read: "+err.Error(), "check the repository")
	}
	if loaded.Metadata.Type == "library" {
		return nil, failed("chart", "this is a library chart, which cannot be installed", "name a chart that uses it")
	}
	for _, needed := range loaded.Metadata.Dependencies {
		if !slices.ContainsFunc(loaded.Dependencies(), func(sub *chart.Chart) bool { return sub.Name() == needed.Name }) {
			return nil, failed("chart", "the chart was packed without its subchart "+needed.Name, `have it packed again, after "helm dependency build"`)
		}
	}
	return loaded, nil
}

// values returns Slipway's, under the user's, under those from Secrets.
func (w *work) values() (values, error) {
	all := values{}
	for _, open := range []*runtime.RawExtension{w.Addon.Defaults, w.Addon.Values} {
		if open != nil {
			var layer values
			if err := yaml.Unmarshal(open.Raw, &layer); err != nil {
				return nil, failed("values", err.Error(), "write them as in the chart's values.yaml")
			}
			all = loader.MergeMaps(all, layer)
		}
	}
	w.secretValues = values{}
	for i, text := range w.Secret.Values {
		var layer values
		if yaml.Unmarshal(text, &layer) != nil {
			return nil, failed(finding.Element("valuesFrom", i), "the Secret's entry is not YAML with keys and values", "write it as in the chart's values.yaml")
		}
		all, w.secretValues, w.secrets = loader.MergeMaps(all, layer), loader.MergeMaps(w.secretValues, layer), append(w.secrets, textsOf(layer)...)
	}
	return all, nil
}

func (w *work) loadManifest(ctx context.Context) (objects, error) {
	const cure = `try it with "kubectl apply --dry-run=client"`
	switch manifest := w.Addon.Manifest; {
	case manifest != nil && manifest.Content != "":
		all, err := parse([]byte(manifest.Content))
		if err != nil {
			return nil, failed("content", err.Error(), cure)
		}
		return all, nil
	case manifest != nil && manifest.URL != "":
		text, err := w.fetch(ctx)
		if err != nil {
			return nil, err
		}
		all, err := parse(text)
		if err != nil {
			return nil, failed(w.sourceField(), err.Error(), cure)
		}
		return all, nil
	}
	all, err := parse([]byte(w.Secret.Objects))
	if err != nil {
		return nil, failed("from", "the Secret's entry is not a stream of Kubernetes objects", cure)
	}
	for _, object := range all {
		w.secrets = append(w.secrets, secretTextsOf(object)...)
	}
	return all, nil
}
