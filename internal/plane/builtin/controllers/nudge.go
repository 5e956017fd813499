package controllers

import (
	"context"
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
	nudgeEvery = time.Second
	// nudgeFor ends the hurry for a machine that is not about to be ready.
	nudgeFor = 3 * time.Minute
)

// nudging is the ClusterCache as the control-plane controller sees it. That
// controller does not watch the static pods, and looks at them every 20
// seconds, so a new machine is ready long before it is said to be. Its event
// source from the ClusterCache is the one place to add an earlier look.
type nudging struct {
	clustercache.ClusterCache
	machines client.Reader
}

// GetClusterSource implements clustercache.ClusterCache.
func (n nudging) GetClusterSource(name string, toRequests func(context.Context, client.Object) []ctrl.Request, options ...clustercache.GetClusterSourceOption) source.Source {
	connections := n.ClusterCache.GetClusterSource(name, toRequests, options...)
	return source.Func(func(ctx context.Context, queue workqueue.TypedRateLimitingInterface[ctrl.Request]) error {
		go wait.UntilWithContext(ctx, func(ctx context.Context) {
			for _, request := range n.almostReady(ctx) {
				queue.Add(request)
			}
		}, nudgeEvery)
		return connections.Start(ctx, queue)
	})
}

// almostReady lists the control planes that have a new node which is not yet ready.
func (n nudging) almostReady(ctx context.Context) []ctrl.Request {
	var machines clusterv1.MachineList
	// On an error, the controller's own timer still applies.
	_ = n.machines.List(ctx, &machines, client.HasLabels{clusterv1.MachineControlPlaneLabel}, client.UnsafeDisableDeepCopy)

	var requests []ctrl.Request
	for i := range machines.Items {
		machine := &machines.Items[i]
		owner, node := metav1.GetControllerOf(machine), conditions.Get(machine, clusterv1.MachineNodeReadyCondition)
		if owner != nil && node != nil && machine.Status.NodeRef.IsDefined() && time.Since(node.LastTransitionTime.Time) < nudgeFor &&
			!conditions.IsTrue(machine, clusterv1.MachineReadyCondition) {
			requests = append(requests, ctrl.Request{NamespacedName: client.ObjectKey{Namespace: machine.Namespace, Name: owner.Name}})
		}
	}
	return requests
}
