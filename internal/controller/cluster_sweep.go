package controller

import (
	"context"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/site"
)

// lastSweep is how that went for one cluster.
type lastSweep struct {
	cluster string
	ended   time.Time
	final   bool
	failure string
}

// sweep has the site remove what the cluster made behind its provider's back: before
// its objects go, now and then while they do, and finally once no machine is left
// to make more. It holds nothing up, since what it misses is among the leftovers.
func (r *clusterReconciler) sweep(ctx context.Context, s *scope, provider site.Provider, final bool) {
	sweeper, ok := provider.Connect(r.login(s)).(site.Sweeper)
	if !ok {
		return
	}
	stored, _ := r.sweeps.Load(s.key)
	last, _ := stored.(lastSweep)
	if last.cluster != s.revision.Spec.ID || !last.final && (final || time.Since(last.ended) >= recheckEvery) {
		ctx, cancel := context.WithTimeout(ctx, checkTimeout)
		defer cancel()
		failure := ""
		if err := sweeper.Sweep(ctx, &s.revision.Spec); err != nil {
			failure = shorten("what the cluster made at the site is not removed: " + finding.Printable(err.Error()))
		}
		if failure != "" && failure != last.failure && s.cluster != nil {
			r.events.Eventf(s.cluster, nil, corev1.EventTypeWarning, "SweepFailed", "Sweep", "%s", failure)
		}
		last = lastSweep{s.revision.Spec.ID, time.Now(), final, failure}
		r.sweeps.Store(s.key, last)
	}
	s.unswept = last.failure
}
