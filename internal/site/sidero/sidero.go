// Package sidero is the site whose machines are the servers of a Sidero Metal in the
// manager's cluster. It renders objects for Sidero's provider, and changes no server itself.
package sidero

import (
	"cmp"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/site"
	"github.com/slipway-k8s/slipway/internal/site/hosts"
	"github.com/slipway-k8s/slipway/internal/site/kubevip"
	"github.com/slipway-k8s/slipway/internal/spec"
)

var (
	infrastructure = schema.GroupVersion{Group: "infrastructure.cluster.x-k8s.io", Version: "v1alpha3"}
	metal          = schema.GroupVersion{Group: "metal.sidero.dev", Version: "v1alpha2"}
)

// Provider implements site.Provider and site.TalosOnly.
type Provider struct {
	hosts.Site
	// Manager reaches the cluster that the manager runs in. The embedded plane has none.
	Manager *rest.Config
}

// Kind implements site.Provider.
func (Provider) Kind() string { return "sidero" }

// Components implements site.Provider.
func (Provider) Components() []string { return []string{"sidero"} }

// Handles implements site.Provider.
func (Provider) Handles(at *v1.SiteSpec) bool { return at.Sidero != nil }

// Default implements site.Provider.
func (Provider) Default(at *v1.SiteSpec) {
	settings := at.Sidero
	settings.ServerClass, settings.InstallDisk = cmp.Or(settings.ServerClass, "any"), cmp.Or(settings.InstallDisk, "/dev/sda")
	hosts.Default(&settings.HostUse)
}

type clusterSpec struct {
	ControlPlaneEndpoint clusterv1.APIEndpoint `json:"controlPlaneEndpoint"`
}

type machineSpec struct {
	ServerClassRef struct {
		APIVersion string `json:"apiVersion"`
		Kind       string `json:"kind"`
		Name       string `json:"name"`
	} `json:"serverClassRef"`
}

// Render implements site.Provider. No machine can name its Environment: what it installs is in its Talos configuration.
func (Provider) Render(revision *v1.ClusterRevisionSpec) site.Infrastructure {
	return site.Infrastructure{
		Cluster:             site.Object{Kind: infrastructure.WithKind("MetalCluster"), Spec: clusterSpec{kubevip.Endpoint(revision)}},
		NoSurge:             !*revision.Site.Sidero.Surge,
		MachineTemplateKind: infrastructure.WithKind("MetalMachineTemplate"),
		MachineSpec: func(group string, _ v1.MachineSize) any {
			var machine machineSpec
			class := &machine.ServerClassRef
			class.APIVersion, class.Kind, class.Name = metal.String(), "ServerClass", classOf(revision, group)
			return machine
		},
	}
}

// Talos implements site.TalosProvider. Sidero gives each node its provider ID itself.
func (Provider) Talos(revision *v1.ClusterRevisionSpec) site.Talos {
	return site.Talos{VirtualIP: true, Link: revision.Site.Sidero.Interface, InstallDisk: revision.Site.Sidero.InstallDisk, OwnMachineNames: true}
}

// WhyOnlyTalos implements site.TalosOnly.
func (Provider) WhyOnlyTalos() string { return "Sidero boots only Talos" }

func classIn(overrides v1.SiteOverrides) string {
	return cmp.Or(overrides.Sidero, &v1.SideroPlacement{}).ServerClass
}

func classOf(revision *v1.ClusterRevisionSpec, group string) string {
	return cmp.Or(classIn(*spec.Overrides(&revision.Cluster, group)), classIn(revision.Cluster.SiteOverrides), revision.Site.Sidero.ServerClass)
}
