package kubeapi

import (
	"encoding/json"
	"mime"
	"net/http"

	jsonpatch "github.com/evanphx/json-patch/v5"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/strategicpatch"

	"github.com/slipway-k8s/slipway/internal/simulator/store"
)

var errPatchType = &apierrors.StatusError{ErrStatus: metav1.Status{
	Status: metav1.StatusFailure, Code: http.StatusUnsupportedMediaType, Reason: metav1.StatusReasonUnsupportedMediaType,
	Message: "a simulated cluster has no server-side apply; send a JSON, merge or strategic merge patch",
}}

func (c call) patch() error {
	patch, err := c.body()
	if err != nil {
		return err
	}
	apply := c.patcher()
	if apply == nil {
		return errPatchType
	}
	return c.replace(func(old store.Object) (store.Object, error) {
		document, err := json.Marshal(old)
		if err != nil {
			return nil, err
		}
		if document, err = apply(document, patch); err != nil {
			return nil, apierrors.NewBadRequest(err.Error())
		}
		object := c.kind.New()
		return object, decode(document, object)
	})
}

func (c call) patcher() func(document, patch []byte) ([]byte, error) {
	mediaType, _, _ := mime.ParseMediaType(c.request.Header.Get("Content-Type"))
	switch types.PatchType(mediaType) {
	case types.JSONPatchType:
		return applyOperations
	case types.MergePatchType:
		return jsonpatch.MergePatch
	case types.StrategicMergePatchType:
		return func(document, patch []byte) ([]byte, error) {
			return strategicpatch.StrategicMergePatch(document, patch, c.kind.New())
		}
	}
	return nil
}

func applyOperations(document, patch []byte) ([]byte, error) {
	operations, err := jsonpatch.DecodePatch(patch)
	if err != nil {
		return nil, err
	}
	options := jsonpatch.NewApplyOptions()
	options.AccumulatedCopySizeLimit = maxBody
	return operations.ApplyWithOptions(document, options)
}
