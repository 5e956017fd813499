package controller

import (
	"context"
	"maps"

	"github.com/slipway-k8s/slipway/internal/explain"
)

// countFailures keeps the count by which healing stops. Cluster API would
// replace a group's failing machines for ever.
func (r *clusterReconciler) countFailures(ctx context.Context, s *scope) error {
	failures := explain.Failures(s.observed)
	if maps.Equal(failures, s.revision.Spec.Failures) {
		return nil
	}
	next := s.revision.Spec.DeepCopy()
	next.Failures = failures
	return r.record(ctx, s, next)
}
