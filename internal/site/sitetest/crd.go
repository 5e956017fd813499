package sitetest

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	structuralschema "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/listtype"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/pruning"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	celconfig "k8s.io/apiserver/pkg/apis/cel"
	"sigs.k8s.io/yaml"
)

// installedCRDs is relative to a site's package, where its tests run.
const installedCRDs = "../../install/crds"

// schemas is what the API server builds from one version of a CRD.
type schemas struct {
	structural *structuralschema.Structural
	openAPI    validation.SchemaValidator
	rules      *cel.Validator
}

// crds holds every served version in the folders that were read.
type crds map[schema.GroupVersionKind]*apiextensionsv1.JSONSchemaProps

func readCRDs(t *testing.T, folders []string) crds {
	t.Helper()
	all := crds{}
	for _, folder := range append([]string{installedCRDs}, folders...) {
		files, err := filepath.Glob(filepath.Join(folder, "*.yaml"))
		require.NoError(t, err)
		for _, file := range files {
			data, err := os.ReadFile(file)
			require.NoError(t, err)
			var crd apiextensionsv1.CustomResourceDefinition
			require.NoError(t, yaml.Unmarshal(data, &crd), file)
			for _, version := range crd.Spec.Versions {
				if version.Served {
					all[schema.GroupVersionKind{Group: crd.Spec.Group, Version: version.Name, Kind: crd.Spec.Names.Kind}] = version.Schema.OpenAPIV3Schema
				}
			}
		}
	}
	return all
}

func (c crds) schemasOf(t *testing.T, kind schema.GroupVersionKind) schemas {
	t.Helper()
	require.NotNil(t, c[kind], "no CRD serves %s", kind)
	var internal apiextensions.JSONSchemaProps
	require.NoError(t, apiextensionsv1.Convert_v1_JSONSchemaProps_To_apiextensions_JSONSchemaProps(c[kind], &internal, nil))
	structural, err := structuralschema.NewStructural(&internal)
	require.NoError(t, err)
	openAPI, _, err := validation.NewSchemaValidator(&internal)
	require.NoError(t, err)
	return schemas{structural: structural, openAPI: openAPI, rules: cel.NewValidator(structural, true, celconfig.PerCallLimit)}
}

// violations takes the API server's steps on a create, and lists what it would drop or refuse.
func (s schemas) violations(t *testing.T, object *unstructured.Unstructured) []string {
	t.Helper()
	content := object.DeepCopy().Object
	var found []string
	for _, path := range pruning.PruneWithOptions(content, s.structural, true, structuralschema.UnknownFieldPathOptions{TrackUnknownFieldPaths: true}) {
		found = append(found, "unknown field "+path)
	}
	defaulting.Default(content, s.structural)

	broken, _ := s.rules.Validate(t.Context(), nil, s.structural, content, nil, celconfig.RuntimeCELCostBudget)
	broken = append(broken, validation.ValidateCustomResource(nil, content, s.openAPI)...)
	broken = append(broken, listtype.ValidateListSetsAndMaps(nil, s.structural, content)...)
	for _, err := range broken {
		found = append(found, err.Error())
	}
	return found
}
