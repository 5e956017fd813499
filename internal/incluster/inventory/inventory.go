// Package inventory reads and writes clusterctl's record of the providers in a cluster.
package inventory

import (
	"context"
	"fmt"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	clusterctlv1 "sigs.k8s.io/cluster-api/cmd/clusterctl/api/v1alpha3"
	"sigs.k8s.io/cluster-api/cmd/clusterctl/config"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/stack"
)

// OwnLabel marks what a manager in a cluster makes in order to run, with what it
// is for. Such an object means nothing to another manager, so no backup needs it.
const OwnLabel = v1.LabelRuns

// Inventory lists what others have installed.
type Inventory []clusterctlv1.Provider

// Read leaves out Slipway's own entries.
func Read(ctx context.Context, from client.Reader) (Inventory, error) {
	var list clusterctlv1.ProviderList
	if err := from.List(ctx, &list); err != nil && !meta.IsNoMatchError(err) && !apierrors.IsNotFound(err) {
		return nil, fmt.Errorf("reading clusterctl's inventory: %w", err)
	}
	return slices.DeleteFunc(list.Items, func(p clusterctlv1.Provider) bool { return metav1.HasLabel(p.ObjectMeta, OwnLabel) }), nil
}

// Adopted lists the components that Slipway knows, by name.
func (i Inventory) Adopted() (adopted []v1.Installed) {
	for _, provider := range i {
		name := stack.ComponentOf(provider.ProviderName, stack.Type(provider.Type))
		// Of Cluster API's three, the first speaks for all.
		if _, twice := stack.Find(adopted, name); name != "" && !twice && provider.Type == string(stack.Providers(name)[0].Type) {
			adopted = append(adopted, v1.Installed{Name: name, Version: provider.Version, Mode: v1.RunAdopted})
		}
	}
	slices.SortFunc(adopted, func(a, b v1.Installed) int { return strings.Compare(a.Name, b.Name) })
	return adopted
}

// CRD returns the inventory's own, as clusterctl would install it.
func CRD() (*unstructured.Unstructured, error) {
	crd := &unstructured.Unstructured{}
	return crd, yaml.Unmarshal(config.ClusterctlAPIManifest, crd)
}

// BuiltIn returns the entries of the built-in Cluster API, which keep "clusterctl init" from installing a second.
func BuiltIn(version string) (entries []*clusterctlv1.Provider) {
	for _, provider := range stack.Providers(stack.Core) {
		label := labelOf(provider)
		entries = append(entries, &clusterctlv1.Provider{
			ObjectMeta: metav1.ObjectMeta{Namespace: v1.CredentialsNamespace, Name: label, Labels: map[string]string{
				clusterv1.ProviderNameLabel:  label,
				clusterctlv1.ClusterctlLabel: "", clusterctlv1.ClusterctlCoreLabel: clusterctlv1.ClusterctlCoreLabelInventoryValue,
			}},
			ProviderName: provider.Name, Type: string(provider.Type), Version: version,
		})
	}
	return entries
}

func labelOf(provider stack.Provider) string {
	return clusterctlv1.ManifestLabel(provider.Name, clusterctlv1.ProviderType(provider.Type))
}
