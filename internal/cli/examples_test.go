package cli_test

import (
	"encoding/json"
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"
)

var update = flag.Bool("update", false, "rewrite the golden files in testdata")

const examples = "../../examples"

func TestExamplesValidateAndRenderAsBefore(t *testing.T) {
	folders, err := os.ReadDir(examples)
	require.NoError(t, err)
	require.NotEmpty(t, folders)
	for _, folder := range folders {
		if !folder.IsDir() {
			continue
		}
		t.Run(folder.Name(), func(t *testing.T) {
			path, golden := filepath.Join(examples, folder.Name()), filepath.Join("testdata", folder.Name()+".golden.yaml")
			run(t, "validate", "-f", path).requireDone(t)
			rendering := run(t, "render", "-f", path).requireDone(t)
			if *update {
				require.NoError(t, os.WriteFile(golden, []byte(rendering), 0o644))
			}
			want, err := os.ReadFile(golden)
			require.NoError(t, err, "write it with: go test ./internal/cli -run Examples -update")
			require.Equal(t, string(want), rendering, "A changed template name, or a changed kubeadmConfigSpec, REPLACES THE MACHINES of existing clusters: "+
				"see render.Revision. If only an example changed, run: go test ./internal/cli -run Examples -update")
		})
	}
}

func TestRenderAsJSONHoldsTheSameObjects(t *testing.T) {
	path := filepath.Join(examples, "local")
	var list struct {
		Kind  string            `json:"kind"`
		Items []json.RawMessage `json:"items"`
	}
	require.NoError(t, json.Unmarshal([]byte(run(t, "render", "-f", path, "-o", "json").requireDone(t)), &list))
	require.Equal(t, "List", list.Kind)

	documents := strings.Split("\n"+run(t, "render", "-f", path).requireDone(t), "\n---")[1:]
	require.Len(t, list.Items, len(documents))
	for i, document := range documents {
		want, err := yaml.YAMLToJSON([]byte(document))
		require.NoError(t, err)
		require.JSONEq(t, string(want), string(list.Items[i]))
	}
}
