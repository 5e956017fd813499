// Package crdschema checks objects against CRDs as the API server would, but without one.
package crdschema

import (
	"context"
	"fmt"
	"io/fs"
	"sync"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	structuralschema "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/listtype"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/pruning"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	celconfig "k8s.io/apiserver/pkg/apis/cel"
	"sigs.k8s.io/yaml"
)

// Set holds folders of CRDs whose files are named GROUP_RESOURCE.yaml. It reads
// each file once, when its kind is first asked about.
type Set struct {
	folders []fs.FS
	loaded  sync.Map
}

// New returns the set of the CRDs in some folders.
func New(folders ...fs.FS) *Set { return &Set{folders: folders} }

// schemas is what the API server builds from one version of a CRD.
type schemas struct {
	structural *structuralschema.Structural
	openAPI    validation.SchemaValidator
	rules      *cel.Validator
}

// Violations takes the API server's steps on a create, and lists what it would
// drop or refuse. It fails if the set has no schema for the object.
func (s *Set) Violations(object *unstructured.Unstructured) ([]string, error) {
	kind := object.GroupVersionKind()
	load, _ := s.loaded.LoadOrStore(kind, sync.OnceValues(func() (schemas, error) { return s.load(kind) }))
	known, err := load.(func() (schemas, error))()
	if err != nil {
		return nil, err
	}
	content := object.DeepCopy().Object
	var found []string
	for _, path := range pruning.PruneWithOptions(content, known.structural, true, structuralschema.UnknownFieldPathOptions{TrackUnknownFieldPaths: true}) {
		found = append(found, "unknown field "+path)
	}
	defaulting.Default(content, known.structural)

	broken := validation.ValidateCustomResource(nil, content, known.openAPI)
	if len(broken) == 0 {
		// The rules and list types take it that each field has its type.
		broken, _ = known.rules.Validate(context.Background(), nil, known.structural, content, nil, celconfig.RuntimeCELCostBudget)
		broken = append(broken, listtype.ValidateListSetsAndMaps(nil, known.structural, content)...)
	}
	for _, err := range broken {
		found = append(found, err.Error())
	}
	return found, nil
}

func (s *Set) load(kind schema.GroupVersionKind) (schemas, error) {
	resource, _ := meta.UnsafeGuessKindToResource(kind)
	for _, folder := range s.folders {
		data, err := fs.ReadFile(folder, resource.Group+"_"+resource.Resource+".yaml")
		if err != nil {
			// Cilium leaves the group out.
			data, err = fs.ReadFile(folder, resource.Resource+".yaml")
		}
		if err != nil {
			continue
		}
		var crd apiextensionsv1.CustomResourceDefinition
		if err := yaml.Unmarshal(data, &crd); err != nil {
			return schemas{}, fmt.Errorf("reading the CRD of %s: %w", kind.Kind, err)
		}
		for _, version := range crd.Spec.Versions {
			if version.Served && version.Name == kind.Version {
				return compile(version.Schema.OpenAPIV3Schema)
			}
		}
	}
	return schemas{}, fmt.Errorf("no known CRD serves %s", kind)
}

func compile(external *apiextensionsv1.JSONSchemaProps) (s schemas, err error) {
	var internal apiextensions.JSONSchemaProps
	if err := apiextensionsv1.Convert_v1_JSONSchemaProps_To_apiextensions_JSONSchemaProps(external, &internal, nil); err != nil {
		return s, err
	}
	if s.structural, err = structuralschema.NewStructural(&internal); err != nil {
		return s, err
	}
	s.rules = cel.NewValidator(s.structural, true, celconfig.PerCallLimit)
	s.openAPI, _, err = validation.NewSchemaValidator(&internal)
	return s, err
}
