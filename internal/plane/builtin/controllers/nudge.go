package controllers

import (
	"context"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/util/workqueue"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/cluster-api/controllers/clustercache"
	"sigs.k8s.io/cluster-api/util"
	"sigs.k8s.io/cluster-api/util/conditions"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/source"
)

// nudgeFor ends the hurry for a wait that is not about to be over.
const nudgeFor = 3 * time.Minute

// nudging is the ClusterCache as one of Cluster API's controllers sees it. They
// do not watch a workload cluster's pods, and look at them every 20 seconds, so
// a wait is over long before it is said to be. A controller's event source from
// the ClusterCache is the one place to add an earlier look.
type nudging struct {
	clustercache.ClusterCache
	machines client.Reader
	every    time.Duration
	// awaited names the object to look at again for a machine's sake, if any.
	awaited func(*clusterv1.Machine) string
}

// GetClusterSource implements clustercache.ClusterCache.
func (n nudging) GetClusterSource(name string, toRequests func(context.Context, client.Object) []ctrl.Request, options ...clustercache.GetClusterSourceOption) source.Source {
	connections := n.ClusterCache.GetClusterSource(name, toRequests, options...)
	return source.Func(func(ctx context.Context, queue workqueue.TypedRateLimitingInterface[ctrl.Request]) error {
		go wait.UntilWithContext(ctx, func(ctx context.Context) {
			var machines clusterv1.MachineList
			// On an error, the controller's own timer still applies.
			_ = n.machines.List(ctx, &machines, client.UnsafeDisableDeepCopy)
			for i := range machines.Items {
				if name := n.awaited(&machines.Items[i]); name != "" {
					queue.Add(ctrl.Request{NamespacedName: client.ObjectKey{Namespace: machines.Items[i].Namespace, Name: name}})
				}
			}
		}, n.every)
		return connections.Start(ctx, queue)
	})
}

// awaitedControlPlane names the control plane of a new node that is not yet ready.
func awaitedControlPlane(machine *clusterv1.Machine) string {
	if !util.IsControlPlaneMachine(machine) || !machine.Status.NodeRef.IsDefined() || conditions.IsTrue(machine, clusterv1.MachineReadyCondition) {
		return ""
	}
	owner, node := metav1.GetControllerOf(machine), conditions.Get(machine, clusterv1.MachineNodeReadyCondition)
	if owner == nil || node == nil || time.Since(node.LastTransitionTime.Time) >= nudgeFor {
		return ""
	}
	return owner.Name
}

// awaitedDrain names a machine whose drain began lately.
func awaitedDrain(machine *clusterv1.Machine) string {
	deletion := machine.Status.Deletion
	if deletion == nil || time.Since(deletion.NodeDrainStartTime.Time) >= nudgeFor ||
		conditions.GetReason(machine, clusterv1.MachineDeletingCondition) != clusterv1.MachineDeletingDrainingNodeReason {
		return ""
	}
	return machine.Name
}
