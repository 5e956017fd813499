package controller

import (
	"cmp"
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
	"github.com/slipway-k8s/slipway/internal/explain"
	"github.com/slipway-k8s/slipway/internal/stack"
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

// resume takes a change through its last two phases: one cluster, and then all.
func (r stackReconciler) resume(ctx context.Context, object *v1.Stack) (explain.Verdict, error) {
	change := object.Status.Change
	watched, err := r.watched(ctx)
	if err != nil {
		return explain.Verdict{}, err
	}
	if len(watched) == 0 || len(stack.Replaced(change.Proven, object.Status.Installed)) == 0 {
		return r.finish(ctx, object)
	}
	if change.Phase == v1.PhaseTrying {
		first := slices.IndexFunc(watched, func(w watchedCluster) bool { return w.key() == change.First })
		if first < 0 {
			// The smallest has the least to lose.
			change.First = slices.MinFunc(watched, func(a, b watchedCluster) int {
				return cmp.Or(len(a.machines)-len(b.machines), cmp.Compare(a.key(), b.key()))
			}).key()
			return enter(change, v1.PhaseTrying), nil
		}
		watched = watched[first : first+1]
	}

	for _, w := range watched {
		if surprise := w.surprise(change.Began); surprise != "" {
			return r.stop(ctx, change, surprise)
		}
	}
	quiet := true
	for _, w := range watched {
		// That the pause was seen makes its end a sign of the new controllers.
		if ptr.Deref(w.Spec.Paused, false) && w.allSay(metav1.ConditionTrue) {
			if err := r.hold(ctx, w.Cluster, heldAtRest, false); err != nil {
				return explain.Verdict{}, err
			}
		}
		quiet = quiet && r.isQuiet(w)
	}
	switch overdue := r.isOverdue(change); {
	case !quiet && !overdue:
		return progress(change), nil
	case change.Phase == v1.PhaseResuming:
		return r.finish(ctx, object)
	case !quiet:
		return r.stop(ctx, change, fmt.Sprintf("the new controllers had not taken up and reached %s after %s", change.First, phaseLimit))
	}
	return enter(change, v1.PhaseResuming), nil
}

// stop pauses all the clusters again, until someone decides.
func (r stackReconciler) stop(ctx context.Context, change *v1.StackChange, problem string) (explain.Verdict, error) {
	var failures []error
	err := r.eachHeld(ctx, func(cluster *clusterv1.Cluster) error {
		failures = append(failures, r.hold(ctx, cluster, cluster.Annotations[heldAnnotation], true))
		return nil
	})
	if err := errors.Join(append(failures, err)...); err != nil {
		return explain.Verdict{}, err
	}
	change.Problem = problem
	enter(change, v1.PhaseStopped)
	return verdictOnStopped(change), nil
}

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

func (r stackReconciler) isQuiet(w watchedCluster) bool {
	wait := quietTime
	if r.simulated {
		wait = simulatedQuietTime
	}
	reached := meta.FindStatusCondition(w.Status.Conditions, clusterv1.ClusterRemoteConnectionProbeCondition)
	if ptr.Deref(w.Spec.Paused, false) || !w.allSay(metav1.ConditionFalse) || reached == nil || reached.Status != metav1.ConditionTrue {
		return false
	}
	return time.Since(r.started) > wait &&
		!slices.ContainsFunc(append(w.pauses, reached), func(c *metav1.Condition) bool { return time.Since(c.LastTransitionTime.Time) < wait })
}

// watched lists the clusters in which any new machine would be the change's doing.
func (r stackReconciler) watched(ctx context.Context) (watched []watchedCluster, _ error) {
	// One that the cache does not yet show as held would go unwatched.
	clusters, err := r.clusters(ctx, r.live)
	if err != nil {
		return nil, err
	}
	for i := range clusters {
		cluster := &clusters[i]
		if cluster.Annotations[heldAnnotation] != heldAtRest || isPausedByUser(cluster) || !cluster.DeletionTimestamp.IsZero() {
			continue
		}
		w, err := r.partsOf(ctx, cluster)
		if err != nil {
			return nil, err
		}
		watched = append(watched, w)
	}
	return watched, nil
}

func (r stackReconciler) partsOf(ctx context.Context, cluster *clusterv1.Cluster) (watchedCluster, error) {
	var (
		sets         clusterv1.MachineSetList
		deployments  clusterv1.MachineDeploymentList
		controlPlane controlplanev1.KubeadmControlPlane
	)
	own := []client.ListOption{client.InNamespace(cluster.Namespace), client.MatchingLabels{clusterv1.ClusterNameLabel: cluster.Name}}
	machines, err := r.machines(ctx, r.client, client.ObjectKeyFromObject(cluster))
	err = errors.Join(err, r.client.List(ctx, &sets, own...), r.client.List(ctx, &deployments, own...),
		r.client.Get(ctx, client.ObjectKey{Namespace: cluster.Namespace, Name: cluster.Spec.ControlPlaneRef.Name}, &controlPlane))

	w := watchedCluster{Cluster: cluster, machines: machines, sets: sets.Items}
	conditions := [][]metav1.Condition{cluster.Status.Conditions, controlPlane.Status.Conditions}
	for _, deployment := range deployments.Items {
		conditions = append(conditions, deployment.Status.Conditions)
	}
	for _, list := range conditions {
		w.pauses = append(w.pauses, meta.FindStatusCondition(list, clusterv1.PausedCondition))
	}
	return w, err
}
