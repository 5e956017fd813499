package sitetest

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/yaml"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/crdschema"
	"github.com/slipway-k8s/slipway/internal/render"
	"github.com/slipway-k8s/slipway/internal/review"
	"github.com/slipway-k8s/slipway/internal/site"
	"github.com/slipway-k8s/slipway/internal/spec"
)

// Frozen renders testdata/renderer-N.revision.yaml as a cluster of a name, for each renderer
// from a site's first on, and wants renderer-N.objects.yaml. No flag rewrites that.
func Frozen(t *testing.T, provider site.Provider, name string, first int) render.Objects {
	t.Helper()
	return FrozenIn(t, "testdata", provider, name, first)
}

// FrozenIn is Frozen for the files of another folder.
func FrozenIn(t *testing.T, folder string, provider site.Provider, name string, first int) (objects render.Objects) {
	t.Helper()
	for number := first; number <= render.Revision; number++ {
		objects = append(objects, frozen(t, folder, provider, name, number)...)
	}
	return objects
}

func frozen(t *testing.T, folder string, provider site.Provider, name string, number int) render.Objects {
	t.Helper()
	stem := fmt.Sprint(folder, "/renderer-", number)
	stored, err := os.ReadFile(stem + ".revision.yaml")
	require.NoError(t, err, "a new renderer needs a revision that uses all that it adds")
	var revision v1.ClusterRevisionSpec
	require.NoError(t, yaml.UnmarshalStrict(stored, &revision))
	require.EqualValues(t, number, revision.Renderer)
	objects, err := render.Renderer{Key: types.NamespacedName{Namespace: "default", Name: name}, Revision: &revision, Provider: provider}.All()
	require.NoError(t, err)

	var got strings.Builder
	for _, object := range objects {
		text, err := yaml.Marshal(object)
		require.NoError(t, err)
		got.WriteString("---\n" + string(text))
	}
	want, err := os.ReadFile(stem + ".objects.yaml")
	if os.IsNotExist(err) {
		require.NoError(t, os.WriteFile(stem+".objects.yaml", []byte(got.String()), 0o644))
		t.Fatalf("%s.objects.yaml is now written; read it, and commit it", stem)
	}
	require.NoError(t, err)
	require.Equal(t, string(want), got.String(), "THIS WOULD REPLACE THE MACHINES of clusters that nobody changed: see render.Revision")
	return objects
}

// Example renders a folder's site.yaml and cluster.yaml, which must not even draw a warning.
func Example(t *testing.T, provider site.Provider, folder string) render.Objects {
	t.Helper()
	reader := spec.Reader{Namespace: "default"}
	for _, name := range []string{"site.yaml", "cluster.yaml"} {
		data, err := os.ReadFile(filepath.Join(folder, name))
		require.NoError(t, err)
		reader.ReadFile(name, data)
	}
	result := review.Documents(&reader.Set, review.Options{Providers: site.Providers{provider}})
	RequireFindings(t, reader.With(result.Findings))
	objects, err := result.Clusters[0].Renderer().All()
	require.NoError(t, err)
	return objects
}

// RequireFit holds objects to some folders' CRDs, and also the machine that each template
// would give, since a provider checks most of a template only then.
func RequireFit(t *testing.T, objects render.Objects, crdFolders ...string) {
	t.Helper()
	var folders []fs.FS
	for _, folder := range crdFolders {
		folders = append(folders, os.DirFS(folder))
	}
	for _, object := range objects {
		if strings.HasSuffix(object.GetKind(), "MachineTemplate") {
			machine := object.DeepCopy()
			machine.SetKind(strings.TrimSuffix(object.GetKind(), "Template"))
			machine.Object["spec"], _, _ = unstructured.NestedMap(object.Object, "spec", "template", "spec")
			objects = append(objects, machine)
		}
	}
	crds := crdschema.New(folders...)
	for _, object := range objects {
		violations, err := crds.Violations(object)
		require.NoError(t, err)
		require.Empty(t, violations, "%s %s", object.GetKind(), object.GetName())
	}
}

// MachineSources is all that a cluster's machines are made from.
func MachineSources(t *testing.T, cluster review.Cluster) []any {
	t.Helper()
	objects, err := cluster.Renderer().All()
	require.NoError(t, err)
	return objects.MachineSources()
}
