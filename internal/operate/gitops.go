package operate

import (
	"context"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/slipway-k8s/slipway/api/v1"
)

// gitOpsTools are known by a label or annotation that they set, or by their field managers.
var gitOpsTools = []struct {
	name           string
	keys, managers []string
}{
	{"Flux", []string{"kustomize.toolkit.fluxcd.io/name", "helm.toolkit.fluxcd.io/name"}, []string{"kustomize-controller", "helm-controller"}},
	{"Argo CD", []string{"argocd.argoproj.io/tracking-id", "argocd.argoproj.io/instance"}, []string{"argocd-controller", "argocd-application-controller"}},
	{"Helm", []string{"meta.helm.sh/release-name"}, nil},
}

func gitOpsOwner(object metav1.ObjectMeta) string {
	for _, tool := range gitOpsTools {
		if slices.ContainsFunc(tool.keys, func(key string) bool { return metav1.HasLabel(object, key) || metav1.HasAnnotation(object, key) }) ||
			slices.ContainsFunc(object.ManagedFields, func(entry metav1.ManagedFieldsEntry) bool { return slices.Contains(tool.managers, entry.Manager) }) {
			return tool.name
		}
	}
	return ""
}

// GitOpsOwner names the tool that keeps a cluster as its source says, if one does.
func (m *Manager) GitOpsOwner(ctx context.Context, cluster *v1.ManagedCluster) (string, error) {
	// What was fetched has no managed fields.
	var whole v1.ManagedCluster
	err := m.Get(ctx, client.ObjectKeyFromObject(cluster), &whole)
	return gitOpsOwner(whole.ObjectMeta), err
}
