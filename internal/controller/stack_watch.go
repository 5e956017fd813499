package controller

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	controlplanev1 "sigs.k8s.io/cluster-api/api/controlplane/kubeadm/v1beta2"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/render"
)

// No condition says that a controller has decided to replace nothing, so a
// cluster is watched for a while after its controllers have taken it up.
const (
	quietTime          = 30 * time.Second
	simulatedQuietTime = 4 * time.Second
)

// watchedCluster is a Cluster that was at rest, with its parts.
type watchedCluster struct {
	*clusterv1.Cluster
	machines []clusterv1.Machine
	sets     []clusterv1.MachineSet
	// pauses holds the Paused conditions of it, its control plane and its groups.
	pauses []*metav1.Condition
}

func (w watchedCluster) key() string { return client.ObjectKeyFromObject(w).String() }

// surprise names the first sign of a rollout that began after a time.
func (w watchedCluster) surprise(since metav1.Time) string {
	for _, machine := range w.machines {
		if !machine.CreationTimestamp.Before(&since) {
			return fmt.Sprintf("machine %s appeared in %s, and nobody asked for it", machine.Name, w.key())
		} else if deleted := machine.DeletionTimestamp; deleted != nil && !deleted.Before(&since) {
			return fmt.Sprintf("machine %s of %s is being deleted, and nobody asked for that", machine.Name, w.key())
		}
	}
	for _, set := range w.sets {
		if !set.CreationTimestamp.Before(&since) {
			return fmt.Sprintf("MachineSet %s appeared in %s, and would replace machines", set.Name, w.key())
		}
	}
	return ""
}

func (w watchedCluster) allSay(status metav1.ConditionStatus) bool {
	return !slices.ContainsFunc(w.pauses, func(c *metav1.Condition) bool { return c == nil || c.Status != status })
}

func (r stackReconciler) quietTime() time.Duration {
	if r.simulated {
		return simulatedQuietTime
	}
	return quietTime
}

func (r stackReconciler) isQuiet(w watchedCluster) bool {
	wait := r.quietTime()
	reached := meta.FindStatusCondition(w.Status.Conditions, clusterv1.ClusterRemoteConnectionProbeCondition)
	if ptr.Deref(w.Spec.Paused, false) || !w.allSay(metav1.ConditionFalse) || reached == nil || reached.Status != metav1.ConditionTrue {
		return false
	}
	return time.Since(r.started) > wait &&
		!slices.ContainsFunc(append(w.pauses, reached), func(c *metav1.Condition) bool { return time.Since(c.LastTransitionTime.Time) < wait })
}

// watched counts the clusters that the change holds, and lists those in which any new machine would be its doing.
func (r stackReconciler) watched(ctx context.Context) (held int, watched []watchedCluster, _ error) {
	// One that the cache does not yet show as held would go unwatched.
	clusters, err := r.clusters(ctx, r.live)
	if err != nil {
		return 0, nil, err
	}
	for i := range clusters {
		cluster := &clusters[i]
		if metav1.HasAnnotation(cluster.ObjectMeta, v1.AnnotationStackChange) {
			held++
		}
		if cluster.Annotations[v1.AnnotationStackChange] != heldAtRest || isPausedByUser(cluster) || !cluster.DeletionTimestamp.IsZero() {
			continue
		}
		w, err := r.partsOf(ctx, cluster)
		if err != nil {
			return 0, nil, err
		}
		watched = append(watched, w)
	}
	return held, watched, nil
}

func (r stackReconciler) partsOf(ctx context.Context, cluster *clusterv1.Cluster) (watchedCluster, error) {
	var (
		sets         clusterv1.MachineSetList
		deployments  clusterv1.MachineDeploymentList
		controlPlane controlplanev1.KubeadmControlPlane
	)
	own := []client.ListOption{client.InNamespace(cluster.Namespace), client.MatchingLabels{clusterv1.ClusterNameLabel: cluster.Name}}
	machines, err := r.machines(ctx, r.client, client.ObjectKeyFromObject(cluster))
	err = errors.Join(err, r.client.List(ctx, &sets, own...), r.client.List(ctx, &deployments, own...))

	w := watchedCluster{Cluster: cluster, machines: machines, sets: sets.Items}
	conditions := [][]metav1.Condition{cluster.Status.Conditions}
	// Talos's never says that it is paused, and Kamaji's never that it is not.
	if ref := cluster.Spec.ControlPlaneRef; ref.Kind == render.ControlPlaneKind.Kind {
		err = errors.Join(err, r.client.Get(ctx, client.ObjectKey{Namespace: cluster.Namespace, Name: ref.Name}, &controlPlane))
		conditions = append(conditions, controlPlane.Status.Conditions)
	}
	for _, deployment := range deployments.Items {
		conditions = append(conditions, deployment.Status.Conditions)
	}
	for _, list := range conditions {
		w.pauses = append(w.pauses, meta.FindStatusCondition(list, clusterv1.PausedCondition))
	}
	return w, err
}
