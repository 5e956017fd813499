package install

import (
	"context"
	"fmt"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/component"
)

const (
	// componentLabel marks what was installed from a release. Nothing without it is ever removed.
	componentLabel = "slipway.dev/component"
	// releaseAnnotation names the release, so that a step which is repeated sends nothing.
	releaseAnnotation = "slipway.dev/release"
	// provisionalLabel marks a CRD that still has the storage version of the release before.
	provisionalLabel = "slipway.dev/provisional"
)

// Releases installs and removes the objects of upstream releases.
type Releases struct {
	// Client has no cache.
	Client client.Client
	Runner component.Runner
}

// Apply installs a release's objects, and reports whether all its kinds are served.
// Until Commit, objects are stored as before, so that the release before can still read them.
func (r Releases) Apply(ctx context.Context, release *component.Release) (served bool, _ error) {
	return r.applyAll(ctx, release, false)
}

// Commit gives the CRDs of what is installed their own storage versions.
func (r Releases) Commit(ctx context.Context, set []v1.Installed) error {
	var crds metav1.PartialObjectMetadataList
	crds.SetGroupVersionKind(component.CRDKind.GroupVersion().WithKind(component.CRDKind.Kind + "List"))
	if err := r.Client.List(ctx, &crds, client.HasLabels{provisionalLabel}); err != nil {
		return fmt.Errorf("listing CRDs: %w", err)
	}
	for _, installed := range set {
		if !slices.ContainsFunc(crds.Items, func(crd metav1.PartialObjectMetadata) bool {
			return crd.Annotations[releaseAnnotation] == installed.Release
		}) {
			continue
		}
		release, err := r.Runner.Load(installed.Release)
		if err == nil {
			_, err = r.applyAll(ctx, release, true)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (r Releases) applyAll(ctx context.Context, release *component.Release, final bool) (served bool, _ error) {
	served = true
	for _, part := range release.Parts {
		var endpoint component.Endpoint
		if part.Manager != nil || part.Pods != nil {
			var err error
			if endpoint, err = r.Runner.Endpoint(part); err != nil {
				return false, err
			}
		}
		for _, object := range part.Objects {
			object = endpoint.Point(object)
			if err := r.apply(ctx, release, object, final); err != nil {
				return false, fmt.Errorf("installing %s %s: %w", object.GetKind(), object.GetName(), err)
			}
			served = served && (object.GroupVersionKind() != component.CRDKind || isEstablished(object))
		}
	}
	return served, nil
}

// apply leaves the API server's answer in the object.
func (r Releases) apply(ctx context.Context, release *component.Release, object *unstructured.Unstructured, final bool) error {
	live := &unstructured.Unstructured{}
	live.SetGroupVersionKind(object.GroupVersionKind())
	if err := r.Client.Get(ctx, client.ObjectKeyFromObject(object), live); client.IgnoreNotFound(err) != nil {
		return err
	}
	if live.GetAnnotations()[releaseAnnotation] == release.ID && live.GetDeletionTimestamp() == nil && (!final || live.GetLabels()[provisionalLabel] == "") {
		object.Object = live.Object
		return nil
	}
	delete(object.Object, "status")
	object.SetCreationTimestamp(metav1.Time{})
	object.SetLabels(with(object.GetLabels(), componentLabel, release.Name))
	object.SetAnnotations(with(object.GetAnnotations(), releaseAnnotation, release.ID))
	if object.GroupVersionKind() == component.CRDKind {
		if !final && keepStorageVersion(object, live) {
			object.SetLabels(with(object.GetLabels(), provisionalLabel, "true"))
		}
		keepStoredVersions(object, live)
	} else if object.Object["aggregationRule"] != nil {
		// They are the aggregating controller's.
		delete(object.Object, "rules")
	}
	return r.Client.Apply(ctx, client.ApplyConfigurationFromUnstructured(object), client.FieldOwner(fieldOwner), client.ForceOwnership)
}

func with(values map[string]string, key, value string) map[string]string {
	if values == nil {
		values = map[string]string{}
	}
	values[key] = value
	return values
}

func isEstablished(crd *unstructured.Unstructured) bool {
	conditions, _, _ := unstructured.NestedSlice(crd.Object, "status", "conditions")
	return slices.ContainsFunc(conditions, func(condition any) bool {
		fields, _ := condition.(map[string]any)
		return fields["type"] == string(apiextensionsv1.Established) && fields["status"] == string(apiextensionsv1.ConditionTrue)
	})
}

// RemoveWebhooks takes away the admission webhooks of a component whose manager has stopped.
func (r Releases) RemoveWebhooks(ctx context.Context, name string) error {
	return r.prune(ctx, name, "", component.WebhookKinds)
}

// Prune removes what other releases of a component have left, which without a
// release is all. Namespaces stay, and so does a CRD of which an object exists.
func (r Releases) Prune(ctx context.Context, name, release string) error {
	return r.prune(ctx, name, release, slices.Concat(component.WebhookKinds, component.PlainKinds, []schema.GroupVersionKind{component.CRDKind}))
}

func (r Releases) prune(ctx context.Context, name, release string, kinds []schema.GroupVersionKind) error {
	for _, kind := range kinds {
		objects, err := r.installed(ctx, kind, name)
		if err != nil {
			return err
		}
		for _, object := range objects {
			if release != "" && object.Annotations[releaseAnnotation] == release {
				continue
			}
			if kind == component.CRDKind {
				if example, err := r.example(ctx, object.Name); isBuiltIn(object.Name) || example != "" || err != nil {
					continue
				}
			}
			object.SetGroupVersionKind(kind)
			if err := r.Client.Delete(ctx, &object); client.IgnoreNotFound(err) != nil {
				return fmt.Errorf("removing %s %s: %w", kind.Kind, object.Name, err)
			}
		}
	}
	return nil
}

// installed lists a component's objects of one kind.
func (r Releases) installed(ctx context.Context, kind schema.GroupVersionKind, name string) ([]metav1.PartialObjectMetadata, error) {
	var list metav1.PartialObjectMetadataList
	list.SetGroupVersionKind(kind.GroupVersion().WithKind(kind.Kind + "List"))
	if err := r.Client.List(ctx, &list, client.MatchingLabels{componentLabel: name}); err != nil {
		return nil, fmt.Errorf("listing the %ss of %s: %w", kind.Kind, name, err)
	}
	return list.Items, nil
}

// Owns reports whether Slipway installed an object, as its own or from a release.
func Owns(object metav1.Object) bool {
	return object.GetAnnotations()[sourceAnnotation] != "" || object.GetLabels()[componentLabel] != ""
}
