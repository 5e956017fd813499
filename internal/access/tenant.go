package access

import (
	"context"
	"crypto/ecdsa"
	"fmt"
	"time"

	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apiserver/pkg/authentication/serviceaccount"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/access/credential"
)

const accountPrefix = "slipway-access-"

// tenantIssuer gives each credential a ServiceAccount and a RoleBinding of its own.
type tenantIssuer struct{ live client.Client }

// accountName comes from the UID, so that nobody can choose a name that already has rights.
func accountName(access client.Object) string { return accountPrefix + string(access.GetUID()) }

func tenantUser(access client.Object) string {
	return serviceaccount.MakeUsername(access.GetNamespace(), accountName(access))
}

func accountOf(access *v1.TenantAccess) (*corev1.ServiceAccount, *rbacv1.RoleBinding) {
	metadata := metav1.ObjectMeta{
		Namespace: access.Namespace, Name: accountName(access),
		OwnerReferences: []metav1.OwnerReference{*metav1.NewControllerRef(access, v1.GroupVersion.WithKind(v1.KindTenantAccess))},
	}
	return &corev1.ServiceAccount{ObjectMeta: metadata}, &rbacv1.RoleBinding{
		ObjectMeta: *metadata.DeepCopy(), RoleRef: roleRef(tenantRoleName(access.Spec.Role)),
		Subjects: []rbacv1.Subject{{Kind: rbacv1.ServiceAccountKind, Namespace: metadata.Namespace, Name: metadata.Name}},
	}
}

func (i tenantIssuer) issue(ctx context.Context, access *v1.TenantAccess, key *ecdsa.PublicKey, expires time.Time) error {
	if err := ensureTenantRole(ctx, i.live, access.Spec.Role); err != nil {
		return err
	}
	account, binding := accountOf(access)
	for _, object := range []client.Object{account, binding} {
		if err := client.IgnoreAlreadyExists(i.live.Create(ctx, object)); err != nil {
			return fmt.Errorf("making the account: %w", err)
		}
	}
	// A token that has to be longer than asked ends with its account all the same.
	seconds := max(int64(time.Until(expires).Seconds())+1, v1.MinAccessSeconds)
	token := &authenticationv1.TokenRequest{Spec: authenticationv1.TokenRequestSpec{ExpirationSeconds: &seconds}}
	if err := i.live.SubResource("token").Create(ctx, account, token); err != nil {
		return fmt.Errorf("asking for a token: %w", err)
	}
	sealed, err := credential.Seal(key, token.Status.Token)
	if err != nil {
		return err
	}
	access.Status.User, access.Status.SealedToken = tenantUser(access), sealed
	// An API server may have a shorter limit of its own.
	access.Status.ExpiresAt = &metav1.Time{Time: earlier(expires, token.Status.ExpirationTimestamp.Time)}
	return nil
}

// revoke takes the binding first, since the API server trusts a token that it has seen for some seconds more.
func (i tenantIssuer) revoke(ctx context.Context, access *v1.TenantAccess) error {
	account, binding := accountOf(access)
	if err := client.IgnoreNotFound(i.live.Delete(ctx, binding)); err != nil {
		return err
	}
	return client.IgnoreNotFound(i.live.Delete(ctx, account))
}
