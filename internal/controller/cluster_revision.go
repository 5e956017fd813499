package controller

import (
	"context"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/review"
	"github.com/slipway-k8s/slipway/internal/spec"
)

// converge follows the spec if it passes every check. If not, the revision
// that runs stays in force.
func (r clusterReconciler) converge(ctx context.Context, s *scope) (err error) {
	if s.revision, err = find[v1.ClusterRevision](ctx, r.client, s.key()); err != nil {
		return err
	}
	if s.revision != nil && !metav1.IsControlledBy(s.revision, s.cluster) {
		s.revision = nil
		s.findings.About(spec.Ref(s.cluster)).Field("metadata.name").Error(
			"the ClusterRevision of an earlier cluster has this name", "wait until that cluster is gone, or choose another name")
		return nil
	}
	accepted, err := r.accept(ctx, s)
	if err != nil {
		return err
	}
	if accepted != nil && accepted.Changed() {
		if err := r.record(ctx, s, accepted.Revision); err != nil {
			return err
		}
	}
	if s.revision == nil {
		return nil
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
	accepted := &result.Clusters[0]
	if accepted.Changed() {
		if err := r.refuseTakenNames(ctx, s, accepted); err != nil || s.findings.Refused() {
			return nil, err
		}
	}
	return accepted, nil
}

// record stores a revision. It comes before any other object, since it is the
// inventory from which they are found again.
func (r clusterReconciler) record(ctx context.Context, s *scope, next *v1.ClusterRevisionSpec) error {
	if err := r.setFinalizer(ctx, s.cluster, controllerutil.AddFinalizer); err != nil {
		return err
	}
	var err error
	revision := s.revision.DeepCopy()
	if revision == nil {
		revision = &v1.ClusterRevision{
			// Its own finalizer keeps a foreground deletion from taking it first.
			ObjectMeta: metav1.ObjectMeta{Namespace: s.cluster.Namespace, Name: s.cluster.Name, Finalizers: []string{finalizer}},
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
