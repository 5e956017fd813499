package spec

import (
	"encoding/json"
	"reflect"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/slipway-k8s/slipway/internal/finding"
)

// freeFormType is that of a value which may be anything, such as a patch's.
var freeFormType = reflect.TypeFor[*runtime.RawExtension]()

// plainNumber is one that the API server stores as it was typed. So 1.30 and 0644 are text.
var plainNumber = regexp.MustCompile(`^(0|-?[1-9]\d{0,14}|-?(0|[1-9]\d{0,8})\.\d{0,4}[1-9])$`)

// decodeFreeForm gives JSON with sorted keys, as the API server returns it, so
// that a value compares equal to its stored self.
func (d *decoder) decodeFreeForm(node *yaml.Node, into reflect.Value, path string) {
	data, err := json.Marshal(d.freeForm(node, path))
	if err != nil {
		d.refuseValue(path, "the value cannot be written as JSON", "write plain keys, lists and text")
		return
	}
	into.Set(reflect.ValueOf(&runtime.RawExtension{Raw: data}))
}

func (d *decoder) freeForm(node *yaml.Node, path string) any {
	switch node = follow(node); {
	case !strings.HasPrefix(node.Tag, "!!") || node.Tag == "!!binary":
		d.refuse(node.Line, path, "the YAML tag "+finding.Quote(node.Tag)+" is not supported", "write the value itself, in quotes if it starts with !")
		return nil
	case node.Kind == yaml.MappingNode:
		fields := map[string]any{}
		for _, e := range d.entries(node, path) {
			// Server-side apply drops a null, and the stored value would differ for ever.
			if value := d.freeForm(e.value, path); value != nil || d.fromAPI {
				fields[e.key] = value
			}
		}
		return fields
	case node.Kind == yaml.SequenceNode:
		items := make([]any, len(node.Content))
		for i, item := range node.Content {
			items[i] = d.freeForm(item, path)
		}
		return items
	case isNull(node):
		return nil
	case node.Tag == "!!bool":
		return strings.EqualFold(node.Value, "true")
	case node.Tag != "!!str" && (d.fromAPI || plainNumber.MatchString(node.Value)):
		return json.Number(node.Value)
	}
	return node.Value
}
