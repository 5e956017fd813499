package store

import (
	"fmt"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes/scheme"
)

// Object is a typed Kubernetes object.
type Object interface {
	metav1.Object
	runtime.Object
}

// Kind is a kind of object that a simulated cluster holds.
type Kind struct {
	schema.GroupVersionKind
	Resource   string
	ShortName  string
	Namespaced bool
}

// The kinds that the simulator itself looks up.
var (
	Nodes               = Kind{corev1.SchemeGroupVersion.WithKind("Node"), "nodes", "no", false}
	Namespaces          = Kind{corev1.SchemeGroupVersion.WithKind("Namespace"), "namespaces", "ns", false}
	Pods                = Kind{corev1.SchemeGroupVersion.WithKind("Pod"), "pods", "po", true}
	Budgets             = Kind{policyv1.SchemeGroupVersion.WithKind("PodDisruptionBudget"), "poddisruptionbudgets", "pdb", true}
	ClusterRoleBindings = Kind{rbacv1.SchemeGroupVersion.WithKind("ClusterRoleBinding"), "clusterrolebindings", "", false}
)

// Kinds lists every kind. To serve another of client-go's, add it here.
var Kinds = []Kind{
	Nodes, Namespaces, Pods, Budgets, ClusterRoleBindings,
	{corev1.SchemeGroupVersion.WithKind("ConfigMap"), "configmaps", "cm", true},
	{corev1.SchemeGroupVersion.WithKind("Secret"), "secrets", "", true},
	{corev1.SchemeGroupVersion.WithKind("Service"), "services", "svc", true},
	{corev1.SchemeGroupVersion.WithKind("ServiceAccount"), "serviceaccounts", "sa", true},
	{corev1.SchemeGroupVersion.WithKind("PersistentVolume"), "persistentvolumes", "pv", false},
	{corev1.SchemeGroupVersion.WithKind("PersistentVolumeClaim"), "persistentvolumeclaims", "pvc", true},
	{appsv1.SchemeGroupVersion.WithKind("Deployment"), "deployments", "deploy", true},
	{appsv1.SchemeGroupVersion.WithKind("DaemonSet"), "daemonsets", "ds", true},
	{rbacv1.SchemeGroupVersion.WithKind("ClusterRole"), "clusterroles", "", false},
	{rbacv1.SchemeGroupVersion.WithKind("Role"), "roles", "", true},
	{rbacv1.SchemeGroupVersion.WithKind("RoleBinding"), "rolebindings", "", true},
	{storagev1.SchemeGroupVersion.WithKind("StorageClass"), "storageclasses", "sc", false},
	{storagev1.SchemeGroupVersion.WithKind("VolumeAttachment"), "volumeattachments", "", false},
}

// New returns an empty object of the kind.
func (k Kind) New() Object {
	object, err := scheme.Scheme.New(k.GroupVersionKind)
	if err != nil {
		panic(fmt.Sprintf("store: Kinds holds a kind that client-go lacks: %v", err))
	}
	object.GetObjectKind().SetGroupVersionKind(k.GroupVersionKind)
	return object.(Object)
}

// GroupResource names the kind in errors.
func (k Kind) GroupResource() schema.GroupResource {
	return schema.GroupResource{Group: k.Group, Resource: k.Resource}
}

func kindOf(object Object) (Kind, error) {
	registered, _, err := scheme.Scheme.ObjectKinds(object)
	if err != nil {
		return Kind{}, err
	}
	for _, kind := range Kinds {
		if kind.GroupVersionKind == registered[0] {
			return kind, nil
		}
	}
	return Kind{}, fmt.Errorf("a simulated cluster holds no %s", registered[0].Kind)
}
