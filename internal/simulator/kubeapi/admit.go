package kubeapi

import (
	"crypto/x509/pkix"
	"fmt"
	"net/http"
	"slices"

	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/slipway-k8s/slipway/internal/simulator/store"
)

var administratorGroups = []string{"system:masters", "kubeadm:cluster-admins"}

// admit lets in administrators only. Roles are not enforced, so anyone else
// would have more rights here than in a real cluster.
func (h Handler) admit(r *http.Request) error {
	if r.TLS == nil || len(r.TLS.VerifiedChains) == 0 {
		return apierrors.NewUnauthorized("Unauthorized")
	}
	if r.Header.Get("Impersonate-User") != "" {
		return forbidden("a simulated cluster enforces no roles, so it lets nobody be impersonated")
	}
	user := r.TLS.VerifiedChains[0][0].Subject
	if slices.ContainsFunc(user.Organization, func(group string) bool { return slices.Contains(administratorGroups, group) }) {
		return nil
	}
	return h.Store.View(func(tx *store.Tx) error {
		bindings, err := tx.List(store.ClusterRoleBindings, "")
		if err != nil || slices.ContainsFunc(bindings, func(binding store.Object) bool {
			return makesAdministrator(binding.(*rbacv1.ClusterRoleBinding), user)
		}) {
			return err
		}
		return forbidden("User %q is not an administrator, and a simulated cluster admits nobody else; bind it to the ClusterRole cluster-admin", user.CommonName)
	})
}

func makesAdministrator(binding *rbacv1.ClusterRoleBinding, user pkix.Name) bool {
	return binding.RoleRef.Kind == "ClusterRole" && binding.RoleRef.Name == "cluster-admin" &&
		slices.ContainsFunc(binding.Subjects, func(subject rbacv1.Subject) bool {
			return subject.Kind == rbacv1.UserKind && subject.Name == user.CommonName ||
				subject.Kind == rbacv1.GroupKind && slices.Contains(user.Organization, subject.Name)
		})
}

func forbidden(format string, args ...any) error {
	return apierrors.NewForbidden(schema.GroupResource{}, "", fmt.Errorf(format, args...))
}
