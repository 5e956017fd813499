package incluster

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"strings"
	"text/template"

	"github.com/google/go-containerregistry/pkg/name"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/validation"
	utilyaml "k8s.io/apimachinery/pkg/util/yaml"
	"sigs.k8s.io/yaml"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/charts"
	"github.com/slipway-k8s/slipway/internal/finding"
)

// helmFunctions are those that the chart uses. Helm itself runs only in a process of its own.
var helmFunctions = template.FuncMap{
	"toJson": func(value any) (string, error) {
		data, err := json.Marshal(value)
		return string(data), err
	},
	// Options.validate has seen to it.
	"required": func(_ string, value any) any { return value },
}

func (o Options) validate() error {
	var findings finding.List
	r := findings.About(v1.ObjectRef{})
	if o.Image == "" {
		r.Field("--image").Error("the manager's image is required, since none is published", `build one with "slipway install image HOST/NAME:TAG", and name it`)
	} else if _, err := name.ParseReference(o.Image, name.StrictValidation); err != nil {
		r.Field("--image").Error(finding.Quote(o.Image)+" is not an image", "write HOST/NAME:TAG or HOST/NAME@sha256:DIGEST")
	}
	if o.PullSecret != "" && len(validation.IsDNS1123Subdomain(o.PullSecret)) > 0 {
		r.Field("--pull-secret").Error(finding.Quote(o.PullSecret)+" is not the name of a Secret", "name one in "+Namespace)
	}
	if findings.Refused() {
		return &RefusalError{findings}
	}
	return nil
}

// Objects renders the chart, in the order in which its objects are to be made.
func Objects(options Options) (objects []*unstructured.Unstructured, _ error) {
	if err := options.validate(); err != nil {
		return nil, err
	}
	var values map[string]any
	defaults, readErr := charts.Files.ReadFile("slipway/values.yaml")
	files, globErr := fs.Glob(charts.Files, "slipway/templates/*.yaml")
	if err := errors.Join(readErr, globErr, yaml.Unmarshal(defaults, &values)); err != nil {
		return nil, err
	}
	values["image"], values["imagePullSecret"], values["installProviders"] = options.Image, options.PullSecret, !options.WithoutProviders
	for _, file := range files {
		rendered, err := render(file, map[string]any{"Values": values, "Release": map[string]any{"Namespace": ""}})
		if err != nil {
			return nil, fmt.Errorf("rendering %s: %w", file, err)
		}
		objects = append(objects, rendered...)
	}
	return objects, nil
}

func render(file string, data any) ([]*unstructured.Unstructured, error) {
	parsed, err := template.New(path.Base(file)).Funcs(helmFunctions).ParseFS(charts.Files, file)
	if err != nil {
		return nil, err
	}
	var text bytes.Buffer
	if err := parsed.Execute(&text, data); err != nil {
		return nil, err
	}
	return decode(text.String())
}

func decode(text string) (objects []*unstructured.Unstructured, _ error) {
	for decoder := utilyaml.NewYAMLToJSONDecoder(strings.NewReader(text)); ; {
		object := &unstructured.Unstructured{}
		if err := decoder.Decode(&object.Object); errors.Is(err, io.EOF) {
			return objects, nil
		} else if err != nil {
			return nil, err
		} else if len(object.Object) > 0 {
			objects = append(objects, object)
		}
	}
}
