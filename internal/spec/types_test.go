package spec

import (
	"encoding"
	"encoding/json"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/slipway-k8s/slipway/internal/finding"
)

// A new field of another type would make the decoder panic, or misread it, only
// once a user wrote that field.
func TestDecoderHandlesEveryFieldType(t *testing.T) {
	for _, kind := range kinds {
		leaves := requireHandled(t, reflect.TypeOf(New(kind)), "")
		require.Contains(t, leaves, "metadata.name")
		require.Greater(t, len(leaves), 8)
	}
}

func requireHandled(t *testing.T, typ reflect.Type, path string) (leaves []string) {
	t.Helper()
	if slices.Contains(serverFields, path) {
		return nil
	}
	if typ == freeFormType {
		return []string{path}
	}
	for _, own := range []reflect.Type{reflect.TypeFor[json.Unmarshaler](), reflect.TypeFor[encoding.TextUnmarshaler]()} {
		require.False(t, reflect.PointerTo(typ).Implements(own), "%s: the decoder would pass over %s's own decoding", path, typ)
	}
	switch typ.Kind() {
	case reflect.String, reflect.Bool, reflect.Int32, reflect.Int64:
		return []string{path}
	case reflect.Pointer, reflect.Slice:
		return requireHandled(t, typ.Elem(), path)
	case reflect.Map:
		require.Equal(t, reflect.TypeFor[string](), typ.Key(), path)
		return requireHandled(t, typ.Elem(), path)
	case reflect.Struct:
		for field := range typ.Fields() {
			key, _, _ := strings.Cut(field.Tag.Get("json"), ",")
			require.True(t, field.IsExported() && key != "-", "%s: %s is not part of the document", path, field.Name)
			if key == "" {
				require.True(t, field.Anonymous && field.Type.Kind() == reflect.Struct, "%s: %s has no JSON key", path, field.Name)
				leaves = append(leaves, requireHandled(t, field.Type, path)...)
			} else {
				leaves = append(leaves, requireHandled(t, field.Type, finding.Join(path, key))...)
			}
		}
	default:
		require.Failf(t, "unhandled type", "%s is a %s; teach the decoder to read it", path, typ)
	}
	return leaves
}
