package kubeapi

import (
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/version"

	"github.com/slipway-k8s/slipway/internal/simulator/store"
)

// describe answers the paths that are about the server and not about objects.
func (h Handler) describe(w http.ResponseWriter, r *http.Request) error {
	var answer any
	switch path := strings.Trim(r.URL.Path, "/"); path {
	case "healthz", "livez", "readyz":
		_, _ = io.WriteString(w, "ok")
		return nil
	case "metrics":
		h.writeMetrics(w)
		return nil
	case "":
		answer = metav1.RootPaths{Paths: []string{"/api", "/apis", "/healthz", "/livez", "/metrics", "/readyz", "/version"}}
	case "version":
		v := h.Cluster.Version()
		answer = version.Info{Major: fmt.Sprint(v.Major()), Minor: fmt.Sprint(v.Minor()), GitVersion: "v" + v.String(), Platform: "simulated"}
	case "api":
		answer = metav1.APIVersions{TypeMeta: coreType("APIVersions"), Versions: []string{"v1"}}
	case "apis":
		answer = groups()
	default:
		resources := resourcesAt(path)
		if len(resources.APIResources) == 0 {
			return errNoSuchPath
		}
		answer = resources
	}
	writeJSON(w, http.StatusOK, answer)
	return nil
}

func groups() metav1.APIGroupList {
	list := metav1.APIGroupList{TypeMeta: coreType("APIGroupList")}
	for _, kind := range store.Kinds {
		if kind.Group != "" && !slices.ContainsFunc(list.Groups, func(group metav1.APIGroup) bool { return group.Name == kind.Group }) {
			only := metav1.GroupVersionForDiscovery{GroupVersion: kind.GroupVersion().String(), Version: kind.Version}
			list.Groups = append(list.Groups, metav1.APIGroup{Name: kind.Group, Versions: []metav1.GroupVersionForDiscovery{only}, PreferredVersion: only})
		}
	}
	return list
}

func resourcesAt(path string) metav1.APIResourceList {
	list := metav1.APIResourceList{TypeMeta: coreType("APIResourceList")}
	for _, kind := range store.Kinds {
		if pathOf(kind.GroupVersion()) != path {
			continue
		}
		list.GroupVersion = kind.GroupVersion().String()
		list.APIResources = append(list.APIResources, metav1.APIResource{
			Name: kind.Resource, SingularName: strings.ToLower(kind.Kind), ShortNames: strings.Fields(kind.ShortName),
			Kind: kind.Kind, Namespaced: kind.Namespaced, Verbs: []string{"create", "delete", "get", "list", "patch", "update", "watch"},
		})
		if hasStatus(kind) {
			list.APIResources = append(list.APIResources, metav1.APIResource{
				Name: kind.Resource + "/status", Kind: kind.Kind, Namespaced: kind.Namespaced, Verbs: []string{"get", "patch", "update"},
			})
		}
		if kind == store.Pods {
			list.APIResources = append(list.APIResources, metav1.APIResource{
				Name: "pods/eviction", Group: "policy", Version: "v1", Kind: "Eviction", Namespaced: true, Verbs: []string{"create"},
			})
		}
	}
	return list
}

func pathOf(groupVersion schema.GroupVersion) string {
	if groupVersion.Group == "" {
		return "api/" + groupVersion.String()
	}
	return "apis/" + groupVersion.String()
}
