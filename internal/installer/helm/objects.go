package helm

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	utilyaml "k8s.io/apimachinery/pkg/util/yaml"
	"sigs.k8s.io/yaml"

	v1 "github.com/slipway-k8s/slipway/api/v1"
)

type objects = []*unstructured.Unstructured

// parse reads a stream of YAML documents, with each List's items in its place.
func parse(text []byte) (all objects, _ error) {
	documents := utilyaml.NewYAMLReader(bufio.NewReader(bytes.NewReader(text)))
	for number := 1; ; number++ {
		document, err := documents.Read()
		if errors.Is(err, io.EOF) {
			return all, nil
		}
		object := &unstructured.Unstructured{}
		if err == nil {
			err = utilyaml.Unmarshal(document, &object.Object)
		}
		switch {
		case err != nil:
			return nil, fmt.Errorf("document %d: %w", number, err)
		case len(object.Object) == 0:
		case object.GetKind() == "" || object.GetAPIVersion() == "":
			return nil, fmt.Errorf("document %d has no apiVersion or no kind", number)
		case object.GetKind() == "List" && object.IsList():
			err := object.EachListItem(func(item runtime.Object) error {
				all = append(all, item.(*unstructured.Unstructured))
				return nil
			})
			if err != nil {
				return nil, fmt.Errorf("document %d: %w", number, err)
			}
		default:
			all = append(all, object)
		}
	}
}

func encode(all objects) ([]byte, error) {
	var text []byte
	for _, object := range all {
		document, err := yaml.Marshal(object.Object)
		if err != nil {
			return nil, err
		}
		text = append(append(text, "---\n"...), document...)
	}
	return text, nil
}

func isDefinition(object *unstructured.Unstructured) bool {
	return object.GetKind() == "CustomResourceDefinition" && object.GroupVersionKind().Group == "apiextensions.k8s.io"
}

func isWorkload(object *unstructured.Unstructured) bool {
	return object.GroupVersionKind().Group == "apps" && slices.Contains([]string{"Deployment", "DaemonSet", "StatefulSet"}, object.GetKind())
}

func (w *work) namespaceOf(object *unstructured.Unstructured) string {
	if namespace := object.GetNamespace(); namespace != "" {
		return namespace
	}
	return w.Addon.Namespace
}

// noteWorkloads puts those of a release's manifest in the result.
func (w *work) noteWorkloads(manifest string) error {
	const maxWorkloads = 100
	all, err := parse([]byte(manifest))
	for _, object := range all {
		if isWorkload(object) && len(w.result.Workloads) < maxWorkloads {
			w.result.Workloads = append(w.result.Workloads, v1.ObjectRef{Kind: object.GetKind(), Namespace: w.namespaceOf(object), Name: object.GetName()})
		}
	}
	return err
}

// postRenderer is the last to see a release's objects.
type postRenderer struct {
	*work
	// define is given the CRDs. It is nil where there is no cluster.
	define func(objects) error
}

func (w *work) postRenderer(define func(objects) error) postRenderer { return postRenderer{w, define} }

// Run takes the CRDs out of the release. They have to exist before their objects are
// read, and to outlast the release, since deleting one deletes every object of its kind.
func (p postRenderer) Run(rendered *bytes.Buffer) (*bytes.Buffer, error) {
	all, err := parse(rendered.Bytes())
	if err != nil {
		return nil, err
	}
	var definitions, rest objects
	for _, object := range all {
		if isDefinition(object) {
			definitions = append(definitions, object)
		} else {
			rest = append(rest, object)
		}
	}
	if p.define != nil {
		if err := p.define(definitions); err != nil {
			return nil, err
		}
	}
	if rest, err = p.adaptPods(rest); err != nil {
		return nil, err
	}
	text, err := encode(rest)
	return bytes.NewBuffer(text), err
}
