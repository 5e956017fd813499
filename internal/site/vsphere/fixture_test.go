package vsphere_test

import (
	"testing"

	"github.com/vmware/govmomi/vim25/types"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/site"
	"github.com/slipway-k8s/slipway/internal/site/sitetest"
	"github.com/slipway-k8s/slipway/internal/site/vsphere"
	"github.com/slipway-k8s/slipway/internal/site/vsphere/vspheretest"
)

const templatePath = "/DC0/vm/templates/ubuntu-2404-kube-v1.34.3"

var provider vsphere.Provider

type (
	trouble = vspheretest.Trouble
	faults  = map[string]types.BaseMethodFault
	vm      = types.VirtualMachineConfigSpec
)

// lab has a vCenter if the test needs one.
type lab struct {
	*sitetest.Lab
	*vspheretest.Server
	settings *v1.VSphereSite
	network  *v1.SiteNetwork
}

func sampleImage(name, ref string) *v1.NodeImage {
	return &v1.NodeImage{ObjectMeta: metav1.ObjectMeta{Name: name}, Spec: v1.NodeImageSpec{Site: "vc", Ref: ref, Version: "1.34.3", OS: "ubuntu"}}
}

func offlineLab(t testing.TB) lab {
	settings := &v1.VSphereSite{
		Server: "127.0.0.1:1", Datacenter: "DC0", VSphereNetwork: v1.VSphereNetwork{Network: "VM Network"},
		VSphereLocation: v1.VSphereLocation{ResourcePool: "DC0_C0_RP1", Datastore: "LocalDS_0", Folder: "kubernetes"},
		Zones:           []v1.VSphereZone{{Name: "west", VSphereLocation: v1.VSphereLocation{ResourcePool: "DC0_C1/Resources", Datastore: "LocalDS_1"}}},
	}
	at := &v1.Site{ObjectMeta: metav1.ObjectMeta{Name: "vc"}, Spec: v1.SiteSpec{VSphere: settings, Credentials: "vc", WorkloadCredentials: "vc-workloads", Networks: []v1.SiteNetwork{{
		Name: "lab", CIDR: "192.0.2.0/24", Gateway: "192.0.2.1", DNS: []string{"192.0.2.2"},
		EndpointAddresses: []string{"192.0.2.10-192.0.2.19"}, NodeAddresses: []string{"192.0.2.20-192.0.2.199"}, ServiceAddresses: []string{"192.0.2.200-192.0.2.250"},
	}}}}
	return lab{Lab: sitetest.NewLab(t, provider, at, sampleImage("ubuntu", "ubuntu-2404-kube-v1.34.3")), settings: settings, network: &at.Spec.Networks[0]}
}

func newLab(t testing.TB) lab {
	l := offlineLab(t)
	l.Server = vspheretest.New(t)
	l.settings.Server, l.Secret = l.Host, l.Credentials()
	return l
}

func (l lab) connect() site.Connection { return provider.Connect(l.Secret.Login()) }

func (l lab) useDHCP() { l.network.DHCP, l.network.NodeAddresses = true, nil }

func placed(location v1.VSphereLocation) *v1.VSpherePlacement {
	return &v1.VSpherePlacement{VSphereLocation: location}
}

// cases are edits of a lab, each with the findings that it must draw.
type cases map[string]struct {
	edit func(lab)
	want []string
}

func says(texts ...string) []string { return texts }

func (c cases) run(t *testing.T, start func(testing.TB) lab) {
	for name, test := range c {
		t.Run(name, func(t *testing.T) {
			// Most of a vCenter's start is waiting for its tasks.
			t.Parallel()
			l := start(t)
			test.edit(l)
			l.Expect(test.want...)
		})
	}
}
