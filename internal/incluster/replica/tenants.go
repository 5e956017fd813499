package replica

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/predicate"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/install"
)

// tenants labels the namespaces that hold clusters. Only their deletion waits for the manager.
type tenants struct{ client client.Client }

func setupTenants(mgr ctrl.Manager) error {
	ownNamespace := handler.EnqueueRequestsFromMapFunc(func(_ context.Context, cluster client.Object) []ctrl.Request {
		return []ctrl.Request{{NamespacedName: client.ObjectKey{Name: cluster.GetNamespace()}}}
	})
	return ctrl.NewControllerManagedBy(mgr).Named("tenants").For(&corev1.Namespace{}).
		Watches(&v1.ManagedCluster{}, ownNamespace, builder.WithPredicates(predicate.GenerationChangedPredicate{})).
		Complete(tenants{mgr.GetClient()})
}

// Reconcile implements reconcile.Reconciler.
func (t tenants) Reconcile(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	var namespace corev1.Namespace
	if err := t.client.Get(ctx, request.NamespacedName, &namespace); err != nil {
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	var clusters v1.ManagedClusterList
	if err := t.client.List(ctx, &clusters, client.InNamespace(namespace.Name), client.Limit(1)); err != nil {
		return ctrl.Result{}, err
	}
	before := namespace.DeepCopy()
	switch holds := len(clusters.Items) > 0; {
	case holds == metav1.HasLabel(namespace.ObjectMeta, install.TenantLabel):
		return ctrl.Result{}, nil
	case holds:
		metav1.SetMetaDataLabel(&namespace.ObjectMeta, install.TenantLabel, "true")
	default:
		delete(namespace.Labels, install.TenantLabel)
	}
	return ctrl.Result{}, client.IgnoreNotFound(t.client.Patch(ctx, &namespace, client.MergeFrom(before)))
}
