// Package kubeapi answers as a cluster's API server would, from a store. It
// keeps Kubernetes' wire protocol and its rules for metadata. It has no
// defaulting, validation of specs, admission or controllers.
package kubeapi

import (
	"errors"
	"net"
	"net/http"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/version"
	"k8s.io/apiserver/pkg/endpoints/request"

	"github.com/slipway-k8s/slipway/internal/simulator/store"
)

// Cluster is what the API server knows besides its objects.
type Cluster interface {
	// Version is that of the control plane.
	Version() *version.Version
	// UsesDeprecatedAPI reports whether a client calls an API that the next minor removes.
	UsesDeprecatedAPI() bool
	// Dial connects to a port of a pod.
	Dial(namespace, pod string, port int) (net.Conn, error)
}

// Handler serves a cluster. The TLS server must verify client certificates.
type Handler struct {
	Store   *store.Store
	Cluster Cluster
}

var (
	paths = request.RequestInfoFactory{APIPrefixes: sets.NewString("api", "apis"), GrouplessAPIPrefixes: sets.NewString("api")}

	errNoSuchPath = apierrors.NewGenericServerResponse(http.StatusNotFound, "", schema.GroupResource{}, "", "", 0, false)
)

// call is a request for objects.
type call struct {
	Handler
	*request.RequestInfo
	kind    store.Kind
	writer  http.ResponseWriter
	request *http.Request
}

// ServeHTTP implements http.Handler.
func (h Handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if err := h.serve(w, r); err != nil {
		status := statusOf(err)
		writeJSON(w, int(status.Code), status)
	}
}

func (h Handler) serve(w http.ResponseWriter, r *http.Request) error {
	if err := h.admit(r); err != nil {
		return err
	}
	info, err := paths.NewRequestInfo(r)
	if err != nil {
		return apierrors.NewBadRequest(err.Error())
	}
	if !info.IsResourceRequest {
		return h.describe(w, r)
	}
	for _, kind := range store.Kinds {
		if kind.Resource != info.Resource || kind.Group != info.APIGroup || kind.Version != info.APIVersion {
			continue
		}
		// A namespace's own path gives its name as the namespace too.
		if kind == store.Namespaces {
			info.Namespace = ""
		}
		if kind.Namespaced || info.Namespace == "" {
			return call{Handler: h, RequestInfo: info, kind: kind, writer: w, request: r}.route()
		}
	}
	return errNoSuchPath
}

func (c call) route() error {
	switch {
	case c.kind == store.Pods && c.Subresource == "eviction" && c.Verb == "create":
		return c.evict()
	case c.kind == store.Pods && c.Subresource == "portforward":
		return c.forward()
	case c.Subresource == "status" && hasStatus(c.kind) && c.Verb != "create" && c.Verb != "delete":
	case c.Subresource != "":
		return errNoSuchPath
	}
	switch c.Verb {
	case "get":
		return c.get()
	case "list":
		return c.list()
	case "watch":
		return c.watch()
	case "create":
		return c.create()
	case "update":
		return c.update()
	case "patch":
		return c.patch()
	case "delete":
		return c.delete()
	}
	return apierrors.NewMethodNotSupported(c.kind.GroupResource(), c.Verb)
}

func statusOf(err error) *metav1.Status {
	var known *apierrors.StatusError
	if !errors.As(err, &known) {
		known = apierrors.NewInternalError(err)
	}
	status := known.Status()
	status.TypeMeta = coreType("Status")
	return &status
}

func coreType(kind string) metav1.TypeMeta { return metav1.TypeMeta{APIVersion: "v1", Kind: kind} }
