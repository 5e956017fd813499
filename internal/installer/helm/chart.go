package helm

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/action"
	"helm.sh/helm/v4/pkg/chart/common"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/yaml"

	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/installer"
)

// values are a chart's, whose shape only the chart knows.
type values = map[string]any

// load returns the chart, and all values that are laid over its own.
func (w *work) load(ctx context.Context) (*chart.Chart, values, error) {
	if w.Addon.Chart == nil {
		wrapped, err := w.wrapManifest(ctx)
		return wrapped, values{}, err
	}
	all, err := w.values()
	if err != nil {
		return nil, nil, err
	}
	archive, err := w.fetch(ctx)
	if err != nil {
		return nil, nil, err
	}
	// Helm drops subcharts that are switched off from the chart that it is given, so each use gets its own.
	var copies [2]*chart.Chart
	for i := range copies {
		if copies[i], err = loader.LoadArchive(bytes.NewReader(archive)); err != nil {
			return nil, nil, failed("repository", "what it gives is not a chart that Helm can read: "+err.Error(), "check the repository")
		}
	}
	if copies[0].Metadata.Type == "library" {
		return nil, nil, failed("chart", "this is a library chart, which cannot be installed", "name a chart that uses it")
	}
	return copies[0], all, validateValues(copies[1], all)
}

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
	for i, text := range w.Secret.Values {
		var layer values
		if yaml.Unmarshal(text, &layer) != nil {
			return nil, failed(finding.Element("valuesFrom", i), "the Secret's entry is not YAML with keys and values", "write it as in the chart's values.yaml")
		}
		all, w.secrets = loader.MergeMaps(all, layer), append(w.secrets, textsOf(layer)...)
	}
	return all, nil
}

// wrapManifest makes a chart of plain objects, so that Helm keeps track of them. They are a file of it, and never a template.
func (w *work) wrapManifest(ctx context.Context) (*chart.Chart, error) {
	text, field := []byte(w.Secret.Objects), "from"
	if manifest := w.Addon.Manifest; manifest != nil && manifest.Content != "" {
		text, field = []byte(manifest.Content), "content"
	} else if manifest != nil && manifest.URL != "" {
		var err error
		if text, err = w.fetch(ctx); err != nil {
			return nil, err
		}
		field = w.sourceField()
	}
	objects, err := parse(text)
	if err != nil {
		if w.Secret.Objects != "" {
			return nil, failed(field, "the Secret's entry is not a stream of Kubernetes objects", `try it with "kubectl apply --dry-run=client"`)
		}
		return nil, failed(field, err.Error(), `try it with "kubectl apply --dry-run=client"`)
	}
	for _, object := range objects {
		if w.Secret.Objects != "" {
			w.secrets = append(w.secrets, secretTextsOf(object)...)
		}
	}
	if text, err = encode(objects); err != nil {
		return nil, err
	}
	return &chart.Chart{
		Metadata:  &chart.Metadata{APIVersion: chart.APIVersionV2, Name: w.Addon.Name, Version: cmp.Or(w.Addon.Version(), "0.0.0")},
		Files:     []*common.File{{Name: "objects.yaml", Data: text}},
		Templates: []*common.File{{Name: "templates/objects.yaml", Data: []byte(`{{ .Files.Get "objects.yaml" }}`)}},
	}, nil
}

// check renders the release with no cluster.
func (w *work) check(ctx context.Context) error {
	loaded, all, err := w.load(ctx)
	if err != nil {
		return err
	}
	if wanted := loaded.Metadata.KubeVersion; wanted != "" && !chartutil.IsCompatibleRange(wanted, w.Kubernetes) {
		return failed("version", fmt.Sprintf("the chart needs Kubernetes %s, and the cluster has %s", wanted, w.Kubernetes), "choose a version of it that fits")
	}
	if w.Addon.Values != nil {
		var own values
		_ = yaml.Unmarshal(w.Addon.Values.Raw, &own)
		w.doubtSlips("values", own, loaded.Values)
	}
	_, err = w.render(ctx, loaded, all)
	if err != nil && asksCluster(loaded) {
		w.result.Doubts = append(w.result.Doubts, installer.Failure{
			Field: "values", What: "the chart looks at the cluster, and without one does not render: " + err.Error(), Cure: "correct the values, unless the cluster has what it misses",
		})
	} else if err != nil {
		return failed("values", "the chart does not render: "+err.Error(), "correct the values")
	}
	return nil
}

// render returns the release's objects, less its hooks and CRDs.
func (w *work) render(ctx context.Context, loaded *chart.Chart, all values) (string, error) {
	install := w.newInstall(action.NewConfiguration(), w.postRenderer(nil))
	install.DryRunStrategy = action.DryRunClient
	var err error
	if install.KubeVersion, err = common.ParseKubeVersion(w.Kubernetes); err != nil {
		return "", err
	}
	made, err := asRelease(install.RunWithContext(ctx, loaded, all))
	if err != nil {
		return "", err
	}
	return made.Manifest, nil
}

func asksCluster(loaded *chart.Chart) bool {
	return slices.ContainsFunc(loaded.Dependencies(), asksCluster) || slices.ContainsFunc(loaded.Templates, func(template *common.File) bool {
		return bytes.Contains(template.Data, []byte("lookup ")) || bytes.Contains(template.Data, []byte(".APIVersions"))
	})
}

// doubtSlips names keys that the chart does not have, and that are close to one that it has. Helm ignores those.
func (w *work) doubtSlips(at string, given, known values) {
	for _, key := range slices.Sorted(maps.Keys(given)) {
		inner, isKnown := known[key]
		if deeper, ok := given[key].(values); ok && isKnown {
			theirs, _ := inner.(values)
			w.doubtSlips(at+"."+key, deeper, theirs)
		} else if near := finding.Nearest(key, slices.Sorted(maps.Keys(known))); !isKnown && near != "" {
			w.result.Doubts = append(w.result.Doubts, installer.Failure{
				Field: "values", What: "the chart has no " + strings.TrimPrefix(at+"."+key, "values."), Cure: "did you mean " + finding.Quote(near) + "?",
			})
		}
	}
}
