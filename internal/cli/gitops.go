package cli

import (
	"context"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/spec"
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

func (a *app) warnOfGitOps(ctx context.Context, m *manager, stored, next *v1.ManagedCluster) error {
	// What was fetched has no managed fields.
	var whole v1.ManagedCluster
	if err := m.Get(ctx, client.ObjectKeyFromObject(stored), &whole); err != nil {
		return err
	}
	switch owner := gitOpsOwner(whole.ObjectMeta); {
	case owner == "":
	case spec.SameSpec(stored, next):
		a.sayf("warning: %s owns %s, and its source will have no record of this", owner, label(spec.Ref(stored)))
	default:
		a.sayf("warning: %s owns %s, and may undo this\n  fix: make the same change in its source", owner, label(spec.Ref(stored)))
	}
	return nil
}
