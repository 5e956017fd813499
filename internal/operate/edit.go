package operate

import (
	"context"
	"maps"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/again"
	"github.com/slipway-k8s/slipway/internal/spec"
)

// StoreEdit stores an edit of a cluster whose plan has had its yes.
func (m *Manager) StoreEdit(ctx context.Context, stored, next *v1.ManagedCluster, shown Answer) (Outcome, error) {
	if stored.Spec.IsPaused() && !next.Spec.IsPaused() {
		// The user's file most likely leaves it out, and should then show no difference.
		next.Spec.Paused = nil
	}
	if pinRemovals(next, shown); spec.SameSpec(stored, next) && maps.Equal(stored.Annotations, next.Annotations) {
		return Unchanged, nil
	}
	return Configured, m.update(ctx, stored, next)
}

// Approve lets a cluster's held plan go ahead.
func (m *Manager) Approve(ctx context.Context, cluster *v1.ManagedCluster, id string) error {
	approved := cluster.DeepCopy()
	metav1.SetMetaDataAnnotation(&approved.ObjectMeta, v1.AnnotationApprovedPlan, id)
	return m.update(ctx, cluster, approved)
}

// update stores an edit, unless someone has asked something else of the cluster since it was read.
func (m *Manager) update(ctx context.Context, read, next *v1.ManagedCluster) error {
	return again.OnConflict(func() error {
		var latest v1.ManagedCluster
		if err := m.Get(ctx, client.ObjectKeyFromObject(read), &latest); err != nil {
			return err
		}
		if latest.UID != read.UID || latest.Generation != read.Generation || latest.Annotations[v1.AnnotationRequest] != read.Annotations[v1.AnnotationRequest] {
			return ErrOvertaken
		}
		latest.Spec = next.Spec
		for key, value := range next.Annotations {
			if value != read.Annotations[key] {
				metav1.SetMetaDataAnnotation(&latest.ObjectMeta, key, value)
			}
		}
		return m.Update(ctx, &latest, FieldOwner)
	})
}
