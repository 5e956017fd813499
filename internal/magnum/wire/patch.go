package wire

import (
	"bytes"
	"cmp"
	"encoding/json"
	"maps"
	"net/http"
	"reflect"
	"slices"
	"strings"

	"github.com/slipway-k8s/slipway/internal/finding"
)

const maxOperations = 500

// Patch is a JSON Patch in Magnum's dialect.
type Patch []operation

type operation struct {
	Op    string          `json:"op"`
	Path  string          `json:"path"`
	Value json.RawMessage `json:"value"`
}

// ParsePatch checks all that needs no resource.
func ParsePatch(data []byte) (patch Patch, _ error) {
	if json.Unmarshal(data, &patch) != nil || patch == nil || len(patch) > maxOperations {
		return nil, Errorf(http.StatusBadRequest, "A patch has to be a list of at most %d operations, each with op, path and value", maxOperations)
	}
	for _, o := range patch {
		switch {
		case !slices.Contains([]string{"add", "replace", "remove"}, o.Op):
			return nil, Invalid("op", "%s is not add, replace or remove", finding.Quote(o.Op))
		case !strings.HasPrefix(o.Path, "/"):
			return nil, Invalid("path", "%s does not start with a slash", finding.Quote(o.Path))
		case o.Op != "remove" && (o.Value == nil || string(o.Value) == "null"):
			return nil, Invalid("value", "%s of %s needs one", o.Op, finding.Quote(o.Path))
		}
	}
	return patch, nil
}

func (o operation) target() (field, key string, isEntry bool) {
	field, key, isEntry = strings.Cut(o.Path[1:], "/")
	return field, strings.NewReplacer("~1", "/", "~0", "~").Replace(key), isEntry
}

// Names reports whether any operation is on a field.
func (p Patch) Names(field string) bool {
	return slices.ContainsFunc(p, func(o operation) bool { return o.Path == "/"+field })
}

// Apply returns a patched copy of a struct that has all the fields which may change, and names those that did.
func Apply[T any](patch Patch, to T) (patched T, changed []string, _ error) {
	fields := fieldsOf(to)
	for _, o := range patch {
		if err := o.apply(fields); err != nil {
			return patched, nil, err
		}
	}
	data, err := json.Marshal(fields)
	if err = cmp.Or(err, Decode(data, &patched)); err != nil {
		return patched, nil, err
	}
	was, is := fieldsOf(to), fieldsOf(patched)
	return patched, slices.DeleteFunc(slices.Sorted(maps.Keys(was)), func(name string) bool { return reflect.DeepEqual(was[name], is[name]) }), nil
}

func (o operation) apply(fields map[string]any) error {
	name, key, isEntry := o.target()
	present, known := fields[name]
	entries, isMap := present.(map[string]any)
	list, isList := present.([]any)
	switch _, hasKey := entries[key]; {
	case !known:
		return Errorf(http.StatusBadRequest, "Cannot change %s; these can be changed: %s", finding.Quote(name), finding.Choices(slices.Sorted(maps.Keys(fields))))
	case isEntry && (!isMap || o.Op == "remove" && !hasKey):
		return Invalid(name, "it has no entry %s", finding.Quote(key))
	case isEntry && o.Op == "remove":
		delete(entries, key)
	case isEntry:
		entries[key] = o.Value
	case o.Op == "remove" && isMap:
		// It stays a map for the next operation.
		clear(entries)
	case o.Op == "remove" && isList:
		fields[name] = []any{}
	case o.Op == "remove":
		fields[name] = nil
	case o.Op == "add" && present != nil && (!isMap && !isList || len(entries)+len(list) > 0):
		return Invalid(name, "it is set already; use replace")
	default:
		value, err := o.value(isMap || isList)
		if fields[name] = value; err != nil {
			return Invalid(name, "%v", err)
		}
	}
	return nil
}

// value reads a Python literal where text stands for a map or a list.
func (o operation) value(isCompound bool) (value any, _ error) {
	decoder := json.NewDecoder(bytes.NewReader(o.Value))
	decoder.UseNumber()
	err := decoder.Decode(&value)
	if text, isText := value.(string); isText && isCompound {
		return ParseLiteral(text)
	}
	return value, err
}
