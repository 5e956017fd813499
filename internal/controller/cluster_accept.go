package controller

import (
	"context"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/plan"
	"github.com/slipway-k8s/slipway/internal/review"
	"github.com/slipway-k8s/slipway/internal/spec"
)

// accept returns the next revision, or nil if the spec is unchanged, refused, held or waits for an image.
func (r *clusterReconciler) accept(ctx context.Context, s *scope) (*v1.ClusterRevisionSpec, error) {
	if settled, err := r.isSettled(ctx, s); settled || err != nil {
		return nil, err
	}
	// What is decided now stays decided, so nothing is taken from a cache that may be behind.
	latest, err := find[v1.ClusterRevision](ctx, r.live, s.key)
	if err != nil {
		return nil, err
	}
	if latest != nil && (latest.Hold != nil || metav1.IsControlledBy(latest, s.cluster)) {
		s.revision = latest
	}
	if s.isHeld() {
		return nil, nil //nolint:nilnil // The hold is in the scope.
	}
	set := setOf(s.cluster)
	options, err := r.options(ctx, r.live, set)
	if err != nil {
		return nil, err
	}
	result := check(ctx, set, options)
	if s.findings = result.Findings; s.findings.Refused() {
		return nil, nil //nolint:nilnil // A refusal is in the findings.
	}
	cluster := result.Clusters[0]
	if s.updates = result.Updates(cluster); !cluster.Changed() {
		return nil, nil //nolint:nilnil // The cache was behind.
	}
	if s.awaitsImages = result.Unimported(cluster); s.awaitsImages != nil {
		return nil, nil //nolint:nilnil // The wait is in the scope.
	}
	if installed, err := r.hasKinds(s.findings.About(spec.Ref(s.cluster)), cluster); !installed {
		return nil, err
	}
	if err := r.refuseTakenNames(ctx, &s.findings, cluster); err != nil || s.findings.Refused() {
		return nil, err
	}
	if err := r.checkAddons(ctx, &s.findings, cluster); err != nil || s.findings.Refused() {
		return nil, err
	}
	p, err := r.plan(ctx, &s.findings, cluster)
	if err != nil || s.findings.Refused() {
		return nil, err
	}
	if p.NeedsApproval && s.cluster.Annotations[v1.AnnotationApprovedPlan] != p.ID {
		s.held = &v1.HeldPlan{PlanSummary: p.PlanSummary, Changes: append([]v1.MachineChange{}, p.Changes...)}
		return nil, nil //nolint:nilnil // The hold is in the scope.
	}
	if err := r.standDownIfTaken(ctx, s); err != nil || s.isHeld() {
		return nil, err
	}
	r.announce(ctx, cluster, p)
	return p.Begin(cluster.Running, cluster.Revision, time.Now()), nil
}

// isSettled reports, from the cache alone, whether the spec still resolves to the running revision.
func (r *clusterReconciler) isSettled(ctx context.Context, s *scope) (_ bool, err error) {
	if s.revision == nil {
		return false, nil
	}
	set := setOf(s.cluster)
	// A cluster that wants more addresses has changed, whichever it would get.
	options, err := r.optionsWithoutLedger(ctx, r.client, set)
	if err != nil {
		return false, err
	}
	// The cache may have moved on since the scope read it.
	options.Held.Running[spec.Ref(s.cluster)] = &s.revision.Spec
	options.Held.Reserved = map[v1.ObjectRef]v1.Reservation{spec.Ref(s.cluster): s.revision.Spec.Reserved}
	result := review.Documents(set, options)
	if result.Findings.Refused() || result.Clusters[0].Changed() {
		return false, nil
	}
	s.updates = result.Updates(result.Clusters[0])
	if s.revision.Spec.Rollout != nil {
		// Repeating a step that is already done would undo the next.
		latest := &v1.ClusterRevision{}
		if err := r.live.Get(ctx, s.key, latest); err != nil {
			return false, fmt.Errorf("reading the revision: %w", err)
		}
		return latest.ResourceVersion == s.revision.ResourceVersion, nil
	}
	return true, nil
}

// announce leaves a record of a disruption, and of the warnings that nobody saw if no command asked for it.
func (r *clusterReconciler) announce(ctx context.Context, cluster review.Cluster, p plan.Plan) {
	if !p.Disrupts() {
		return
	}
	r.events.Eventf(cluster.Object, nil, corev1.EventTypeNormal, "PlanStarted", "Plan"+p.ID, "plan %s is under way: %s", p.ID, plan.Total(p.Changes, p.Addons...))
	var warnings finding.List
	r.warnOfWorkloads(ctx, &warnings, cluster, p)
	for i, warning := range warnings {
		// Events of one action are counted as repeats, whatever they say.
		r.events.Eventf(cluster.Object, nil, corev1.EventTypeWarning, "PlanWarning", fmt.Sprintf("Warn%s-%d", p.ID, i), "%s", shorten(finding.Sentence(warning)))
	}
}
