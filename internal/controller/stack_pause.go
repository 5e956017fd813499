package controller

import (
	"context"
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/utils/ptr"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/explain"
	"github.com/slipway-k8s/slipway/internal/stack"
)

// The values of v1.AnnotationStackChange. Only in a cluster that was at rest is a new machine a surprise.
const (
	heldAtRest = "at-rest"
	heldBusy   = "busy"
)

// pause pauses the clusters that a change bears on.
func (r stackReconciler) pause(ctx context.Context, m move) error {
	replaced := stack.Replaced(m.from, m.to)
	if len(replaced) == 0 {
		return nil
	}
	clusters, err := r.clusters(ctx, r.live)
	if err != nil {
		return err
	}
	kinds := r.infrastructureKinds(replaced)
	for i := range clusters {
		cluster := &clusters[i]
		state := cluster.Annotations[v1.AnnotationStackChange]
		isForeignPause := state == "" && ptr.Deref(cluster.Spec.Paused, false) && !isPausedByUser(cluster)
		if isForeignPause || kinds != nil && !slices.Contains(kinds, cluster.Spec.InfrastructureRef.Kind) {
			continue
		}
		if state == "" {
			if state, err = r.stateOf(ctx, cluster); err != nil {
				return err
			}
		}
		if err := r.hold(ctx, cluster, state, true); err != nil {
			return err
		}
	}
	return nil
}

// infrastructureKinds lists the kinds of some components, or returns nil if they may bear on any cluster.
func (r stackReconciler) infrastructureKinds(components []v1.Installed) (kinds []string) {
	for _, c := range components {
		release, _ := r.load(c)
		if release == nil || !stack.IsInfrastructure(c.Name) {
			return nil
		}
		for _, crd := range release.CRDs() {
			kind, _, _ := unstructured.NestedString(crd.Object, "spec", "names", "kind")
			kinds = append(kinds, kind)
		}
	}
	return kinds
}

// stateOf goes by the machines. An edit that is refused or waits for approval leaves a cluster at rest.
func (b base) stateOf(ctx context.Context, cluster *clusterv1.Cluster) (string, error) {
	key := client.ObjectKeyFromObject(cluster)
	revision, err := find[v1.ClusterRevision](ctx, b.live, key)
	if revision == nil || revision.Spec.Rollout != nil {
		return heldBusy, err
	}
	controlPlane, err := b.controlPlane(ctx, key, &revision.Spec)
	if err != nil {
		return heldBusy, err
	}
	machines, err := b.machines(ctx, b.client, key)
	verdict := explain.Cluster(explain.Observed{
		Name: key.Name, Cluster: cluster, ControlPlane: controlPlane, Revision: &revision.Spec, Machines: explain.Machines(machines, b.providers.IsDeadEnd), DeadEnd: b.providers.IsDeadEnd, Now: time.Now(),
	})
	if verdict.State == explain.Settled {
		return heldAtRest, err
	}
	return heldBusy, err
}

// hold sets a Cluster's part in the change, or with no state ends it. A user's own pause stays.
func (r stackReconciler) hold(ctx context.Context, cluster *clusterv1.Cluster, state string, paused bool) error {
	before := cluster.DeepCopy()
	if delete(cluster.Annotations, v1.AnnotationStackChange); state != "" {
		metav1.SetMetaDataAnnotation(&cluster.ObjectMeta, v1.AnnotationStackChange, state)
	}
	patch := client.MergeFrom(before)
	if paused {
		cluster.Spec.Paused = new(true)
	} else if !isPausedByUser(cluster) {
		cluster.Spec.Paused, patch = nil, client.MergeFromWithOptions(before, client.MergeFromWithOptimisticLock{})
	}
	if equality.Semantic.DeepEqual(before, cluster) {
		return nil
	}
	if err := r.client.Patch(ctx, cluster, patch); client.IgnoreNotFound(err) != nil {
		return fmt.Errorf("pausing or resuming %s: %w", client.ObjectKeyFromObject(cluster), err)
	}
	return nil
}

func (base) clusters(ctx context.Context, from client.Reader) ([]clusterv1.Cluster, error) {
	var clusters clusterv1.ClusterList
	if err := from.List(ctx, &clusters); err != nil {
		return nil, fmt.Errorf("listing Clusters: %w", err)
	}
	return clusters.Items, nil
}

// eachHeld visits the Clusters that take part in the change.
func (r stackReconciler) eachHeld(ctx context.Context, visit func(*clusterv1.Cluster) error) error {
	clusters, err := r.clusters(ctx, r.live)
	for i := 0; i < len(clusters) && err == nil; i++ {
		if metav1.HasAnnotation(clusters[i].ObjectMeta, v1.AnnotationStackChange) {
			err = visit(&clusters[i])
		}
	}
	return err
}

// finish lets every cluster go, and ends the change.
func (r stackReconciler) finish(ctx context.Context, object *v1.Stack) (explain.Verdict, error) {
	if err := r.eachHeld(ctx, func(cluster *clusterv1.Cluster) error { return r.hold(ctx, cluster, "", false) }); err != nil {
		return explain.Verdict{}, err
	}
	verdict := progress(object.Status.Change)
	object.Status.Change = nil
	return verdict, nil
}

// awaitedStack returns a verdict for a cluster that has to wait for a change of the Stack, and nil for any other.
func (b base) awaitedStack(ctx context.Context, key client.ObjectKey) (*explain.Verdict, error) {
	object, err := find[v1.Stack](ctx, b.client, client.ObjectKey{Name: v1.StackName})
	if object == nil || object.Status.Change == nil {
		return nil, err
	}
	cluster, err := find[clusterv1.Cluster](ctx, b.client, key)
	switch {
	case err != nil, cluster != nil && !metav1.HasAnnotation(cluster.ObjectMeta, v1.AnnotationStackChange):
		return nil, err
	case object.Status.Change.Phase == v1.PhaseStopped:
		return &explain.Verdict{
			State: explain.Stalled, Reason: v1.ReasonChangeStopped, Message: "an upgrade of Cluster API or a provider has stopped, and no machine is changed or healed",
			Cure: "an administrator sees why with: slipway get stack",
		}, nil
	}
	return &explain.Verdict{Reason: v1.ReasonStackChanging, Message: "waiting while Cluster API or a provider is changed"}, nil
}
