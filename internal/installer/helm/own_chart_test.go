package helm

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"helm.sh/helm/v4/pkg/action"
	"helm.sh/helm/v4/pkg/chart/common"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
	releasev1 "helm.sh/helm/v4/pkg/release/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	utilyaml "sigs.k8s.io/cluster-api/util/yaml"

	"github.com/slipway-k8s/slipway/internal/incluster"
)

// templateOwnChart does what "helm template" does with Slipway's own chart.
func templateOwnChart(t *testing.T, namespace string, values map[string]any) ([]unstructured.Unstructured, error) {
	t.Helper()
	chart, err := loader.Load(filepath.Join("..", "..", "..", "charts", "slipway"))
	require.NoError(t, err)
	install := action.NewInstall(action.NewConfiguration())
	install.DryRunStrategy, install.ReleaseName, install.Namespace = action.DryRunClient, "slipway", namespace
	install.KubeVersion, err = common.ParseKubeVersion("1.30.0")
	require.NoError(t, err)
	release, err := install.RunWithContext(t.Context(), chart, values)
	if err != nil {
		return nil, err
	}
	return utilyaml.ToUnstructured([]byte(release.(*releasev1.Release).Manifest))
}

func TestTheChartGivesWhatInstallDoes(t *testing.T) {
	const image = "registry.example.org/slipway:v1"
	for options, values := range map[incluster.Options]map[string]any{
		{Image: image}: {"image": image},
		{Image: image, PullSecret: "123", WithoutProviders: true}: {"image": image, "imagePullSecret": "123", "installProviders": false},
	} {
		ours, err := incluster.Objects(options)
		require.NoError(t, err)
		helms, err := templateOwnChart(t, "default", values)
		require.NoError(t, err)
		var wanted, got []string
		for _, object := range ours {
			wanted = append(wanted, asJSON(t, object))
		}
		for _, object := range helms {
			got = append(got, asJSON(t, &object))
		}
		assert.ElementsMatch(t, wanted, got)

		inOwn, err := templateOwnChart(t, incluster.Namespace, values)
		require.NoError(t, err)
		assert.Len(t, inOwn, len(ours)-1, "Helm has made the namespace already")
	}
	_, err := templateOwnChart(t, "default", nil)
	assert.ErrorContains(t, err, "slipway install image")
}

func asJSON(t *testing.T, object *unstructured.Unstructured) string {
	t.Helper()
	data, err := object.MarshalJSON()
	require.NoError(t, err)
	return string(data)
}
