package controller

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/addon"
	"github.com/slipway-k8s/slipway/internal/explain"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/installer"
	"github.com/slipway-k8s/slipway/internal/names"
	"github.com/slipway-k8s/slipway/internal/review"
	"github.com/slipway-k8s/slipway/internal/spec"
)

// observeAddons pairs the add-ons that are due with those that are stored. None
// is due before the cluster has an endpoint, and each follows the oldest API server.
func (r *clusterReconciler) observeAddons(ctx context.Context, s *scope) (err error) {
	if s.addons, err = r.addonsOf(ctx, s.cluster); err != nil {
		return err
	}
	revision, cluster := &s.revision.Spec, s.observed.Cluster
	provider, _ := r.providers.For(&revision.Site)
	if provider == nil || cluster == nil || !cluster.Spec.ControlPlaneEndpoint.IsValid() {
		return nil
	}
	now := addon.Planned(s.key.Name, revision, provider)
	now.Endpoint, now.Minor, s.hasEndpoint = cluster.Spec.ControlPlaneEndpoint, explain.OldestAPIServer(revision, s.observed.Machines), true
	s.dueAddons = now.Addons()
	s.observed.Addons = explain.Addons(s.dueAddons, s.addons)
	return nil
}

// applyAddons stores what is due, and marks the rest for removal. Each
// may begin as soon as it is written, so what it waits for is written first.
func (r *clusterReconciler) applyAddons(ctx context.Context, s *scope) error {
	if !s.hasEndpoint {
		return nil
	}
	var specs []v1.ClusterAddonSpec
	for _, stored := range s.addons {
		specs = append(specs, stored.Spec)
	}
	for _, next := range slices.Backward(addon.InOrder(specs)) {
		stored := s.storedAddon(next.Name)
		var err error
		switch due := addon.Find(s.dueAddons, stored.Spec.Name); {
		case due != nil && (due.Namespace == stored.Spec.Namespace || due.Unmanaged || stored.Spec.Unmanaged):
		case stored.Spec.Unmanaged:
			err = r.client.Delete(ctx, stored, client.Preconditions{ResourceVersion: &stored.ResourceVersion})
		case !stored.Spec.Remove:
			stored.Spec.Remove = true
			err = r.client.Update(ctx, stored)
		}
		if client.IgnoreNotFound(err) != nil {
			return fmt.Errorf("removing add-on %s: %w", stored.Spec.Name, err)
		}
	}
	for _, due := range s.dueAddons {
		if err := r.storeAddon(ctx, s, due); err != nil {
			return fmt.Errorf("storing add-on %s: %w", due.Name, err)
		}
	}
	return nil
}

func (s *scope) storedAddon(name string) *v1.ClusterAddon {
	if i := slices.IndexFunc(s.addons, func(stored v1.ClusterAddon) bool { return stored.Spec.Name == name }); i >= 0 {
		return &s.addons[i]
	}
	return nil
}

// carryAddons keeps what the running revision has promised of its add-ons, before the next takes its place.
func (r *clusterReconciler) carryAddons(ctx context.Context, s *scope, next *v1.ClusterRevisionSpec) error {
	if err := r.observe(ctx, s); err != nil {
		return err
	}
	s.observed.AwaitAddons(next)
	return r.finishHandOvers(ctx, s)
}

// finishHandOvers does what an error may have put off. The next plan takes them for done, and may drop them without a word.
func (r *clusterReconciler) finishHandOvers(ctx context.Context, s *scope) error {
	for _, due := range s.dueAddons {
		if due.Unmanaged && s.storedAddon(due.Name) != nil {
			if err := r.storeAddon(ctx, s, due); err != nil {
				return fmt.Errorf("handing over add-on %s: %w", due.Name, err)
			}
		}
	}
	return nil
}

func (r *clusterReconciler) storeAddon(ctx context.Context, s *scope, due v1.ClusterAddonSpec) error {
	stored := s.storedAddon(due.Name)
	if stored == nil {
		object := &v1.ClusterAddon{Spec: due, ObjectMeta: metav1.ObjectMeta{
			Namespace: s.key.Namespace, Name: names.Addon(s.key.Name, due.Name),
			Labels: map[string]string{clusterv1.ClusterNameLabel: s.key.Name, v1.LabelClusterID: s.revision.Spec.ID},
		}}
		if err := controllerutil.SetControllerReference(s.cluster, object, r.client.Scheme(), controllerutil.WithBlockOwnerDeletion(false)); err != nil {
			return err
		}
		return r.client.Create(ctx, object)
	}
	// One that moves to another namespace has to leave the old one first.
	if isMoving := stored.Spec.Remove && due.Namespace != stored.Spec.Namespace && !due.Unmanaged; isMoving || equality.Semantic.DeepEqual(stored.Spec, due) {
		return nil
	}
	stored.Spec = due
	return r.client.Update(ctx, stored)
}

// checkAddons fetches and renders each add-on that is new or changed, so that a mistake in one is refused with the rest.
func (b base) checkAddons(ctx context.Context, findings *finding.List, cluster review.Cluster) error {
	running, next := cluster.Addons()
	next = slices.DeleteFunc(next, func(spec v1.ClusterAddonSpec) bool { return !addon.NeedsCheck(running, spec) })
	ctx, cancel := context.WithTimeout(ctx, checkTimeout)
	defer cancel()
	maker := jobMaker{b, cluster.Object.Namespace, cluster.Revision, cluster.Site}
	results, failures := make([]installer.Result, len(next)), make([]error, len(next))
	var checks sync.WaitGroup
	for i, spec := range next {
		checks.Go(func() {
			job, err := maker.job(ctx, spec)
			if job.Action = installer.Check; err == nil && (spec.Chart != nil || spec.Manifest != nil) {
				results[i], err = b.installer.Do(ctx, job)
			}
			failures[i] = err
		})
	}
	checks.Wait()
	for i, checked := range next {
		at := func(field string) finding.Report {
			report := findings.About(spec.Ref(cluster.Object)).Field(checked.Field)
			if field == "" {
				return report
			}
			return report.Field(field)
		}
		for _, doubt := range results[i].Doubts {
			at(doubt.Field).Warn(doubt.What, doubt.Cure)
		}
		switch failure, isFailure := errors.AsType[*installer.Failure](failures[i]); {
		case !isFailure && failures[i] != nil:
			return fmt.Errorf("checking add-on %s: %w", checked.Name, failures[i])
		case !isFailure:
		case failure.Kind == installer.Unreachable && b.simulated:
			at(failure.Field).Warn("add-on "+checked.Name+" is not checked: "+failure.What, failure.Cure)
		case failure.Kind == installer.Unreachable:
			at(failure.Field).Error("add-on "+checked.Name+" is not checked: "+failure.What, failure.Cure)
		default:
			at(failure.Field).Error("add-on "+checked.Name+": "+failure.What, failure.Cure)
		}
	}
	return nil
}
