package access

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/slipway-k8s/slipway/api/v1"
)

// RevokeUnrecorded ends the read-only credentials that an earlier manager issued
// for a cluster in a namespace. This one could neither list nor revoke them.
func RevokeUnrecorded(ctx context.Context, manager client.Reader, workload client.Client, namespace string) error {
	var bindings rbacv1.ClusterRoleBindingList
	var records v1.ClusterAccessList
	if err := cmp.Or(workload.List(ctx, &bindings), manager.List(ctx, &records, client.InNamespace(namespace))); err != nil {
		return fmt.Errorf("listing read-only credentials: %w", err)
	}
	for _, binding := range bindings.Items {
		isRecorded := slices.ContainsFunc(records.Items, func(access v1.ClusterAccess) bool { return bindingOf(&access).Name == binding.Name })
		if !isRecorded && strings.HasPrefix(binding.Name, inspectorRole+":") {
			if err := workload.Delete(ctx, &binding); client.IgnoreNotFound(err) != nil {
				return fmt.Errorf("revoking %s: %w", binding.Name, err)
			}
		}
	}
	return nil
}
