package render

import (
	"cmp"
	"fmt"
	"sort"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	v1 "github.com/slipway-k8s/slipway/api/v1"
)

// PatchError is a patch whose path the object does not have.
type PatchError struct {
	// Index is the patch's place in spec.patches.
	Index int
	Patch v1.Patch
}

func (e *PatchError) Error() string {
	return fmt.Sprintf("the rendered %s has nothing at %s to %s", e.Patch.Kind, e.Patch.Path, cmp.Or(e.Patch.Op, "add to"))
}

type operation struct {
	Op    string                `json:"op"`
	Path  string                `json:"path"`
	Value *runtime.RawExtension `json:"value,omitempty"`
}

// patch applies the patches that are meant for an object of the builder's group.
func (b *builder) patch(kind schema.GroupVersionKind, object []byte) []byte {
	var operations []operation
	var places []int
	for i, patch := range b.Revision.Cluster.Patches {
		if patch.Kind == kind.Kind && (patch.Group == "" || patch.Group == b.group) {
			operations, places = append(operations, operation{cmp.Or(patch.Op, v1.PatchAdd), patch.Path, patch.Value}), append(places, i)
		}
	}
	if operations == nil {
		return object
	}
	patched, err := apply(operations, object)
	if err == nil {
		return patched
	}
	if b.err == nil {
		// The library does not say which operation failed.
		i := places[sort.Search(len(places)-1, func(n int) bool {
			_, err := apply(operations[:n+1], object)
			return err != nil
		})]
		b.err = &PatchError{Index: i, Patch: b.Revision.Cluster.Patches[i]}
	}
	return object
}

func apply(operations []operation, object []byte) ([]byte, error) {
	decoded, err := jsonpatch.DecodePatch(encode(operations))
	if err != nil {
		return nil, err
	}
	return decoded.ApplyWithOptions(object, &jsonpatch.ApplyOptions{EnsurePathExistsOnAdd: true})
}
