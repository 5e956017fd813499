package controller

import (
	"context"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/explain"
)

// wakePatience is how long a restored cluster's machines get to report, before any may be healed.
const wakePatience = 2 * time.Minute

func (s *scope) isHeld() bool { return s.revision != nil && s.revision.Hold != nil }

// keepStill is all that is done for a cluster that is held.
func (r *clusterReconciler) keepStill(ctx context.Context, s *scope) error {
	hold := s.revision.Hold
	if hold.Is(v1.HoldRestoring, v1.HoldForgetting) {
		return nil
	}
	awake := hold.Is(v1.HoldWaking) && !s.cluster.Spec.IsPaused()
	if err := r.setPaused(ctx, s, !awake); err != nil {
		return err
	}
	// The comparison needs a login that works.
	if err := r.copyCredentials(ctx, s); err != nil || !awake {
		return err
	}
	return r.awaitWaking(ctx, s)
}

// awaitWaking ends the hold once Cluster API has found the machines again. They are restored
// without their status, and until then would pass for new ones that have not come up.
func (r *clusterReconciler) awaitWaking(ctx context.Context, s *scope) error {
	if err := r.observe(ctx, s); err != nil {
		return err
	}
	hold, cluster := s.revision.Hold, s.observed.Cluster
	isAwaited := slices.ContainsFunc(s.observed.Machines, func(m explain.Machine) bool { return m.Phase != explain.Ready && !m.IsDead() })
	switch left := wakePatience - time.Since(hold.Since.Time); {
	case cluster != nil && ptr.Deref(cluster.Spec.Paused, false):
		// Time under a pause does not count.
		if s.lookAgain(recheckEvery); left > wakePatience/2 {
			return nil
		}
		hold.Since = metav1.Now()
	case isAwaited && left > 0:
		s.lookAgain(left)
		return nil
	default:
		s.revision.Hold = nil
	}
	return r.client.Update(ctx, s.revision)
}

// standDownIfTaken does not leave a successor unnoticed until the next look, when something is about to change.
func (r *clusterReconciler) standDownIfTaken(ctx context.Context, s *scope) error {
	inside, err := r.workloads.GetUncachedClient(ctx, s.key)
	if s.revision == nil || err != nil {
		return nil // The next connection begins with this check.
	}
	asking, cancel := context.WithTimeout(ctx, claimTimeout)
	defer cancel()
	if rival, _ := r.custodian.rival(asking, inside); rival != "" {
		return r.custodian.standDown(ctx, s.revision, rival)
	}
	return nil
}
