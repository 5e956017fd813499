package controller

import (
	"context"
	"time"

	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/plan"
	"github.com/slipway-k8s/slipway/internal/spec"
)

const (
	// planLifetime bounds what a client that died leaves behind.
	planLifetime = 10 * time.Minute
	// maxPlanFindings keeps an answer well within the size of one object.
	maxPlanFindings = 500
)

// planReconciler answers each ClusterPlan once.
type planReconciler struct{ base }

func (r planReconciler) setup(mgr ctrl.Manager) error {
	return ctrl.NewControllerManagedBy(mgr).For(&v1.ClusterPlan{}).
		WithOptions(controller.Options{MaxConcurrentReconciles: workers}).
		Complete(reconcile.AsReconciler(r.client, r))
}

// Reconcile implements reconcile.ObjectReconciler.
func (r planReconciler) Reconcile(ctx context.Context, object *v1.ClusterPlan) (ctrl.Result, error) {
	left := time.Until(object.CreationTimestamp.Add(planLifetime))
	if left <= 0 {
		return ctrl.Result{}, client.IgnoreNotFound(r.client.Delete(ctx, object))
	}
	if object.Status.ObservedGeneration != object.Generation {
		if err := r.answer(ctx, object); err != nil {
			return ctrl.Result{}, err
		}
	}
	return ctrl.Result{RequeueAfter: left}, nil
}

func (r planReconciler) answer(ctx context.Context, object *v1.ClusterPlan) error {
	before := object.DeepCopy()
	// Rights to plan in one namespace must reveal nothing of another.
	reader := spec.Reader{Namespace: object.Namespace, OnlyNamespace: true}
	for _, document := range object.Spec.Documents {
		reader.ReadObject(document.Raw)
	}
	var findings finding.List
	for _, cluster := range reader.Set.Clusters {
		if err := r.identify(ctx, &findings, cluster); err != nil {
			return err
		}
	}
	options, err := r.options(ctx, r.live, &reader.Set)
	if err != nil {
		return err
	}
	result := check(ctx, &reader.Set, options)
	for _, cluster := range result.Clusters {
		if err := r.refuseTakenNames(ctx, &findings, cluster); err != nil {
			return err
		}
	}
	findings = reader.With(append(findings, result.Findings...))
	verdict := verdictOf(findings, "the documents can be applied")

	if len(findings) > maxPlanFindings && findings.Refused() {
		findings = findings.Errors()
	}
	object.Status.Findings, object.Status.Changes = findings[:min(len(findings), maxPlanFindings)], nil
	for _, cluster := range result.Clusters {
		object.Status.Changes = append(object.Status.Changes, plan.Changes(cluster.Object.Name, cluster.Running, cluster.Revision)...)
	}
	return r.report(ctx, before, object, &object.Status.Status, verdict)
}

// identify gives a submitted cluster the UID of the stored one, from which its ID
// and ownership follow. It refuses one whose namesake is being deleted.
func (r planReconciler) identify(ctx context.Context, findings *finding.List, cluster *v1.ManagedCluster) error {
	key := client.ObjectKeyFromObject(cluster)
	revision, err := find[v1.ClusterRevision](ctx, r.live, key)
	if err != nil {
		return err
	}
	stored, err := find[v1.ManagedCluster](ctx, r.live, key)
	if err != nil {
		return err
	}
	if stored != nil {
		cluster.UID = stored.UID
	}
	if !refuseEarlierCluster(findings, cluster, revision) && stored != nil && !stored.DeletionTimestamp.IsZero() {
		refuseAsDeleting(findings, cluster)
	}
	return nil
}
