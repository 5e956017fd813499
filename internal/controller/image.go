package controller

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/source"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/explain"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/image"
	"github.com/slipway-k8s/slipway/internal/queue"
	"github.com/slipway-k8s/slipway/internal/review"
	"github.com/slipway-k8s/slipway/internal/site"
	"github.com/slipway-k8s/slipway/internal/spec"
)

// imageReconciler keeps a NodeImage's conditions, and imports one with a source when a cluster first waits for it.
type imageReconciler struct {
	base
	imports *imports
}

func setupImages(ctx context.Context, mgr ctrl.Manager, b base, importer Importer) error {
	r := imageReconciler{b, newImports(ctx, importer)}
	// A check's own report must not set off the next.
	onSpec := builder.WithPredicates(predicate.GenerationChangedPredicate{})
	return ctrl.NewControllerManagedBy(mgr).For(&v1.NodeImage{}, onSpec).
		WithOptions(queue.Paced(controller.Options{})).
		WatchesRawSource(b.onCredentials(b.imagesOfSite)).
		WatchesRawSource(source.Channel(r.imports.news, &handler.EnqueueRequestForObject{})).
		Watches(&v1.Site{}, handler.EnqueueRequestsFromMapFunc(b.imagesOfSite), onSpec).
		Watches(&v1.ManagedCluster{}, handler.EnqueueRequestsFromMapFunc(awaitedImages)).
		Complete(r)
}

func awaitedImages(_ context.Context, cluster client.Object) (requests []ctrl.Request) {
	for _, name := range cluster.(*v1.ManagedCluster).Status.AwaitedImages {
		requests = append(requests, ctrl.Request{NamespacedName: client.ObjectKey{Name: name}})
	}
	return requests
}

// Reconcile implements reconcile.Reconciler.
func (r imageReconciler) Reconcile(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	// A cache that is behind would have a finished import start again.
	object, err := find[v1.NodeImage](ctx, r.live, request.NamespacedName)
	if err != nil {
		return ctrl.Result{}, err
	} else if object == nil {
		r.imports.forget(request.Name)
		return ctrl.Result{}, nil
	}
	at, err := find[v1.Site](ctx, r.live, client.ObjectKey{Name: object.Spec.Site})
	if err != nil {
		return ctrl.Result{}, err
	}
	if review.AwaitsImport(object) && r.mayImport(at) {
		state := r.imports.stateOf(object)
		if state.result == nil {
			return r.awaitImport(ctx, object, state)
		}
		if err := r.recordImport(ctx, object, *state.result); apierrors.IsConflict(err) {
			return ctrl.Result{RequeueAfter: time.Second}, nil
		} else if err != nil {
			return ctrl.Result{}, err
		}
	}
	r.imports.forget(object.Name)
	return r.recheck(ctx, object.DeepCopy(), object, &object.Status, "the site has the image as declared")
}

// mayImport is false where the site's hosts fetch a source themselves. A Site that is missing may yet turn out to import.
func (r imageReconciler) mayImport(at *v1.Site) bool {
	if at == nil {
		return !r.simulated
	}
	provider, _ := r.providers.For(&at.Spec)
	_, imports := provider.(site.ImageImporter)
	return imports
}

func (r imageReconciler) recordImport(ctx context.Context, object *v1.NodeImage, result image.Result) error {
	imported := metav1.Condition{
		Type: v1.ConditionImported, Status: metav1.ConditionTrue, ObservedGeneration: object.Generation,
		Reason: v1.ReasonVerified, Message: "the kubelet inside is " + result.Version,
	}
	if !result.Verified {
		imported.Reason, imported.Message = v1.ReasonDeclared, "the image could not be looked into, so "+result.Version+" is taken on trust"
	}
	meta.SetStatusCondition(&object.Status.Conditions, imported)
	return r.client.Status().Update(ctx, object)
}

func (r imageReconciler) awaitImport(ctx context.Context, object *v1.NodeImage, state importState) (ctrl.Result, error) {
	verdict, err := r.advanceImport(ctx, object, state)
	if err == nil {
		err = r.report(ctx, object.DeepCopy(), object, &object.Status, verdict)
	}
	return ctrl.Result{RequeueAfter: recheckEvery}, err
}

// advanceImport starts an import if one is due.
func (r imageReconciler) advanceImport(ctx context.Context, object *v1.NodeImage, state importState) (explain.Verdict, error) {
	if state.running {
		return state.verdict(), nil
	}
	var clusters v1.ManagedClusterList
	if err := r.client.List(ctx, &clusters, client.UnsafeDisableDeepCopy); err != nil {
		return explain.Verdict{}, fmt.Errorf("listing ManagedClusters: %w", err)
	}
	wanted := slices.ContainsFunc(clusters.Items, func(cluster v1.ManagedCluster) bool {
		return slices.Contains(cluster.Status.AwaitedImages, object.Name)
	})
	if state.failure != nil && (!wanted || errors.As(state.failure, new(image.Refusal)) || time.Now().Before(state.retryAt)) {
		return state.verdict(), nil
	}
	set := setOf(object)
	options, err := r.options(ctx, r.live, set)
	if err != nil {
		return explain.Verdict{}, err
	}
	if findings := review.Documents(set, options).Findings; findings.Refused() {
		return verdictOf(findings, ""), nil
	} else if !wanted {
		// Ready, or a GitOps tool that waits for it would never apply the cluster.
		return explain.Verdict{State: explain.Settled, Reason: v1.ReasonOnDemand, Message: "it is imported when a cluster first needs it"}, nil
	}
	at := &options.Held.Sites[slices.IndexFunc(options.Held.Sites, func(at v1.Site) bool { return at.Name == object.Spec.Site })]
	credentials, err := r.providers.Login(at, options.Secret)(ctx)
	if err != nil {
		return importState{failure: err}.verdict(), nil //nolint:nilerr // The verdict has it.
	}
	from := object.Spec.Source
	r.imports.start(object, image.Job{
		Site: at.Spec, Credentials: credentials,
		Request: image.Request{URL: from.URL, SHA256: from.SHA256, Declared: spec.DefaultImage(object.Spec), Authorities: at.Spec.CABundle},
	})
	return state.verdict(), nil
}

func (s importState) verdict() explain.Verdict {
	if s.failure == nil {
		return explain.Verdict{Reason: v1.ReasonImporting, Message: cmp.Or(s.step, "waiting for its turn")}
	}
	message := "the import failed: " + finding.Printable(site.ProblemOf(s.failure).Error())
	if errors.As(s.failure, new(image.Refusal)) {
		message += "; then delete this NodeImage and apply it again"
	}
	return explain.Verdict{State: explain.Stalled, Reason: v1.ReasonImportFailed, Message: message}
}

// verdictOnImports says what a cluster waits for: an import that failed, if there is one.
func verdictOnImports(images []*v1.NodeImage) (verdict explain.Verdict) {
	for _, object := range images {
		name := "NodeImage " + finding.Quote(object.Name)
		verdict = explain.Verdict{Reason: v1.ReasonWaitingForImage, Message: "waiting for the import of " + name}
		switch ready := meta.FindStatusCondition(object.Status.Conditions, v1.ConditionReady); {
		case meta.IsStatusConditionTrue(object.Status.Conditions, v1.ConditionStalled) && ready != nil:
			return explain.Verdict{State: explain.Stalled, Reason: v1.ReasonImportFailed, Message: "the cluster waits for " + name + ", and " + ready.Message}
		case ready != nil && ready.Reason == v1.ReasonImporting:
			verdict.Message += " (" + ready.Message + ")"
			return verdict
		}
	}
	return verdict
}
