// Package access issues and revokes credentials for clusters and for tenants of
// the manager, and holds the roles that they come with.
package access

import (
	"context"
	"errors"

	"sigs.k8s.io/cluster-api/controllers/clustercache"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/install"
)

// Setup adds the reconcilers, the webhooks and the roles to a manager.
func Setup(mgr ctrl.Manager, workloads clustercache.ClusterCache) error {
	// Rights are decided on what is true now, and no cache should hold every ServiceAccount.
	live, err := client.New(mgr.GetConfig(), client.Options{Scheme: mgr.GetScheme(), Mapper: mgr.GetRESTMapper(), HTTPClient: mgr.GetHTTPClient()})
	if err != nil {
		return err
	}
	mgr.GetWebhookServer().Register(install.AccessGuardPath, &admission.Webhook{Handler: requestGuard{live}})
	mgr.GetWebhookServer().Register(install.PlanGuardPath, &admission.Webhook{Handler: planGuard{live}})
	return errors.Join(
		reconciler[*v1.ClusterAccess]{live, clusterIssuer{live, workloads.GetUncachedClient}}.setup(mgr, &v1.ClusterAccess{}),
		reconciler[*v1.TenantAccess]{live, tenantIssuer{live}}.setup(mgr, &v1.TenantAccess{}),
		// This runs beside the controllers, so a start does not wait for it.
		mgr.Add(manager.RunnableFunc(func(ctx context.Context) error { return ensureTenantRoles(ctx, live) })),
	)
}
