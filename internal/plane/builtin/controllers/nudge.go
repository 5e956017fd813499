package controllers

import (
	"context"
	"math/rand/v2"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/util/workqueue"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/cluster-api/controllers/clustercache"
	"sigs.k8s.io/cluster-api/util/conditions"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/source"
)

const (
	// nudgeFor ends the hurry for a wait that is not about to be over.
	nudgeFor = 3 * time.Minute
	// maxNudges bounds each round. If all were hurried, a fleet's cost would grow with its square.
	maxNudges = 4
)

// nudging is the ClusterCache as one of Cluster API's controllers sees it. For
// what they do not watch, such as a workload cluster's pods, they look every 15
// or 20 seconds, so a wait is over long before it is said to be. A controller's
// event source from the ClusterCache is the one place to add an earlier look.
type nudging struct {
	clustercache.ClusterCache
	cache client.Reader
	every time.Duration
	// waiting lists the objects to look at again. A settled cluster has none.
	waiting func(context.Context, client.Reader) []client.ObjectKey
}

// GetClusterSource implements clustercache.ClusterCache.
func (n nudging) GetClusterSource(name string, toRequests func(context.Context, client.Object) []ctrl.Request, options ...clustercache.GetClusterSourceOption) source.Source {
	connections := n.ClusterCache.GetClusterSource(name, toRequests, options...)
	return source.Func(func(ctx context.Context, queue workqueue.TypedRateLimitingInterface[ctrl.Request]) error {
		go wait.UntilWithContext(ctx, func(ctx context.Context) {
			for _, key := range some(n.waiting(ctx, n.cache)) {
				queue.Add(ctrl.Request{NamespacedName: key})
			}
		}, n.every)
		return connections.Start(ctx, queue)
	})
}

// some picks by chance, so that waits which are stuck keep no other from its turn.
func some(keys []client.ObjectKey) []client.ObjectKey {
	rand.Shuffle(len(keys), func(i, j int) { keys[i], keys[j] = keys[j], keys[i] })
	return keys[:min(len(keys), maxNudges)]
}

// almostReady lists the control planes that have a new node which is not yet ready.
func almostReady(ctx context.Context, cache client.Reader) (keys []client.ObjectKey) {
	var machines clusterv1.MachineList
	// On an error, here and below, the controller's own timer still applies.
	_ = cache.List(ctx, &machines, client.HasLabels{clusterv1.MachineControlPlaneLabel}, client.UnsafeDisableDeepCopy)
	for i := range machines.Items {
		machine := &machines.Items[i]
		if !machine.Status.NodeRef.IsDefined() || conditions.IsTrue(machine, clusterv1.MachineReadyCondition) {
			continue
		}
		owner, node := metav1.GetControllerOf(machine), conditions.Get(machine, clusterv1.MachineNodeReadyCondition)
		if owner != nil && node != nil && isRecent(node.LastTransitionTime) {
			keys = append(keys, client.ObjectKey{Namespace: machine.Namespace, Name: owner.Name})
		}
	}
	return keys
}

// draining lists the machines that wait for their pods to go.
func draining(ctx context.Context, cache client.Reader) (keys []client.ObjectKey) {
	var machines clusterv1.MachineList
	_ = cache.List(ctx, &machines, client.UnsafeDisableDeepCopy)
	for i := range machines.Items {
		machine := &machines.Items[i]
		if deletion := machine.Status.Deletion; deletion != nil && isRecent(deletion.NodeDrainStartTime) &&
			conditions.GetReason(machine, clusterv1.MachineDeletingCondition) == clusterv1.MachineDeletingDrainingNodeReason {
			keys = append(keys, client.ObjectKeyFromObject(machine))
		}
	}
	return keys
}

// heldBack lists the machine sets that may make no machine until their control plane is stable.
func heldBack(ctx context.Context, cache client.Reader) (keys []client.ObjectKey) {
	var sets clusterv1.MachineSetList
	_ = cache.List(ctx, &sets, client.UnsafeDisableDeepCopy)
	for i := range sets.Items {
		scaling := conditions.Get(&sets.Items[i], clusterv1.MachineSetScalingUpCondition)
		if scaling != nil && scaling.Status == metav1.ConditionTrue && isRecent(scaling.LastTransitionTime) {
			keys = append(keys, client.ObjectKeyFromObject(&sets.Items[i]))
		}
	}
	return keys
}

func isRecent(start metav1.Time) bool { return time.Since(start.Time) < nudgeFor }
