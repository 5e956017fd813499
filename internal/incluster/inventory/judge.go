package inventory

import (
	"context"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	clusterctlv1 "sigs.k8s.io/cluster-api/cmd/clusterctl/api/v1alpha3"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/slipway-k8s/slipway/internal/component"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/install"
	"github.com/slipway-k8s/slipway/internal/stack"
	"github.com/slipway-k8s/slipway/internal/versions"
)

// JudgeCore reports a Cluster API in the cluster that the manager can neither use nor run beside.
func (i Inventory) JudgeCore(ctx context.Context, r finding.Report, from client.Reader) error {
	core, adopted := stack.Find(i.Adopted(), stack.Core)
	if !adopted {
		foreign, err := IsForeign(ctx, from, "clusters."+clusterv1.GroupVersion.Group)
		if foreign {
			r.Error("the cluster has Cluster API's CRDs, and clusterctl's inventory does not say which release serves them",
				`install Cluster API with "clusterctl init", or remove what is left of it, or choose another cluster`)
		}
		return err
	}
	if versions.Compare(core.Version, stack.OldestCore) < 0 {
		r.Error(fmt.Sprintf("the cluster has Cluster API %s, which does not serve %s", finding.Quote(core.Version), clusterv1.GroupVersion.Version),
			`bring it to `+stack.OldestCore+` or later with "clusterctl upgrade"`)
	}
	for _, needed := range stack.Providers(stack.Core) {
		if !slices.ContainsFunc(i, func(p clusterctlv1.Provider) bool { return p.ManifestLabel() == labelOf(needed) }) {
			r.Error("the cluster's Cluster API lacks "+labelOf(needed),
				fmt.Sprintf("run: clusterctl init --bootstrap kubeadm:%s --control-plane kubeadm:%[1]s", core.Version))
		}
	}
	return nil
}

// JudgeVersions holds the providers to the catalogue, beside their own Cluster API or else the built-in one.
func (i Inventory) JudgeVersions(r finding.Report, catalogue *versions.Catalogue, builtIn string) {
	if len(i) == 0 {
		return
	}
	providers := make([]versions.Installed, len(i))
	for n, provider := range i {
		providers[n] = versions.Installed{Type: provider.Type, Name: provider.ProviderName, Version: provider.Version}
	}
	pins := catalogue.PinsOfInventory(r, providers)
	if pins[stack.Core] == "" && builtIn != "" {
		pins[stack.Core] = builtIn
	}
	catalogue.CheckInventory(func(string) finding.Report { return r }, pins, "")
}

// IsForeign reports whether a CRD exists that Slipway did not install.
func IsForeign(ctx context.Context, from client.Reader, name string) (bool, error) {
	crd := &metav1.PartialObjectMetadata{}
	crd.SetGroupVersionKind(component.CRDKind)
	if err := from.Get(ctx, client.ObjectKey{Name: name}, crd); err != nil {
		return false, client.IgnoreNotFound(err)
	}
	return !install.Owns(crd), nil
}
