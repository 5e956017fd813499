package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/operate"
)

// heldCredential is an item of "kubeconfig --list -o".
type heldCredential struct {
	Name      string        `json:"name"`
	Cluster   string        `json:"cluster,omitempty"`
	Role      v1.TenantRole `json:"role"`
	User      string        `json:"user"`
	Requester string        `json:"requester"`
	ExpiresAt *metav1.Time  `json:"expiresAt"`
	// Revoking is set while the manager has yet to take the rights away.
	Revoking bool `json:"revoking,omitempty"`

	access v1.Access
}

// credentials lists those that are issued and can be revoked.
func (m *manager) credentials(ctx context.Context, ofTenants bool) (held []heldCredential, err error) {
	var list client.ObjectList = &v1.ClusterAccessList{}
	if ofTenants {
		list = &v1.TenantAccessList{}
	}
	if err := m.List(ctx, list, client.InNamespace(m.Namespace)); err != nil {
		return nil, err
	}
	err = meta.EachListItem(list, func(item runtime.Object) error {
		access := item.(v1.Access)
		c := heldCredential{
			Name: access.GetName(), User: access.Answer().User, Requester: access.Request().Requester,
			ExpiresAt: access.Answer().ExpiresAt, Revoking: access.GetDeletionTimestamp() != nil, access: access,
		}
		switch access := access.(type) {
		case *v1.ClusterAccess:
			c.Cluster, c.Role = access.Spec.Cluster, v1.RoleInspector
		case *v1.TenantAccess:
			c.Role = access.Spec.Role
		}
		if access.Revocable() && c.ExpiresAt != nil {
			held = append(held, c)
		}
		return nil
	})
	return held, err
}

func (a *app) listCredentials(ctx context.Context, o kubeconfigOptions) error {
	m, err := a.connect()
	if err != nil {
		return err
	}
	held, err := m.credentials(ctx, o.manager)
	if err != nil {
		return err
	}
	if len(o.args) > 0 {
		_, cluster, err := a.namedCluster(ctx, o.args)
		if err != nil {
			return err
		}
		held = slices.DeleteFunc(held, func(c heldCredential) bool { return c.Cluster != cluster.Name })
	}
	if *o.output != "" {
		return a.encode(*o.output, orEmpty(held))
	}
	if len(held) == 0 {
		a.sayf("There are no such credentials in namespace %s.", m.Namespace)
		return nil
	}
	rows := [][]string{{"NAME", "FOR", "ROLE", "EXPIRES", "STATUS", "REQUESTER"}}
	for _, c := range held {
		scope := "cluster/" + c.Cluster
		if o.manager {
			scope = "namespace/" + m.Namespace
		}
		rows = append(rows, []string{c.Name, scope, string(c.Role), c.ExpiresAt.UTC().Format(time.RFC3339), operate.ProgressOf(c.access), c.Requester})
	}
	a.printTable(rows)
	return nil
}

func revokeCommand(access v1.Access) string {
	command := "slipway kubeconfig"
	if _, ofTenant := access.(*v1.TenantAccess); ofTenant {
		command += " --manager"
	}
	return fmt.Sprintf("%s -n %s --revoke %s", command, access.GetNamespace(), access.GetName())
}

// revokeCredential returns once the rights are gone.
func (a *app) revokeCredential(ctx context.Context, o kubeconfigOptions) error {
	m, err := a.connect()
	if err != nil {
		return err
	}
	held, err := m.credentials(ctx, o.manager)
	if err != nil {
		return err
	}
	i := slices.IndexFunc(held, func(c heldCredential) bool { return c.Name == o.revoke })
	if i < 0 {
		return fmt.Errorf("namespace %s has no such credential as %s; --list shows those of clusters, and --list --manager those of tenants", m.Namespace, finding.Quote(o.revoke))
	}
	access := held[i].access
	if err := client.IgnoreNotFound(m.Delete(ctx, access)); err != nil {
		return err
	}
	err = wait.PollUntilContextTimeout(ctx, operate.AccessPollEvery, operate.AccessTimeout, false, func(ctx context.Context) (bool, error) {
		err := m.Get(ctx, client.ObjectKeyFromObject(access), access)
		// A tenant's admin may have revoked the very credential that is in use.
		if apierrors.IsNotFound(err) || o.manager && (apierrors.IsForbidden(err) || apierrors.IsUnauthorized(err)) {
			return true, nil
		}
		return false, err
	})
	if errors.Is(err, context.DeadlineExceeded) {
		return fmt.Errorf("%s may still work, and the manager keeps trying to revoke it: %s", o.revoke, operate.ProgressOf(access))
	} else if err != nil {
		return err
	}
	a.printf("%s revoked", o.revoke)
	return nil
}
