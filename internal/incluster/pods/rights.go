package pods

import (
	"context"
	"errors"
	"fmt"

	authorizationv1 "k8s.io/api/authorization/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/slipway-k8s/slipway/internal/component"
)

// account is the manager's own, as the chart has it.
const account = "slipway"

func (r *Runner) mayInstall(ctx context.Context) error {
	review := &authorizationv1.SelfSubjectAccessReview{Spec: authorizationv1.SelfSubjectAccessReviewSpec{
		ResourceAttributes: &authorizationv1.ResourceAttributes{Verb: "escalate", Group: rbacv1.GroupName, Resource: "clusterroles"},
	}}
	if err := r.Client.Create(ctx, review); err != nil || review.Status.Allowed {
		return err
	}
	return errors.New("this manager may not install providers; install it with clusterctl, or the manager again with --install-providers")
}

// grantKinds lets the manager look for objects of a release's kinds before a change, and store them anew.
// The role is named after the release's Secret, and lasts as long.
func (r *Runner) grantKinds(ctx context.Context, release *component.Release) error {
	named := metav1.ObjectMeta{Name: keyOf(release.ID).Name}
	role := &rbacv1.ClusterRole{ObjectMeta: named}
	for _, crd := range release.CRDs() {
		kind := schema.ParseGroupResource(crd.GetName())
		role.Rules = append(role.Rules, rbacv1.PolicyRule{Verbs: []string{"list", "patch"}, APIGroups: []string{kind.Group}, Resources: []string{kind.Resource}})
	}
	return r.apply(ctx, storedPurpose, role, &rbacv1.ClusterRoleBinding{
		ObjectMeta: named, RoleRef: rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: "ClusterRole", Name: named.Name},
		Subjects: []rbacv1.Subject{{Kind: rbacv1.ServiceAccountKind, Namespace: namespace, Name: account}},
	})
}

// revokeKinds gives up quietly once the manager may no longer install providers.
func (r *Runner) revokeKinds(ctx context.Context, name string) error {
	named := metav1.ObjectMeta{Name: name}
	for _, object := range []client.Object{&rbacv1.ClusterRoleBinding{ObjectMeta: named}, &rbacv1.ClusterRole{ObjectMeta: named}} {
		if err := r.Client.Delete(ctx, object); client.IgnoreNotFound(err) != nil && !apierrors.IsForbidden(err) {
			return fmt.Errorf("removing the role %s: %w", name, err)
		}
	}
	return nil
}
