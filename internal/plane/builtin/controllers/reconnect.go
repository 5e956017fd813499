package controllers

import (
	"context"
	"slices"
	"time"

	"k8s.io/client-go/util/workqueue"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/cluster-api/controllers/clustercache"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/priorityqueue"
)

const (
	// reconnectShare makes the pause between tries a twentieth of the time that they have failed for.
	reconnectShare = 20
	maxReconnect   = 10 * time.Second
)

// reconnecting is the ClusterCache's queue. The ClusterCache has one pause for all clusters, and a pause
// that is short enough for a new one lets a hundred that do not answer keep a processor busy.
type reconnecting struct {
	priorityqueue.PriorityQueue[ctrl.Request]
	// pause is the ClusterCache's own. Any longer wait is for a health probe.
	pause       time.Duration
	silentSince func(client.ObjectKey) time.Time
}

func (r *reconnecting) newQueue(name string, limiter workqueue.TypedRateLimiter[ctrl.Request]) workqueue.TypedRateLimitingInterface[ctrl.Request] {
	r.PriorityQueue = priorityqueue.New(name, func(o *priorityqueue.Opts[ctrl.Request]) { o.RateLimiter = limiter })
	return r
}

// AddWithOpts is how a controller asks to look again.
func (r *reconnecting) AddWithOpts(options priorityqueue.AddOpts, requests ...ctrl.Request) {
	for _, request := range requests {
		own := options
		if own.After > 0 && own.After <= r.pause {
			own.After = max(own.After, min(time.Since(r.silentSince(request.NamespacedName))/reconnectShare, maxReconnect))
		}
		r.PriorityQueue.AddWithOpts(own, request)
	}
}

// silentSince counts from a cluster's last answer, its creation or this process's start, whichever is latest.
func silentSince(ctx context.Context, cache client.Reader, workloads clustercache.ClusterCache) func(client.ObjectKey) time.Time {
	started := time.Now()
	return func(key client.ObjectKey) time.Time {
		var cluster clusterv1.Cluster
		// One that is gone is not tried again.
		_ = cache.Get(ctx, key, &cluster, client.UnsafeDisableDeepCopy)
		return slices.MaxFunc([]time.Time{started, cluster.CreationTimestamp.Time, workloads.GetHealthCheckingState(ctx, key).LastProbeSuccessTime}, time.Time.Compare)
	}
}
