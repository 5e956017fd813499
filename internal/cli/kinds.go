package cli

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	v1 "github.com/slipway-k8s/slipway/api/v1"
)

// kindNamed reads a kind as people type it, in the singular or plural.
func kindNamed(word string) (string, bool) {
	kind, ok := map[string]string{
		"cluster": v1.KindManagedCluster, "managedcluster": v1.KindManagedCluster, "mc": v1.KindManagedCluster,
		"site": v1.KindSite, "stack": v1.KindStack,
		"image": v1.KindNodeImage, "nodeimage": v1.KindNodeImage,
		"template": v1.KindClusterTemplate, "clustertemplate": v1.KindClusterTemplate,
	}[strings.TrimSuffix(strings.ToLower(word), "s")]
	return kind, ok
}

// kindAndNames reads "[KIND] [NAME...]" and "KIND/NAME". The kind is a cluster unless given.
func kindAndNames(args []string) (string, []string) {
	if len(args) == 0 {
		return v1.KindManagedCluster, nil
	}
	if kind, ok := kindNamed(args[0]); ok {
		return kind, args[1:]
	}
	kind, name := splitKind(args[0], v1.KindManagedCluster)
	return kind, append([]string{name}, args[1:]...)
}

// splitKind reads "KIND/NAME". Anything else is a name of the fallback kind.
func splitKind(arg, fallback string) (kind, name string) {
	word, name, joined := strings.Cut(arg, "/")
	if kind, ok := kindNamed(word); ok && joined {
		return kind, name
	}
	return fallback, arg
}

// clusterName reads "NAME", "cluster NAME" or "cluster/NAME".
func clusterName(args []string) (string, error) {
	kind, names := kindAndNames(args)
	switch {
	case len(args) == 1 && len(names) == 0:
		return args[0], nil
	case kind != v1.KindManagedCluster || len(names) != 1:
		return "", refuse("give the name of one cluster; \"slipway get\" lists them")
	}
	return names[0], nil
}

// completeObjects completes "[KIND] [NAME...]".
func (a *app) completeObjects(cmd *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
	kind, given := kindAndNames(args)
	choices := slices.DeleteFunc(a.completions(cmd.Context(), kind), func(name string) bool { return slices.Contains(given, name) })
	if len(args) == 0 {
		choices = append(choices, "clusters", "sites", "images", "templates", "stack")
	}
	return choices, cobra.ShellCompDirectiveNoFileComp
}

// completeOne completes one name of a kind.
func (a *app) completeOne(kind string) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
		if len(args) > 0 {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		return a.completions(cmd.Context(), kind), cobra.ShellCompDirectiveNoFileComp
	}
}

// completions offers nothing rather than fail or keep the shell waiting.
func (a *app) completions(ctx context.Context, kind string) []string {
	m, err := a.connect()
	if err != nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	names, _ := m.Names(ctx, kind, m.Namespace)
	return names
}
