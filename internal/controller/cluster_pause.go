package controller

import (
	"context"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/slipway-k8s/slipway/api/v1"
)

// setPaused pauses Cluster API's and the provider's work on a cluster, or resumes it.
func (r *clusterReconciler) setPaused(ctx context.Context, s *scope, paused bool) error {
	cluster, err := find[clusterv1.Cluster](ctx, r.client, s.key)
	if cluster == nil || cluster.Labels[v1.LabelClusterID] != s.revision.Spec.ID {
		return err
	}
	// A change of the Stack has a pause of its own, which it alone ends.
	ours, held := isPausedByUser(cluster), metav1.HasAnnotation(cluster.ObjectMeta, v1.AnnotationStackChange)
	if paused && ptr.Deref(cluster.Spec.Paused, false) && (ours || !held) || !paused && !ours {
		return nil
	}
	before := cluster.DeepCopy()
	if delete(cluster.Annotations, v1.AnnotationPaused); paused {
		cluster.Spec.Paused = new(true)
		metav1.SetMetaDataAnnotation(&cluster.ObjectMeta, v1.AnnotationPaused, "")
	} else if !held {
		cluster.Spec.Paused = nil
	}
	if err := r.client.Patch(ctx, cluster, client.MergeFrom(before)); client.IgnoreNotFound(err) != nil {
		return fmt.Errorf("pausing or resuming the Cluster: %w", err)
	}
	return nil
}

func isPausedByUser(cluster *clusterv1.Cluster) bool {
	return metav1.HasAnnotation(cluster.ObjectMeta, v1.AnnotationPaused)
}
