package helm

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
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
		if err == nil && len(object.Object) > 0 {
			all, err = appendItems(all, object)
		}
		if err != nil {
			return nil, fmt.Errorf("document %d: %w", number, err)
		}
	}
}

func appendItems(all objects, object *unstructured.Unstructured) (objects, error) {
	_, hasItems := object.Object["items"]
	switch {
	case object.GetKind() == "" || object.GetAPIVersion() == "":
		return nil, errors.New("an object has no apiVersion or no kind")
	case hasItems && strings.HasSuffix(object.GetKind(), "List"):
		for _, item := range listOf(object.Object, "items") {
			var err error
			if all, err = appendItems(all, &unstructured.Unstructured{Object: item}); err != nil {
				return nil, err
			}
		}
		return all, nil
	case object.GetName() == "" && object.GetGenerateName() == "":
		return nil, fmt.Errorf("a %s has no name, or one that is not text", object.GetKind())
	}
	return append(all, object), nil
}

// encode writes each kind last. Helm adds a line to a document, which a text at its end would take as its own.
func encode(all objects) ([]byte, error) {
	var text []byte
	for _, object := range all {
		rest := maps.Clone(object.Object)
		delete(rest, "kind")
		text = append(text, "---\n"...)
		for _, part := range []fields{rest, {"kind": object.GetKind()}} {
			lines, err := yaml.Marshal(part)
			if err != nil {
				return nil, err
			}
			text = append(text, lines...)
		}
	}
	return text, nil
}

// kindOf returns the likes of "Pod" and "Job.batch".
func kindOf(object *unstructured.Unstructured) string {
	return object.GroupVersionKind().GroupKind().String()
}

func describe(object *unstructured.Unstructured) string {
	return object.GetKind() + " " + object.GetName()
}

func isWorkload(object *unstructured.Unstructured) bool {
	return slices.Contains([]string{"Deployment.apps", "DaemonSet.apps", "StatefulSet.apps"}, kindOf(object))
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
