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

// pausedAnnotation marks a pause as Slipway's. One that another tool made, such as clusterctl, is left alone.
const pausedAnnotation = "slipway.dev/paused"

// setPaused pauses Cluster API's and the provider's work on a cluster, or resumes it.
func (r *clusterReconciler) setPaused(ctx context.Context, s *scope, paused bool) error {
	cluster, err := find[clusterv1.Cluster](ctx, r.client, s.key)
	if cluster == nil || cluster.Labels[v1.LabelClusterID] != s.revision.Spec.ID {
		return err
	}
	_, ours := cluster.Annotations[pausedAnnotation]
	if paused && ptr.Deref(cluster.Spec.Paused, false) || !paused && !ours {
		return nil
	}
	before := cluster.DeepCopy()
	delete(cluster.Annotations, pausedAnnotation)
	if cluster.Spec.Paused = nil; paused {
		cluster.Spec.Paused = new(true)
		metav1.SetMetaDataAnnotation(&cluster.ObjectMeta, pausedAnnotation, "")
	}
	if err := r.client.Patch(ctx, cluster, client.MergeFrom(before)); client.IgnoreNotFound(err) != nil {
		return fmt.Errorf("pausing or resuming the Cluster: %w", err)
	}
	return nil
}
