package helm

import (
	"context"
	"fmt"
	"slices"
	"time"

	"helm.sh/helm/v4/pkg/kube"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/wait"
)

const (
	definitionKind = "CustomResourceDefinition.apiextensions.k8s.io"
	namespaceKind  = "Namespace"
	servedWithin   = time.Minute

	releaseNameKey      = "meta.helm.sh/release-name"
	releaseNamespaceKey = "meta.helm.sh/release-namespace"
)

// isLasting picks what is applied beside a release, and never deleted. CRDs and namespaces have to
// exist before their objects do, are often shared, and would take everyone's objects with them.
func isLasting(object *unstructured.Unstructured) bool {
	return kindOf(object) == definitionKind || kindOf(object) == namespaceKind
}

func (w *work) owns(live *unstructured.Unstructured) bool {
	marks := live.GetAnnotations()
	return marks[releaseNameKey] == w.Addon.Name && marks[releaseNamespaceKey] == w.Addon.Namespace
}

// ensureNamespaces makes the release's own, and those that the cloud's credentials go to.
func (w *work) ensureNamespaces(ctx context.Context, c *cluster) error {
	names := []string{w.Addon.Namespace}
	if w.Addon.CloudCredentials {
		all, _ := parse([]byte(w.Secret.Objects))
		for _, object := range all {
			names = append(names, w.namespaceOf(object))
		}
	}
	for _, name := range slices.Compact(names) {
		_, err := c.clients.CoreV1().Namespaces().Create(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name}}, metav1.CreateOptions{})
		if err != nil && !apierrors.IsAlreadyExists(err) {
			return fmt.Errorf("making namespace %s: %w", name, err)
		}
	}
	return nil
}

// applyFolder applies a chart's crds folder, which Helm would leave as it was first installed.
// Charts bring copies of other projects' CRDs there, so it leaves those that another release has.
func (w *work) applyFolder(ctx context.Context, c *cluster, folder objects) error {
	var free objects
	for _, object := range folder {
		live, err := c.find(ctx, object)
		if err != nil {
			return err
		}
		if live != nil && !w.owns(live) && live.GetAnnotations()[releaseNameKey] != "" {
			marks := live.GetAnnotations()
			records, err := c.clients.CoreV1().Secrets(marks[releaseNamespaceKey]).List(ctx, metav1.ListOptions{
				LabelSelector: labels.Set{"owner": "helm", "name": marks[releaseNameKey]}.String(), Limit: 1,
			})
			if err != nil {
				return err
			}
			if len(records.Items) > 0 {
				continue
			}
		}
		free = append(free, object)
	}
	return w.applyLasting(ctx, c, free)
}

// applyLasting also waits until new kinds are served.
func (w *work) applyLasting(ctx context.Context, c *cluster, lasting objects) error {
	var kinds []schema.GroupVersionKind
	for _, object := range lasting {
		options := metav1.ApplyOptions{FieldManager: fieldManager, Force: true}
		if kindOf(object) == namespaceKind {
			// Two add-ons that have one namespace must not undo each other's labels.
			options.FieldManager += "-" + w.Addon.Name
		}
		if isLasting(object) {
			object.SetNamespace("")
		}
		w.markAsKept(object)
		delete(object.Object, "status")
		client, err := c.clientFor(object)
		if err == nil {
			_, err = client.Apply(ctx, object.GetName(), object, options)
		}
		if err != nil {
			return fmt.Errorf("applying %s: %w", describe(object), err)
		}
		kinds = append(kinds, definedBy(object)...)
	}
	err := wait.PollUntilContextTimeout(ctx, pollEvery, servedWithin, true, func(context.Context) (bool, error) {
		kinds = slices.DeleteFunc(kinds, func(kind schema.GroupVersionKind) bool {
			_, err := c.mapper.RESTMapping(kind.GroupKind(), kind.Version)
			return err == nil
		})
		if len(kinds) > 0 {
			c.mapper.Reset()
		}
		return len(kinds) == 0, nil
	})
	if err != nil {
		return failed("", fmt.Sprintf("the cluster does not serve the new kind %s", kinds[0].GroupKind()), "see the status of its CRD")
	}
	return nil
}

// markAsKept lets Helm's command or Flux adopt an object when the release is handed over.
func (w *work) markAsKept(object *unstructured.Unstructured) {
	object.SetLabels(labels.Merge(object.GetLabels(), labels.Set{"app.kubernetes.io/managed-by": "Helm"}))
	marks := labels.Merge(object.GetAnnotations(), labels.Set{releaseNameKey: w.Addon.Name, releaseNamespaceKey: w.Addon.Namespace, kube.ResourcePolicyAnno: kube.KeepPolicy})
	delete(marks, "postrenderer.helm.sh/postrender-filename")
	object.SetAnnotations(marks)
}

func definedBy(object *unstructured.Unstructured) (kinds []schema.GroupVersionKind) {
	if kindOf(object) != definitionKind {
		return nil
	}
	spec, _ := object.Object["spec"].(fields)
	group, _, _ := unstructured.NestedString(spec, "group")
	kind, _, _ := unstructured.NestedString(spec, "names", "kind")
	for _, version := range listOf(spec, "versions") {
		if version["served"] == true {
			kinds = append(kinds, schema.GroupVersionKind{Group: group, Kind: kind, Version: fmt.Sprint(version["name"])})
		}
	}
	return kinds
}
