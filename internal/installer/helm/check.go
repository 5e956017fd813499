package helm

import (
	"bytes"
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
	"sigs.k8s.io/yaml"

	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/installer"
)

// check renders the release with no cluster.
func (w *work) check(ctx context.Context) error {
	from, err := w.load(ctx)
	if err != nil {
		return err
	}
	if wanted := from.chart.Metadata.KubeVersion; wanted != "" && !chartutil.IsCompatibleRange(wanted, w.Kubernetes) {
		return failed("version", fmt.Sprintf("the chart needs Kubernetes %s, and the cluster has %s", wanted, w.Kubernetes), "choose a version of it that fits")
	}
	if w.Addon.Values != nil {
		var own values
		_ = yaml.Unmarshal(w.Addon.Values.Raw, &own)
		w.doubtSlips("values", own, from.chart.Values)
	}
	switch _, err = w.render(ctx, from); {
	case err == nil:
		return nil
	case w.Addon.Chart == nil:
		return failed("", "Helm cannot read its objects: "+err.Error(), "correct them")
	case asksCluster(from.chart):
		w.result.Doubts = append(w.result.Doubts, installer.Failure{
			Field: "values", What: "the chart looks at the cluster, and without one does not render: " + w.reason(ctx, from, err), Cure: "correct the values, unless the cluster has what it misses",
		})
		return nil
	}
	return failed("values", "the chart does not render: "+w.reason(ctx, from, err), "correct the values")
}

// reason gives a template's error only if stand-ins for the secret values get the same. A template
// may have changed a value past recognition, and whoever may plan need not be one who may read it.
func (w *work) reason(ctx context.Context, from *source, err error) string {
	if len(w.secretValues) == 0 {
		return err.Error()
	}
	archive, _ := w.fetch(ctx)
	if fresh, unpacking := unpack(archive); unpacking == nil {
		_, other := w.render(ctx, &source{chart: fresh, values: loader.MergeMaps(from.values, masked(w.secretValues).(values))})
		if other != nil && hide(other.Error(), w.secrets) == hide(err.Error(), w.secrets) {
			return other.Error()
		}
	}
	return `its reason could show a value of valuesFrom, so see it with "helm template"`
}

// render returns the release's objects, less its hooks and what lasts.
func (w *work) render(ctx context.Context, from *source) (string, error) {
	install := w.newInstall(action.NewConfiguration(), postRenderer{work: w, plain: from.plain})
	install.DryRunStrategy = action.DryRunClient
	var err error
	if install.KubeVersion, err = common.ParseKubeVersion(w.Kubernetes); err != nil {
		return "", err
	}
	made, err := asRelease(install.RunWithContext(ctx, from.chart, from.values))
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
