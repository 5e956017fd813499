package main

import (
	"bufio"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	utilyaml "k8s.io/apimachinery/pkg/util/yaml"
	"sigs.k8s.io/yaml"

	v1 "github.com/slipway-k8s/slipway/api/v1"
)

func published(t *testing.T) *jsonschema.Schema {
	t.Helper()
	compiled, err := jsonschema.NewCompiler().Compile("../../api/slipway.schema.json")
	require.NoError(t, err)
	return compiled
}

func documents(t *testing.T, text string) (objects []map[string]any) {
	t.Helper()
	for reader := utilyaml.NewYAMLReader(bufio.NewReader(strings.NewReader(text))); ; {
		data, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return objects
		}
		var object map[string]any
		require.NoError(t, errors.Join(err, yaml.Unmarshal(data, &object)))
		objects = append(objects, object)
	}
}

func TestTheSchemaAcceptsEveryExample(t *testing.T) {
	compiled, seen := published(t), map[any]bool{}
	require.NoError(t, filepath.WalkDir("../../examples", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(path) != ".yaml" {
			return err
		}
		text, err := os.ReadFile(path)
		for _, object := range documents(t, string(text)) {
			if object["apiVersion"] == v1.GroupVersion.String() {
				seen[object["kind"]] = true
				assert.NoError(t, compiled.Validate(object), path)
			}
		}
		return err
	}))
	assert.Len(t, seen, len(kinds), "each kind has an example")
}

func TestTheSchemaRefusesMistakes(t *testing.T) {
	compiled := published(t)
	for text, saying := range map[string]string{
		"kind: ManagedCluster, metadata: {name: a}, spec: {verzion: '1.34'}":                          "verzion",
		"kind: ManagedCluster, metadata: {name: a}, spec: {nodeGroups: [{name: b, size: {cpus: 2}}]}": "cpus",
		"kind: ManagedCluster, metadata: {name: a, lables: {}}, spec: {}":                             "lables",
		"kind: ManagedCluster, metadata: {name: a}, spec: {version: 1.30}":                            "want string",
		"kind: Stack, metadata: {name: a}, spec: {components: {b: {version: v1, imag: c}}}":           "imag",
		"kind: Site, metadata: {name: a}, spec: {nodeGroups: []}":                                     "nodeGroups",
		"kind: NodeImage, metadata: {name: a}, spec: {site: b, version: 1.34.3, os: debian}":          "ref",
		"kind: Cluster, metadata: {name: a}, spec: {}":                                                "/kind",
	} {
		assert.ErrorContains(t, compiled.Validate(documents(t, "{apiVersion: slipway.dev/v1, "+text+"}")[0]), saying, text)
	}
}
