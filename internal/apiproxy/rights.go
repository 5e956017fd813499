package apiproxy

import (
	"cmp"
	"context"
	"time"

	authenticationv1 "k8s.io/api/authentication/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

const accountName = "agent"

// Login makes all that agents need in a manager, and returns a token for them. It can be repeated.
func Login(ctx context.Context, manager kubernetes.Interface, life time.Duration) (authenticationv1.TokenRequestStatus, error) {
	named, create := metav1.ObjectMeta{Name: accountName}, metav1.CreateOptions{}
	made := func(_ any, err error) error { return client.IgnoreAlreadyExists(err) }
	err := cmp.Or(
		made(manager.CoreV1().Namespaces().Create(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: Namespace}}, create)),
		made(manager.CoreV1().ConfigMaps(Namespace).Create(ctx, &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: routesName}}, create)),
		made(manager.CoreV1().ServiceAccounts(Namespace).Create(ctx, &corev1.ServiceAccount{ObjectMeta: named}, create)),
		made(manager.RbacV1().Roles(Namespace).Create(ctx, &rbacv1.Role{ObjectMeta: named, Rules: []rbacv1.PolicyRule{
			{APIGroups: []string{""}, Resources: []string{"configmaps"}, ResourceNames: []string{routesName}, Verbs: []string{"get"}},
			{APIGroups: []string{coordinationv1.GroupName}, Resources: []string{"leases"}, Verbs: []string{"create", "patch", "delete"}},
		}}, create)),
		made(manager.RbacV1().RoleBindings(Namespace).Create(ctx, &rbacv1.RoleBinding{
			ObjectMeta: named, RoleRef: rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: "Role", Name: accountName},
			Subjects: []rbacv1.Subject{{Kind: rbacv1.ServiceAccountKind, Namespace: Namespace, Name: accountName}},
		}, create)),
	)
	if err != nil {
		return authenticationv1.TokenRequestStatus{}, err
	}
	request := &authenticationv1.TokenRequest{Spec: authenticationv1.TokenRequestSpec{ExpirationSeconds: new(int64(life.Seconds()))}}
	answer, err := manager.CoreV1().ServiceAccounts(Namespace).CreateToken(ctx, accountName, request, create)
	return answer.Status, err
}
