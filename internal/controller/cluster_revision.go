package controller

import (
	"context"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/review"
)

// converge follows the spec if it passes every check. If not, the revision
// that runs stays in force.
func (r clusterReconciler) converge(ctx context.Context, s *scope) (err error) {
	if s.revision, err = find[v1.ClusterRevision](ctx, r.client, s.key); err != nil {
		return err
	}
	if refuseEarlierCluster(&s.findings, s.cluster, s.revision) {
		s.revision = nil
		return nil
	}
	accepted, err := r.accept(ctx, s)
	if err != nil || accepted == nil && s.revision == nil {
		return err
	}
	// Not only at first: "kubectl replace" drops it.
	if err := r.setFinalizer(ctx, s.cluster, controllerutil.AddFinalizer); err != nil {
		return err
	}
	if accepted != nil && accepted.Changed() {
		if err := r.record(ctx, s, accepted.Revision); err != nil {
			return err
		}
	}
	return r.apply(ctx, s)
}

// accept returns what the spec resolves to, or nil if it is refused.
func (r clusterReconciler) accept(ctx context.Context, s *scope) (*review.Cluster, error) {
	// The image is chosen once and for all, so not from a cache that may lack the newest.
	from := r.live
	if s.revision != nil {
		from = r.client
	}
	set := setOf(s.cluster)
	options, err := r.options(ctx, from, set)
	if err != nil {
		return nil, err
	}
	result := check(ctx, set, options)
	if s.findings = result.Findings; s.findings.Refused() {
		return nil, nil //nolint:nilnil // A refusal is in the findings.
	}
	if err := r.refuseTakenNames(ctx, &s.findings, result.Clusters[0]); err != nil || s.findings.Refused() {
		return nil, err
	}
	return &result.Clusters[0], nil
}

// record stores a revision. It comes before any other object, since it is the
// inventory from which they are found again.
func (r clusterReconciler) record(ctx context.Context, s *scope, next *v1.ClusterRevisionSpec) error {
	var err error
	revision := s.revision.DeepCopy()
	if revision == nil {
		revision = &v1.ClusterRevision{
			// Its own finalizer keeps a foreground deletion from taking it first.
			ObjectMeta: metav1.ObjectMeta{Namespace: s.key.Namespace, Name: s.cluster.Name, Finalizers: []string{finalizer}},
			Spec:       *next,
		}
		// Nor may it block that deletion, which waits for the finalizer in turn.
		if err = controllerutil.SetControllerReference(s.cluster, revision, r.client.Scheme(), controllerutil.WithBlockOwnerDeletion(false)); err == nil {
			err = r.client.Create(ctx, revision)
		}
	} else {
		revision.Spec = *next
		err = r.client.Update(ctx, revision)
	}
	if err != nil {
		return fmt.Errorf("recording the revision: %w", err)
	}
	s.revision = revision
	return nil
}

func (r clusterReconciler) setFinalizer(ctx context.Context, object client.Object, change func(client.Object, string) bool) error {
	before := object.DeepCopyObject().(client.Object)
	if !change(object, finalizer) {
		return nil
	}
	return r.client.Patch(ctx, object, client.MergeFromWithOptions(before, client.MergeFromWithOptimisticLock{}))
}
