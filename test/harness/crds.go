package harness

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/yaml"
)

// InstallCRDs installs those of an upstream provider from the assets, with the
// label by which Cluster API finds the version that keeps its contract.
func (p *Plane) InstallCRDs(t testing.TB, repository, contract, version string) {
	t.Helper()
	files, err := filepath.Glob(Assets(t, "upstream", repository, "crds", "*.yaml"))
	require.NoError(t, err)
	require.NotEmpty(t, files)
	admin := p.Client(t)
	for _, file := range files {
		data, err := os.ReadFile(file)
		require.NoError(t, err)
		crd := &apiextensionsv1.CustomResourceDefinition{}
		require.NoError(t, yaml.Unmarshal(data, crd))
		// Some of its kinds may be outside the contract, at another version.
		if !slices.ContainsFunc(crd.Spec.Versions, func(v apiextensionsv1.CustomResourceDefinitionVersion) bool { return v.Name == version }) {
			continue
		}
		crd.Labels = map[string]string{"cluster.x-k8s.io/" + contract: version}
		require.NoError(t, admin.Create(t.Context(), crd))
		Eventually(t, func(c *assert.CollectT) {
			_, err := admin.RESTMapper().RESTMapping(schema.GroupKind{Group: crd.Spec.Group, Kind: crd.Spec.Names.Kind}, version)
			assert.NoError(c, err)
		})
	}
}
