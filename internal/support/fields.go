package support

import (
	"maps"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/sets"

	v1 "github.com/slipway-k8s/slipway/api/v1"
)

var (
	// freeForm are the fields of Slipway's kinds in which a user may write anything.
	freeForm = sets.New("content", "values", "extraArgs", "variables", "sshKeys")
	// plainSpec is all that is kept of another project's spec, which holds files, commands and whatever a patch put there.
	plainSpec = sets.New("clusterName", "replicas", "version", "paused", "providerID", "failureDomain", "address", "nodeName",
		"controlPlaneEndpoint", "controlPlaneRef", "infrastructureRef")
)

// strip takes out of an object each field that could hold a secret, and notes what users wrote there.
func (s secrets) strip(object *unstructured.Unstructured) {
	object.SetManagedFields(nil)
	// Talos's bootstrap provider keeps an administrator's key there.
	unstructured.RemoveNestedField(object.Object, "status", "talosConfig")
	// kubectl keeps a copy of the whole object in one.
	annotations := object.GetAnnotations()
	for key := range annotations {
		if domain, _, _ := strings.Cut(key, "/"); !isOurs(domain) || strings.Contains(key, "configuration") {
			annotations[key] = redacted
		}
	}
	object.SetAnnotations(annotations)

	if object.GroupVersionKind().Group == v1.GroupVersion.Group {
		s.stripFreeForm("", object.Object)
	} else if spec, ok := object.Object["spec"].(map[string]any); ok {
		maps.DeleteFunc(spec, func(field string, _ any) bool { return !plainSpec.Has(field) })
	}
}

func (s secrets) stripFreeForm(parent string, tree any) {
	switch tree := tree.(type) {
	case []any:
		for _, item := range tree {
			s.stripFreeForm(parent, item)
		}
	case map[string]any:
		for field, value := range tree {
			if freeForm.Has(field) || parent == "patches" && field == "value" {
				s.addTree(value)
				tree[field] = hidden(value)
			} else {
				s.stripFreeForm(field, value)
			}
		}
	}
}

// hidden keeps a map's own keys, which say what was set.
func hidden(value any) any {
	fields, ok := value.(map[string]any)
	if !ok {
		return redacted
	}
	for field := range fields {
		fields[field] = redacted
	}
	return fields
}

// isOurs reports whether an API group, or an annotation's domain, is Slipway's, Cluster API's or a provider's.
func isOurs(domain string) bool {
	return strings.HasSuffix("."+domain, "."+v1.GroupVersion.Group) || strings.HasSuffix("."+domain, ".cluster.x-k8s.io")
}

// scrubTree returns a decoded value with each of its strings scrubbed.
func scrubTree(tree any, scrub func(string) string) any {
	switch tree := tree.(type) {
	case string:
		return scrub(tree)
	case []any:
		for i := range tree {
			tree[i] = scrubTree(tree[i], scrub)
		}
	case map[string]any:
		for field := range tree {
			tree[field] = scrubTree(tree[field], scrub)
		}
	}
	return tree
}
