// Package magnum serves OpenStack's container-infra API. A template is a ClusterTemplate and a cluster
// a ManagedCluster, in a namespace for each project; what only this API knows is in an annotation.
package magnum

import (
	"context"
	"errors"

	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/queue"
	"github.com/slipway-k8s/slipway/internal/site"
)

// Setup adds the servers, which every replica runs, and the reconciler that ends their operations.
func Setup(ctx context.Context, mgr ctrl.Manager, providers site.Providers) error {
	s := store{client: mgr.GetClient(), live: mgr.GetAPIReader(), providers: providers}
	recorder := mgr.GetEventRecorder("slipway")
	isOurs := predicate.NewPredicateFuncs(func(object client.Object) bool { return object.GetLabels()[labelSite] != "" })
	return errors.Join(
		mgr.GetFieldIndexer().IndexField(ctx, &v1.ManagedCluster{}, labelUUID, indexByUUID),
		mgr.Add(&servers{store: s, events: recorder}),
		ctrl.NewControllerManagedBy(mgr).Named("magnum").For(&v1.ManagedCluster{}, builder.WithPredicates(isOurs)).
			WithOptions(queue.Paced(controller.Options{})).Complete(reconcile.AsReconciler(s.client, reconciler{s, recorder})),
	)
}

func indexByUUID(object client.Object) []string { return []string{object.GetLabels()[labelUUID]} }
