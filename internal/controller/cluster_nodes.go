package controller

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"sigs.k8s.io/cluster-api/controllers/clustercache"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/predicate"

	"github.com/slipway-k8s/slipway/internal/explain"
	"github.com/slipway-k8s/slipway/internal/render"
	"github.com/slipway-k8s/slipway/internal/spec"
	"github.com/slipway-k8s/slipway/internal/workload"
)

// workloadTimeout keeps a cluster that stops answering from holding a worker.
const workloadTimeout = 10 * time.Second

var marksChanged = predicate.Funcs{UpdateFunc: func(e event.UpdateEvent) bool {
	before, after := e.ObjectOld.(*corev1.Node), e.ObjectNew.(*corev1.Node)
	return !maps.Equal(before.Labels, after.Labels) || !equality.Semantic.DeepEqual(before.Spec.Taints, after.Spec.Taints)
}}

// markNodes keeps each group's labels and taints on its nodes. A kubelet may
// give itself only some labels, and Cluster API passes on only a few.
func (r *clusterReconciler) markNodes(ctx context.Context, s *scope) error {
	ctx, cancel := context.WithTimeout(ctx, workloadTimeout)
	defer cancel()
	cluster, err := r.workloads.GetClient(ctx, s.key)
	if err == nil {
		err = r.watchNodes(ctx, s.key)
	}
	if errors.Is(err, clustercache.ErrClusterNotConnected) {
		return nil
	} else if err != nil {
		return fmt.Errorf("watching nodes: %w", err)
	}

	groups := spec.Counts(&s.revision.Spec)
	for _, machine := range s.observed.Machines {
		// A group that is left out keeps its taints to the end.
		if _, stays := groups[machine.Group]; !stays || machine.Phase == explain.Deleting {
			continue
		}
		// By name, so that a node has its taints before Cluster API opens it to pods.
		node, err := find[corev1.Node](ctx, cluster, client.ObjectKey{Name: machine.Name})
		if node != nil {
			labels, taints := render.Node(&s.revision.Spec, machine.Group, machine.Zone)
			err = workload.MarkNode(ctx, cluster, node, labels, taints)
		}
		if err != nil {
			return fmt.Errorf("labelling node %s: %w", machine.Name, err)
		}
	}
	s.nodesMarked = true
	return nil
}

// watchNodes does nothing if the watch exists.
func (r *clusterReconciler) watchNodes(ctx context.Context, cluster client.ObjectKey) error {
	return r.workloads.Watch(ctx, cluster, clustercache.NewWatcher(clustercache.WatcherOptions{
		Name: "slipway-nodes", Watcher: r.controller, Kind: &corev1.Node{}, Predicates: []predicate.Predicate{marksChanged},
		EventHandler: handler.EnqueueRequestsFromMapFunc(func(context.Context, client.Object) []ctrl.Request {
			return []ctrl.Request{{NamespacedName: cluster}}
		}),
	}))
}
