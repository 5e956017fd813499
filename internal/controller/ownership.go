package controller

import (
	"context"
	"errors"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/review"
	"github.com/slipway-k8s/slipway/internal/spec"
)

// takenError is a rendered name that someone else's object has.
type takenError struct{ kind, name string }

func (e takenError) Error() string {
	return fmt.Sprintf("%s %s exists and does not belong to this cluster", e.kind, e.name)
}

// own returns the live twin of a rendered object, or nil if there is none.
func (b base) own(ctx context.Context, rendered *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	live := &unstructured.Unstructured{}
	live.SetGroupVersionKind(rendered.GroupVersionKind())
	switch err := b.client.Get(ctx, client.ObjectKeyFromObject(rendered), live); {
	case apierrors.IsNotFound(err):
		return nil, nil //nolint:nilnil // Absence is an answer.
	case err != nil:
		return nil, fmt.Errorf("reading %s %s: %w", rendered.GetKind(), rendered.GetName(), err)
	case live.GetLabels()[v1.LabelClusterID] != rendered.GetLabels()[v1.LabelClusterID]:
		return nil, takenError{rendered.GetKind(), rendered.GetName()}
	}
	return live, nil
}

// refuseTakenNames finds a clash before the first object is written.
func (b base) refuseTakenNames(ctx context.Context, findings *finding.List, cluster review.Cluster) error {
	objects, err := cluster.Renderer().All()
	if err != nil {
		return err
	}
	for _, object := range objects {
		_, err := b.own(ctx, object)
		if taken, ok := errors.AsType[takenError](err); ok {
			findings.About(spec.Ref(cluster.Object)).Field("metadata.name").Error(taken.Error(), "delete it, or choose another name")
		} else if err != nil {
			return err
		}
	}
	return nil
}

// refuseEarlierCluster reports whether the revision of the cluster's name, if
// there is one, is that of another cluster.
func refuseEarlierCluster(findings *finding.List, cluster *v1.ManagedCluster, revision *v1.ClusterRevision) bool {
	earlier := revision != nil && !metav1.IsControlledBy(revision, cluster)
	if earlier {
		refuseAsDeleting(findings, cluster)
	}
	return earlier
}

func refuseAsDeleting(findings *finding.List, cluster *v1.ManagedCluster) {
	findings.About(spec.Ref(cluster)).Field("metadata.name").Error("a cluster of this name is still being deleted", "wait until it is gone, or choose another name")
}
