package render_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/yaml"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/render"
	"github.com/slipway-k8s/slipway/internal/site/all"
)

// Each renderer's number has a stored revision, and the objects that it gave. No flag rewrites them.
func TestAStoredRevisionRendersAsItAlwaysDid(t *testing.T) {
	for number := 1; number <= render.Revision; number++ {
		base := fmt.Sprint("testdata/renderer-", number)
		stored, err := os.ReadFile(base + ".revision.yaml")
		require.NoError(t, err, "a new renderer needs a revision that uses all that it adds")
		var revision v1.ClusterRevisionSpec
		require.NoError(t, yaml.UnmarshalStrict(stored, &revision))
		require.EqualValues(t, number, revision.Renderer)

		provider, _ := all.Providers().For(&revision.Site)
		objects, err := render.Renderer{Key: types.NamespacedName{Namespace: "default", Name: "ha"}, Revision: &revision, Provider: provider}.All()
		require.NoError(t, err)
		var got strings.Builder
		for _, object := range objects {
			text, err := yaml.Marshal(object)
			require.NoError(t, err)
			got.WriteString("---\n" + string(text))
		}

		want, err := os.ReadFile(base + ".objects.yaml")
		if os.IsNotExist(err) {
			require.NoError(t, os.WriteFile(base+".objects.yaml", []byte(got.String()), 0o644))
			t.Fatalf("%s.objects.yaml is now written; read it, and commit it", base)
		}
		require.NoError(t, err)
		require.Equal(t, string(want), got.String(), "THIS WOULD REPLACE THE MACHINES of clusters that nobody changed: see render.Revision")
	}
}
