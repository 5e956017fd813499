package controller

import (
	"context"
	"errors"
	"fmt"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/autoscaler"
)

// grant gives a cluster's autoscaler its rights, after the policy that narrows them.
// It writes when they change, and once after each start of the manager.
func (r *autoscalerReconciler) grant(ctx context.Context, revision *v1.ClusterRevision) error {
	provider, _ := r.providers.For(&revision.Spec.Site)
	if provider == nil {
		return errors.New("a newer Slipway made this cluster")
	}
	key := client.ObjectKeyFromObject(revision)
	role, binding := autoscaler.Rights(key, &revision.Spec, provider.Render(&revision.Spec).MachineTemplateKind)
	for _, object := range []client.Object{role, binding} {
		if err := controllerutil.SetOwnerReference(revision, object, r.client.Scheme()); err != nil {
			return err
		}
	}
	if last, _ := r.granted.Load(key); last != nil && equality.Semantic.DeepEqual(last, role) {
		return nil
	}
	policy, policyBinding := autoscaler.Policy()
	for _, object := range []client.Object{policy, policyBinding, role, binding} {
		if err := r.put(ctx, object); err != nil {
			return fmt.Errorf("giving the autoscaler its rights: %w", err)
		}
	}
	r.granted.Store(key, role)
	return nil
}

func (r *autoscalerReconciler) put(ctx context.Context, object client.Object) error {
	kind, kindErr := r.client.GroupVersionKindFor(object)
	content, err := runtime.DefaultUnstructuredConverter.ToUnstructured(object)
	if err := errors.Join(kindErr, err); err != nil {
		return err
	}
	applied := &unstructured.Unstructured{Object: content}
	applied.SetGroupVersionKind(kind)
	return r.write(ctx, applied)
}

func (r *autoscalerReconciler) revoke(ctx context.Context, revision *v1.ClusterRevision) error {
	named := metav1.ObjectMeta{Namespace: revision.Namespace, Name: autoscaler.RoleName(revision.Spec.ID)}
	return errors.Join(
		client.IgnoreNotFound(r.client.Delete(ctx, &rbacv1.RoleBinding{ObjectMeta: named})),
		client.IgnoreNotFound(r.client.Delete(ctx, &rbacv1.Role{ObjectMeta: named})),
	)
}
