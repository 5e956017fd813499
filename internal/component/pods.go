package component

import (
	"errors"
	"fmt"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	clusterctlv1 "sigs.k8s.io/cluster-api/cmd/clusterctl/api/v1alpha3"
)

// injectAnnotation would have a cluster's cert-manager write over Slipway's authority.
const injectAnnotation = "cert-manager.io/inject-ca-from"

// CompanionKinds come and go with a manager's pods.
var CompanionKinds = []schema.GroupVersionKind{
	corev1.SchemeGroupVersion.WithKind("Service"), policyv1.SchemeGroupVersion.WithKind("PodDisruptionBudget"),
	networkingv1.SchemeGroupVersion.WithKind("NetworkPolicy"),
}

// Pods is what runs a part in a cluster.
type Pods struct {
	Deployments []appsv1.Deployment `json:"deployments"`
	// Companions are of CompanionKinds.
	Companions []*unstructured.Unstructured `json:"companions,omitempty"`
	// Certificates are those that its manifest asks of cert-manager.
	Certificates []Certificate `json:"certificates,omitempty"`
	// Inventory is clusterctl's record of it, if it is a provider.
	Inventory *clusterctlv1.Provider `json:"inventory,omitempty"`
}

// Certificate is a Secret that a server expects.
type Certificate struct {
	Namespace string   `json:"namespace"`
	Secret    string   `json:"secret"`
	Hosts     []string `json:"hosts"`
}

// SplitPods is Split for a cluster, which needs neither cert-manager nor Prometheus' operator.
func SplitPods(_ string, objects []unstructured.Unstructured) (Part, error) {
	part := Part{Pods: &Pods{}}
	for i := range objects {
		object := &objects[i]
		unstructured.RemoveNestedField(object.Object, "metadata", "annotations", injectAnnotation)
		switch kind := object.GroupVersionKind(); {
		case needsNoPod(kind):
			part.Objects = append(part.Objects, object)
		case slices.Contains(CompanionKinds, kind):
			part.Pods.Companions = append(part.Pods.Companions, object)
		case kind.Kind == "Deployment":
			if err := decodeInto(&part.Pods.Deployments, object); err != nil {
				return Part{}, fmt.Errorf("%s %s: %w", kind.Kind, object.GetName(), err)
			}
		case kind.GroupKind() == schema.GroupKind{Group: "cert-manager.io", Kind: "Certificate"}:
			secret, _, _ := unstructured.NestedString(object.Object, "spec", "secretName")
			hosts, _, _ := unstructured.NestedStringSlice(object.Object, "spec", "dnsNames")
			part.Pods.Certificates = append(part.Pods.Certificates, Certificate{Namespace: object.GetNamespace(), Secret: secret, Hosts: hosts})
		case !slices.Contains(podGroups, kind.Group):
			return Part{}, fmt.Errorf("it has a %s, %s, which Slipway does not install; install it with clusterctl, and it is adopted", kind.Kind, object.GetName())
		}
	}
	if len(part.Pods.Deployments) == 0 {
		return Part{}, errors.New("it has no Deployment")
	}
	return part, nil
}

// Container is one of a Deployment's own, not a copy.
type Container struct {
	*corev1.Container
	// IsManager tells the one that a pin's image replaces from its helpers.
	IsManager bool
}

// Containers lists those of all the Deployments.
func (p *Pods) Containers() (all []Container) {
	for _, deployment := range p.Deployments {
		pod := deployment.Spec.Template.Spec
		for i := range pod.Containers {
			all = append(all, Container{&pod.Containers[i], pod.Containers[i].Name == managerContainer || len(pod.Containers) == 1})
		}
		for i := range pod.InitContainers {
			all = append(all, Container{Container: &pod.InitContainers[i]})
		}
	}
	return all
}
