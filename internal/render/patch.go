package render

import (
	"cmp"
	"fmt"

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

// patch applies the patches that are meant for an object of the builder's group.
func (b *builder) patch(kind schema.GroupVersionKind, object []byte) []byte {
	for i, patch := range b.Revision.Cluster.Patches {
		if patch.Kind != kind.Kind || patch.Group != "" && patch.Group != b.group {
			continue
		}
		patched, err := applyPatch(patch, object)
		if err != nil {
			b.err = cmp.Or[error](b.err, &PatchError{Index: i, Patch: patch})
			continue
		}
		object = patched
	}
	return object
}

func applyPatch(patch v1.Patch, object []byte) ([]byte, error) {
	type operation struct {
		Op    string                `json:"op"`
		Path  string                `json:"path"`
		Value *runtime.RawExtension `json:"value,omitempty"`
	}
	decoded, err := jsonpatch.DecodePatch(encode([]operation{{cmp.Or(patch.Op, v1.PatchAdd), patch.Path, patch.Value}}))
	if err != nil {
		return nil, err
	}
	return decoded.ApplyWithOptions(object, &jsonpatch.ApplyOptions{EnsurePathExistsOnAdd: true})
}
