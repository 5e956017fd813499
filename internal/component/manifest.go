package component

import (
	"fmt"
	"slices"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// The kinds that are installed from a manifest.
var (
	CRDKind       = apiextensionsv1.SchemeGroupVersion.WithKind("CustomResourceDefinition")
	NamespaceKind = corev1.SchemeGroupVersion.WithKind("Namespace")
	// WebhookKinds need the manager to be up.
	WebhookKinds = []schema.GroupVersionKind{
		admissionv1.SchemeGroupVersion.WithKind("MutatingWebhookConfiguration"),
		admissionv1.SchemeGroupVersion.WithKind("ValidatingWebhookConfiguration"),
	}
	// PlainKinds are stored as they come.
	PlainKinds = []schema.GroupVersionKind{
		corev1.SchemeGroupVersion.WithKind("ServiceAccount"), corev1.SchemeGroupVersion.WithKind("ConfigMap"), corev1.SchemeGroupVersion.WithKind("Secret"),
		rbacv1.SchemeGroupVersion.WithKind("Role"), rbacv1.SchemeGroupVersion.WithKind("RoleBinding"),
		rbacv1.SchemeGroupVersion.WithKind("ClusterRole"), rbacv1.SchemeGroupVersion.WithKind("ClusterRoleBinding"),
		admissionv1.SchemeGroupVersion.WithKind("ValidatingAdmissionPolicy"), admissionv1.SchemeGroupVersion.WithKind("ValidatingAdmissionPolicyBinding"),
	}
)

// podGroups hold what only matters around a pod: its certificate, its monitoring and its limits.
var podGroups = []string{"cert-manager.io", "monitoring.coreos.com", "networking.k8s.io", "policy"}

// manifest is a release's objects, with those that describe its manager decoded.
type manifest struct {
	deployments []appsv1.Deployment
	services    []corev1.Service
	secrets     []corev1.Secret
	configMaps  []corev1.ConfigMap
	// webhookService is the Service that its webhooks name, if it has any.
	webhookService *admissionv1.ServiceReference
}

// Split takes the manager out of a manifest. What is left can be installed without pods.
func Split(name string, objects []unstructured.Unstructured) (Part, error) {
	var part Part
	var m manifest
	for i := range objects {
		object := &objects[i]
		if err := m.read(object); err != nil {
			return Part{}, fmt.Errorf("%s %s: %w", object.GetKind(), object.GetName(), err)
		}
		switch kind := object.GroupVersionKind(); {
		case needsNoPod(kind):
			part.Objects = append(part.Objects, object)
		case kind.Kind != "Deployment" && kind.Kind != "Service" && !slices.Contains(podGroups, kind.Group):
			return Part{}, fmt.Errorf("it has a %s, %s, which the embedded plane cannot serve", kind.Kind, object.GetName())
		}
	}
	if len(m.deployments) != 1 {
		return Part{}, fmt.Errorf("it has %d Deployments, and the embedded plane runs exactly one manager for a provider", len(m.deployments))
	}
	var err error
	part.Manager, err = m.manager(name)
	return part, err
}

func needsNoPod(kind schema.GroupVersionKind) bool {
	return kind == CRDKind || kind == NamespaceKind || slices.Contains(WebhookKinds, kind) || slices.Contains(PlainKinds, kind)
}

func (m *manifest) read(object *unstructured.Unstructured) error {
	switch object.GetKind() {
	case "Deployment":
		return decodeInto(&m.deployments, object)
	case "Service":
		return decodeInto(&m.services, object)
	case "Secret":
		return decodeInto(&m.secrets, object)
	case "ConfigMap":
		return decodeInto(&m.configMaps, object)
	}
	return eachWebhook(object, func(client map[string]any) error {
		var config admissionv1.WebhookClientConfig
		service, _ := client["service"].(map[string]any)
		// The placeholder in caBundle is often not Base64.
		if err := runtime.DefaultUnstructuredConverter.FromUnstructured(map[string]any{"service": service}, &config); err != nil {
			return err
		}
		if service != nil {
			m.webhookService = config.Service
		}
		return nil
	})
}

func decodeInto[T any](list *[]T, object *unstructured.Unstructured) error {
	var typed T
	err := runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &typed)
	*list = append(*list, typed)
	return err
}
