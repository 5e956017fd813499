package spec

import (
	"encoding/json"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
)

// ReadRequest returns the request in a cluster's annotations, or the zero value.
func ReadRequest(r finding.Report, cluster metav1.Object) (request v1.Request) {
	text, ok := cluster.GetAnnotations()[v1.AnnotationRequest]
	if !ok {
		return request
	}
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&request); err != nil || request.Serial < 1 {
		r.Field("metadata.annotations").Field(v1.AnnotationRequest).Error("this is not a request that Slipway can read",
			`remove it, and use "slipway replace" or "slipway upgrade --refresh"`)
		return v1.Request{}
	}
	return request
}

// RemoveFirst lists the machines that a cluster's owner would rather lose than others.
func RemoveFirst(cluster metav1.Object) []string {
	return strings.FieldsFunc(cluster.GetAnnotations()[v1.AnnotationRemoveFirst], func(r rune) bool { return r == ',' || r == ' ' })
}
