package controller

import (
	"context"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/site"
)

// leftovers is the site's answer about one cluster.
type leftovers struct {
	cluster    types.UID
	remains    []string
	shownUntil time.Time
}

// listLeftovers asks the site what it still has of a cluster whose objects are
// gone, and reports whether the deletion can end. Whatever is left stays in the
// status for a moment, so that a command which waits can print it.
func (r *clusterReconciler) listLeftovers(ctx context.Context, s *scope, provider site.Provider) bool {
	if s.cluster == nil {
		return true
	}
	if earlier, asked := r.leftovers.Load(s.key); asked && earlier.(leftovers).cluster == s.cluster.UID {
		s.remains = earlier.(leftovers).remains
		wait := time.Until(earlier.(leftovers).shownUntil)
		s.lookAgain(max(wait, time.Millisecond))
		return wait <= 0
	}
	ctx, cancel := context.WithTimeout(ctx, checkTimeout)
	defer cancel()
	left := listed(provider.Connect(r.login(s)).Leftovers(ctx, s.key.Name, &s.revision.Spec))
	if len(left) == 0 {
		return true
	}
	r.events.Eventf(s.cluster, nil, corev1.EventTypeWarning, "Remains", "Confirm", "%s", shorten("left at the site: "+finding.Choices(left)))
	s.remains = slices.Concat(slices.DeleteFunc(slices.Clone(s.cluster.Status.Remains), func(item string) bool { return slices.Contains(left, item) }), left)
	r.leftovers.Store(s.key, leftovers{s.cluster.UID, s.remains, time.Now().Add(goneCheckEvery)})
	s.lookAgain(goneCheckEvery)
	return false
}
