package install

import (
	"fmt"
	"io/fs"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"sigs.k8s.io/yaml"

	v1 "github.com/slipway-k8s/slipway/api/v1"
)

// CRDs returns the folder of the CRDs that are installed.
func CRDs() fs.FS {
	// Only an illegal name can fail.
	folder, _ := fs.Sub(crdFiles, "crds")
	return folder
}

// SchemaOf returns that of one of the kinds that users write.
func SchemaOf(kind string) (apiextensionsv1.JSONSchemaProps, error) {
	var crd apiextensionsv1.CustomResourceDefinition
	data, err := fs.ReadFile(CRDs(), fmt.Sprintf("%s_%ss.yaml", v1.GroupVersion.Group, strings.ToLower(kind)))
	if err == nil {
		err = yaml.Unmarshal(data, &crd)
	}
	if err != nil {
		return apiextensionsv1.JSONSchemaProps{}, err
	}
	return *crd.Spec.Versions[0].Schema.OpenAPIV3Schema, nil
}
