package install

import (
	"context"
	"fmt"
	"path"
	"slices"

	"k8s.io/apiextensions-apiserver/pkg/apihelpers"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/slipway-k8s/slipway/internal/component"
	"github.com/slipway-k8s/slipway/internal/stack"
)

// Obstacle says why a component cannot give way to a release without leaving a
// stored object unread, or returns "". With no release, what is built in takes its place.
func (r Releases) Obstacle(ctx context.Context, name string, next *component.Release) (string, error) {
	coming := crdsOf(next)
	for crd := range coming {
		if isBuiltIn(crd) && (name != stack.Core || !isClusterAPI(schema.ParseGroupResource(crd))) {
			return fmt.Sprintf("%s brings the CRD %s, which is not its own", name, crd), nil
		}
	}
	present, err := r.installed(ctx, component.CRDKind, name)
	if err != nil {
		return "", err
	}
	for _, object := range present {
		live, err := r.crd(ctx, object.Name)
		if err != nil {
			return "", err
		}
		if isBuiltIn(live.Name) || slices.Contains(versionsOf(coming[live.Name]), storedKind(live).Version) {
			continue
		}
		switch example, err := r.example(ctx, live.Name); {
		case err != nil:
			return "", err
		case example != "" && coming[live.Name] == nil:
			return fmt.Sprintf("%s exists, and nothing would serve its kind; delete it first, or keep %s as it is", example, name), nil
		case example != "":
			return fmt.Sprintf("%s is stored as %s, which %s %s does not have; go through a release that has it", example, storedKind(live).Version, name, next.Version), nil
		}
	}
	return "", nil
}

// Migrate stores anew the objects that may be held in a version which a release
// drops. That takes the conversion webhook of the release that still runs.
func (r Releases) Migrate(ctx context.Context, next *component.Release) error {
	for name, coming := range crdsOf(next) {
		live, err := r.crd(ctx, name)
		if client.IgnoreNotFound(err) != nil {
			return err
		}
		kind := storedKind(live)
		if !slices.ContainsFunc(live.Status.StoredVersions, func(v string) bool { return v != kind.Version && !slices.Contains(versionsOf(coming), v) }) {
			continue
		}
		objects := listOf(kind)
		if err := r.Client.List(ctx, objects); err != nil {
			return fmt.Errorf("listing %s: %w", name, err)
		}
		for i := range objects.Items {
			// The API server writes whenever the stored bytes would differ.
			if err := r.Client.Patch(ctx, &objects.Items[i], client.RawPatch(types.MergePatchType, []byte("{}"))); client.IgnoreNotFound(err) != nil {
				return fmt.Errorf("storing %s %s as %s: %w", kind.Kind, objects.Items[i].GetName(), kind.Version, err)
			}
		}
		live.Status.StoredVersions = []string{kind.Version}
		if err := r.Client.Status().Update(ctx, live); err != nil {
			return fmt.Errorf("recording that all %s are stored as %s: %w", name, kind.Version, err)
		}
	}
	return nil
}

// keepStorageVersion has a CRD store what the live one does, if it serves that. It reports whether that is a change.
func keepStorageVersion(crd, live *unstructured.Unstructured) bool {
	had, versions := versionEntries(live), versionEntries(crd)
	stored := slices.IndexFunc(had, func(version map[string]any) bool { return version["storage"] == true })
	if stored < 0 {
		return false
	}
	same := slices.IndexFunc(versions, func(version map[string]any) bool { return version["name"] == had[stored]["name"] })
	if same < 0 || versions[same]["served"] != true || versions[same]["storage"] == true {
		return false
	}
	for i, version := range versions {
		version["storage"] = i == same
	}
	return true
}

// keepStoredVersions adds to a CRD, unserved, each version that the live one has stored. The API server insists.
func keepStoredVersions(crd, live *unstructured.Unstructured) {
	stored, _, _ := unstructured.NestedStringSlice(live.Object, "status", "storedVersions")
	versions, _, _ := unstructured.NestedSlice(crd.Object, "spec", "versions")
	defined := versionsOf(crd)
	for _, version := range versionEntries(live) {
		if name, _ := version["name"].(string); slices.Contains(stored, name) && !slices.Contains(defined, name) {
			version["served"], version["storage"] = false, false
			versions = append(versions, version)
		}
	}
	_ = unstructured.SetNestedSlice(crd.Object, versions, "spec", "versions")
}

func crdsOf(release *component.Release) map[string]*unstructured.Unstructured {
	crds := map[string]*unstructured.Unstructured{}
	if release != nil {
		for _, crd := range release.CRDs() {
			crds[crd.GetName()] = crd
		}
	}
	return crds
}

// versionEntries returns a CRD's own entries, not copies. A nil CRD has none.
func versionEntries(crd *unstructured.Unstructured) (entries []map[string]any) {
	if crd == nil {
		return nil
	}
	field, _, _ := unstructured.NestedFieldNoCopy(crd.Object, "spec", "versions")
	versions, _ := field.([]any)
	for _, version := range versions {
		if entry, ok := version.(map[string]any); ok {
			entries = append(entries, entry)
		}
	}
	return entries
}

func versionsOf(crd *unstructured.Unstructured) (names []string) {
	for _, entry := range versionEntries(crd) {
		name, _ := entry["name"].(string)
		names = append(names, name)
	}
	return names
}

func (r Releases) crd(ctx context.Context, name string) (*apiextensionsv1.CustomResourceDefinition, error) {
	crd := &apiextensionsv1.CustomResourceDefinition{}
	return crd, r.Client.Get(ctx, client.ObjectKey{Name: name}, crd)
}

func storedKind(crd *apiextensionsv1.CustomResourceDefinition) schema.GroupVersionKind {
	// A CRD that the API server has taken has one.
	version, _ := apihelpers.GetCRDStorageVersion(crd)
	return schema.GroupVersionKind{Group: crd.Spec.Group, Version: version, Kind: crd.Spec.Names.Kind}
}

func listOf(kind schema.GroupVersionKind) *unstructured.UnstructuredList {
	list := &unstructured.UnstructuredList{}
	list.SetGroupVersionKind(kind.GroupVersion().WithKind(kind.Kind + "List"))
	return list
}

// example names one object of a CRD, or returns "" if there is none.
func (r Releases) example(ctx context.Context, name string) (string, error) {
	crd, err := r.crd(ctx, name)
	if err != nil {
		return "", err
	}
	objects := listOf(storedKind(crd))
	if err := r.Client.List(ctx, objects, client.Limit(1)); err != nil || len(objects.Items) == 0 {
		return "", err
	}
	return crd.Spec.Names.Kind + " " + path.Join(objects.Items[0].GetNamespace(), objects.Items[0].GetName()), nil
}
