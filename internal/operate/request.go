package operate

import (
	"encoding/json"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/spec"
)

// PendingRequest returns the request that the manager has yet to take up, or the zero value.
func PendingRequest(cluster *v1.ManagedCluster) v1.Request {
	if request := spec.ReadRequest(new(finding.List).About(v1.ObjectRef{}), cluster); request.Serial > cluster.Status.Request {
		return request
	}
	return v1.Request{}
}

// Request asks something of a cluster, in place of any request that is still held.
func Request(cluster *v1.ManagedCluster, next v1.Request) error {
	next.Serial = max(PendingRequest(cluster).Serial, cluster.Status.Request) + 1
	text, err := json.Marshal(next)
	if err != nil {
		return fmt.Errorf("writing the request: %w", err)
	}
	metav1.SetMetaDataAnnotation(&cluster.ObjectMeta, v1.AnnotationRequest, string(text))
	return nil
}
