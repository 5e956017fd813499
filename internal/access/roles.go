package access

import (
	"context"
	"fmt"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/again"
)

const (
	read  = "get list watch"
	write = "create update patch delete"

	// adminSubresource exists only in RBAC. Whoever may create it may have full rights in that cluster.
	adminSubresource = "admin"
	// inspectorRole is in a workload cluster.
	inspectorRole = "slipway:inspector"
)

// tenantRoles lists what each role adds to the one before it.
var tenantRoles = []struct {
	name v1.TenantRole
	adds []rbacv1.PolicyRule
}{
	// Bootstrap configs hold join tokens, and a control plane holds a bootstrap
	// config. Revisions and the providers' objects hold the Site's settings.
	{v1.RoleInspector, []rbacv1.PolicyRule{
		allow(read, v1.GroupVersion.Group, "managedclusters clustertemplates"),
		allow(read, clusterv1.GroupVersion.Group, "clusters machinedeployments machinesets machines machinehealthchecks"),
		allow(read, "", "events"),
		allow(read, "events.k8s.io", "events"),
	}},
	{v1.RoleViewer, []rbacv1.PolicyRule{
		allow(read+" create", v1.GroupVersion.Group, "clusteraccesses"),
	}},
	{v1.RoleEditor, []rbacv1.PolicyRule{
		allow(write, v1.GroupVersion.Group, "managedclusters clustertemplates"),
		// An operator's plan in the same namespace may carry Sites, so plans cannot be listed.
		allow("create get delete", v1.GroupVersion.Group, "clusterplans"),
		allow("create", v1.GroupVersion.Group, "managedclusters/"+adminSubresource),
		allow("delete", v1.GroupVersion.Group, "clusteraccesses"),
	}},
	// With rights over ServiceAccounts, an admin could take the token of a stronger one.
	{v1.RoleAdmin, []rbacv1.PolicyRule{
		allow(read+" create delete", v1.GroupVersion.Group, "tenantaccesses"),
	}},
}

// inspectorRules leave out Secrets, ConfigMaps and logs, which often hold
// secrets too; custom resources, which may; and every subresource, since a
// "get" of exec or of a proxy runs commands.
var inspectorRules = []rbacv1.PolicyRule{
	allow(read, "", "namespaces nodes pods services endpoints events serviceaccounts replicationcontrollers "+
		"persistentvolumes persistentvolumeclaims resourcequotas limitranges"),
	allow(read, "apps", "deployments replicasets statefulsets daemonsets"),
	allow(read, "batch", "jobs cronjobs"),
	allow(read, "autoscaling", "horizontalpodautoscalers"),
	allow(read, "policy", "poddisruptionbudgets"),
	allow(read, "events.k8s.io", "events"),
	allow(read, "discovery.k8s.io", "endpointslices"),
	allow(read, "networking.k8s.io", "ingresses ingressclasses networkpolicies"),
	allow(read, "storage.k8s.io", "storageclasses csidrivers csinodes volumeattachments"),
	allow(read, "scheduling.k8s.io", "priorityclasses"),
	allow(read, "node.k8s.io", "runtimeclasses"),
	allow(read, "coordination.k8s.io", "leases"),
	allow(read, "apiextensions.k8s.io", "customresourcedefinitions"),
	allow(read, "metrics.k8s.io", "nodes pods"),
}

func allow(verbs, group, resources string) rbacv1.PolicyRule {
	return rbacv1.PolicyRule{Verbs: strings.Fields(verbs), APIGroups: []string{group}, Resources: strings.Fields(resources)}
}

func tenantRoleName(role v1.TenantRole) string { return "slipway:tenant:" + string(role) }

func ensureTenantRoles(ctx context.Context, c client.Client) error {
	for _, role := range tenantRoles {
		// Being stopped half way is no failure.
		if err := ensureTenantRole(ctx, c, role.name); err != nil && ctx.Err() == nil {
			return err
		}
	}
	return nil
}

func ensureTenantRole(ctx context.Context, c client.Client, name v1.TenantRole) error {
	var rules []rbacv1.PolicyRule
	for _, role := range tenantRoles {
		if rules = append(rules, role.adds...); role.name == name {
			return ensureRole(ctx, c, tenantRoleName(name), rules)
		}
	}
	return refusal(fmt.Sprintf("there is no role %q; run the Slipway that stored the request", name))
}

// ensureRole writes a ClusterRole only if it differs, and undoes whatever was added to it.
func ensureRole(ctx context.Context, c client.Client, name string, rules []rbacv1.PolicyRule) error {
	err := again.OnRace(func() error {
		role := &rbacv1.ClusterRole{ObjectMeta: metav1.ObjectMeta{Name: name}}
		_, err := controllerutil.CreateOrUpdate(ctx, c, role, func() error {
			role.Rules, role.AggregationRule = (&rbacv1.ClusterRole{Rules: rules}).DeepCopy().Rules, nil
			return nil
		})
		return err
	})
	if err != nil {
		return fmt.Errorf("installing the ClusterRole %s: %w", name, err)
	}
	return nil
}

func roleRef(name string) rbacv1.RoleRef {
	return rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: "ClusterRole", Name: name}
}
