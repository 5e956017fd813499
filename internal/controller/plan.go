package controller

import (
	"context"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/plan"
	"github.com/slipway-k8s/slipway/internal/queue"
	"github.com/slipway-k8s/slipway/internal/review"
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
		WithOptions(queue.Paced(controller.Options{})).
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
	status := &object.Status
	status.Changes, status.Clusters, status.Simulated = nil, nil, r.simulated
	if status.Stack, err = r.planStack(ctx, &findings, &reader.Set, object.Spec.Components); err != nil {
		return err
	}
	for _, cluster := range result.Clusters {
		if err := r.planCluster(ctx, &findings, cluster, status); err != nil {
			return err
		}
	}
	if status.Edits, err = r.edits(ctx, &reader.Set); err != nil {
		return err
	}
	findings = reader.With(append(findings, result.Findings...))
	verdict := verdictOf(findings, "the documents can be applied")

	if len(findings) > maxPlanFindings && findings.Refused() {
		findings = findings.Errors()
	}
	status.Findings = findings[:min(len(findings), maxPlanFindings)]
	return r.report(ctx, before, object, &status.Status, verdict)
}

func (r planReconciler) planCluster(ctx context.Context, findings *finding.List, cluster review.Cluster, status *v1.ClusterPlanStatus) error {
	before := len(*findings)
	refused := func() bool { return (*findings)[before:].Refused() }
	if r.warnOfMirror(ctx, findings, cluster); !cluster.Changed() {
		return nil
	}
	installed, err := r.hasKinds(missingProviderReport(findings, cluster, status.Stack), cluster)
	if err == nil && installed {
		err = r.refuseTakenNames(ctx, findings, cluster)
	}
	if err == nil {
		err = r.checkAddons(ctx, findings, cluster)
	}
	if err != nil || refused() {
		return err
	}
	if !installed {
		// The cluster controller makes up for the dry run, once there is something to run it against.
		p := plan.Make(changeOf(cluster), nil)
		status.Changes, status.Clusters = append(status.Changes, p.Changes...), append(status.Clusters, p.PlanSummary)
		return nil
	}
	p, err := r.plan(ctx, findings, cluster)
	if err != nil || refused() {
		return err
	}
	r.warnOfWorkloads(ctx, findings, cluster, p)
	if cluster.Object.Spec.IsPaused() && len(p.Changes) > 0 {
		findings.About(spec.Ref(cluster.Object)).Field("spec.paused").Warn("the change waits for as long as the cluster is paused", "run: slipway resume "+cluster.Object.Name)
	}
	status.Changes, status.Clusters = append(status.Changes, p.Changes...), append(status.Clusters, p.PlanSummary)
	return nil
}

// edits lists the documents that are new or have another spec than the stored one.
func (r planReconciler) edits(ctx context.Context, set *spec.Set) (edits []v1.ObjectRef, _ error) {
	for _, object := range set.Objects() {
		ref := spec.Ref(object)
		if len(validation.IsDNS1123Subdomain(ref.Name)) > 0 {
			continue
		}
		stored := spec.New(ref.Kind)
		if err := r.live.Get(ctx, client.ObjectKeyFromObject(object), stored); client.IgnoreNotFound(err) != nil {
			return nil, err
		} else if err != nil || !spec.SameSpec(stored, object) {
			edits = append(edits, ref)
		}
	}
	return edits, nil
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
		cluster.Spec.KeepPause(&stored.Spec)
		// Applying a file leaves these as they are.
		for _, key := range []string{v1.AnnotationRequest, v1.AnnotationRemoveFirst} {
			if value, ok := stored.Annotations[key]; ok && !metav1.HasAnnotation(cluster.ObjectMeta, key) {
				metav1.SetMetaDataAnnotation(&cluster.ObjectMeta, key, value)
			}
		}
	}
	if !refuseEarlierCluster(findings, cluster, revision) && stored != nil && !stored.DeletionTimestamp.IsZero() {
		refuseAsDeleting(findings, cluster)
	}
	return nil
}
