package access

import (
	"context"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apiserver/pkg/authentication/serviceaccount"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"

	v1 "github.com/slipway-k8s/slipway/api/v1"
)

// parentOf returns the tenant's credential with which a request was made, if
// any. Nothing outlasts its parent, or a short credential could buy a long one.
func parentOf(ctx context.Context, live client.Reader, access v1.Access) (parent *v1.TenantAccess, orphaned bool, err error) {
	requester := access.Request().Requester
	if !strings.HasPrefix(requester, serviceaccount.MakeUsername(access.GetNamespace(), accountPrefix)) {
		return nil, false, nil
	}
	var tenants v1.TenantAccessList
	if err := live.List(ctx, &tenants, client.InNamespace(access.GetNamespace())); err != nil {
		return nil, false, err
	}
	for _, tenant := range tenants.Items {
		if tenant.Status.User == requester && tenant.Status.ExpiresAt != nil && tenant.DeletionTimestamp == nil {
			return &tenant, false, nil
		}
	}
	return nil, true, nil
}

// askedForWith maps a tenant's credential to its children of one kind.
func askedForWith(from client.Reader, kind v1.Access) handler.MapFunc {
	return func(ctx context.Context, parent client.Object) []ctrl.Request {
		children, err := requestedBy(ctx, from, kind, parent.GetNamespace(), tenantUser(parent))
		if err != nil {
			ctrl.LoggerFrom(ctx).Error(err, "Cannot list the credentials that a tenant asked for")
		}
		requests := make([]ctrl.Request, len(children))
		for i, child := range children {
			requests[i].NamespacedName = client.ObjectKeyFromObject(child)
		}
		return requests
	}
}

// requestedBy lists one user's requests of a kind.
func requestedBy(ctx context.Context, from client.Reader, kind v1.Access, namespace, user string) (found []v1.Access, err error) {
	var list client.ObjectList = &v1.ClusterAccessList{}
	if _, ofTenants := kind.(*v1.TenantAccess); ofTenants {
		list = &v1.TenantAccessList{}
	}
	if err := from.List(ctx, list, client.InNamespace(namespace)); err != nil {
		return nil, err
	}
	err = meta.EachListItem(list, func(item runtime.Object) error {
		if access := item.(v1.Access); access.Request().Requester == user {
			found = append(found, access)
		}
		return nil
	})
	return found, err
}
