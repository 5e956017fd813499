package kubeapi

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/slipway-k8s/slipway/internal/simulator/store"
)

// maxBody is the real API server's limit.
const maxBody = 3 << 20

func (c call) body() ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(c.request.Body, maxBody+1))
	if len(data) > maxBody {
		return nil, apierrors.NewRequestEntityTooLargeError(fmt.Sprintf("limit is %d", maxBody))
	}
	return data, err
}

func (c call) decodeBody(into runtime.Object) error {
	data, err := c.body()
	if err != nil {
		return err
	}
	return decode(data, into)
}

// decode reads JSON, YAML or protobuf.
func decode(data []byte, into runtime.Object) error {
	decoded, kind, err := scheme.Codecs.UniversalDeserializer().Decode(data, nil, into)
	if err != nil {
		return apierrors.NewBadRequest(err.Error())
	}
	if decoded != into {
		return apierrors.NewBadRequest(fmt.Sprintf("a %s cannot be sent to this path", kind.Kind))
	}
	return nil
}

// writeJSON answers in JSON, which clients that prefer protobuf accept too.
func writeJSON(w http.ResponseWriter, code int, value any) {
	w.Header().Set("Content-Type", runtime.ContentTypeJSON)
	w.WriteHeader(code)
	_ = json.NewEncoder(w).Encode(value)
}

// accepts reports whether the client asked to see objects as another kind.
func (c call) accepts(kind string) bool {
	return strings.Contains(c.request.Header.Get("Accept"), "as="+kind)
}

func metaType(kind string) metav1.TypeMeta {
	return metav1.TypeMeta{APIVersion: metav1.SchemeGroupVersion.String(), Kind: kind}
}

// present gives an object the shape that the client asked for.
func (c call) present(object store.Object) runtime.Object {
	switch {
	case c.accepts("Table"):
		return c.table([]store.Object{object}, object.GetResourceVersion())
	case c.accepts("PartialObjectMetadata"):
		return metadataOf(object)
	}
	return object
}

func (c call) presentList(objects []store.Object, revision uint64) any {
	list := struct {
		metav1.TypeMeta `json:",inline"`
		Metadata        metav1.ListMeta  `json:"metadata"`
		Items           []runtime.Object `json:"items"`
	}{Metadata: metav1.ListMeta{ResourceVersion: strconv.FormatUint(revision, 10)}, Items: make([]runtime.Object, len(objects))}
	switch {
	case c.accepts("Table"):
		return c.table(objects, list.Metadata.ResourceVersion)
	case c.accepts("PartialObjectMetadata"):
		list.TypeMeta = metaType("PartialObjectMetadataList")
	default:
		list.SetGroupVersionKind(c.kind.GroupVersion().WithKind(c.kind.Kind + "List"))
	}
	for i, object := range objects {
		list.Items[i] = c.present(object)
	}
	return list
}

func metadataOf(object store.Object) *metav1.PartialObjectMetadata {
	partial := meta.AsPartialObjectMetadata(object)
	partial.TypeMeta = metaType("PartialObjectMetadata")
	return partial
}
