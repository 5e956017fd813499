package simulated

import (
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/slipway-k8s/slipway/internal/site/all"
	"github.com/slipway-k8s/slipway/internal/site/sitetest"
	"github.com/slipway-k8s/slipway/test/harness"
)

// A combination is a way to make a cluster, and the kinds of site that have it.
type combination struct {
	name  string
	ask   func(*sitetest.Lab) *sitetest.Lab
	sites []string
}

// everyCombination wants each one either accepted by the API server, or refused with its reason.
func everyCombination(t *testing.T, p *harness.Plane) {
	admin := p.Client(t)
	kubeadm := func(l *sitetest.Lab) *sitetest.Lab { return l.Apply(sitetest.Edit{Cluster: "{bootstrap: kubeadm}"}) }
	talos := func(l *sitetest.Lab) *sitetest.Lab { return l.WithTalos("1.12.6") }
	for _, way := range []combination{
		{"kubeadm", kubeadm, []string{"local", "proxmox", "openstack", "vsphere", "libvirt", "kubevirt", "metal3"}},
		{"Talos", talos, []string{"proxmox", "openstack", "vsphere", "sidero"}},
		{"Kamaji", func(l *sitetest.Lab) *sitetest.Lab { return kubeadm(l).WithKamaji() }, []string{"proxmox", "openstack", "vsphere", "kubevirt", "metal3"}},
		{"Talos and Kamaji", func(l *sitetest.Lab) *sitetest.Lab { return talos(l).WithKamaji() }, nil},
	} {
		for _, provider := range all.Providers() {
			t.Run(way.name+" at "+provider.Kind(), func(t *testing.T) {
				l := way.ask(sitetest.ExampleLab(t, all.Providers(), filepath.Join(harness.Root(), "examples", provider.Kind())))
				if !slices.Contains(way.sites, provider.Kind()) {
					require.Regexp(t, `spec\.(bootstrap|controlPlane\.type|kamaji): .*(Talos|Kamaji)`, sitetest.Sentences(l.Review(t.Context()).Findings.Errors()))
					return
				}
				objects, err := l.Start().Renderer().All()
				require.NoError(t, err)
				for _, object := range objects {
					require.NoError(t, admin.Create(t.Context(), object, client.DryRunAll, client.FieldValidation("Strict")))
				}
			})
		}
	}
}

func installSiteCRDs(t *testing.T, p *harness.Plane) {
	p.InstallCRDs(t, "cluster-api-provider-proxmox", "v1beta2", "v1alpha2")
	p.InstallCRDs(t, "cluster-api-provider-openstack", "v1beta1", "v1beta1")
	p.InstallCRDs(t, "cluster-api-provider-vsphere", "v1beta2", "v1beta2")
	p.InstallCRDs(t, "cluster-api-provider-libvirt", "v1beta2", "v1beta2")
	p.InstallCRDs(t, "cluster-api-provider-kubevirt", "v1beta1", "v1alpha1")
	p.InstallCRDs(t, "cluster-api-provider-metal3", "v1beta2", "v1beta2")
	p.InstallCRDs(t, "sidero", "v1beta1", "v1alpha3")
	p.InstallCRDs(t, "cluster-api-ipam-provider-in-cluster", "v1beta2", "v1alpha2")
}
