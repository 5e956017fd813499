package libvirt_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/addon"
	"github.com/slipway-k8s/slipway/internal/site/libvirt"
	"github.com/slipway-k8s/slipway/internal/site/sitetest"
	"github.com/slipway-k8s/slipway/internal/stack"
)

type edit = sitetest.Edit

var kind = sitetest.Kind{Provider: libvirt.Provider{}, FirstRenderer: 3, Repositories: []string{"cluster-api-provider-libvirt"}}

func TestConformance(t *testing.T) { kind.Conform(t) }

func TestMistakesAreRefused(t *testing.T) {
	kind.Refuses(t, map[string]edit{
		"libvirt.uri: this is not a URI of libvirt's plain TCP": {Site: "{libvirt: {uri: 'qemu+ssh://root@kvm/system'}}"},
		"with no user or options":                               {Site: "{libvirt: {uri: 'qemu+tcp://kvm/system?command=sh'}}"},
		"libvirt.network: \"a'/><b\" is not a name":             {Site: `{libvirt: {network: "a'/><b"}}`},
		"maxMemoryPercent: 5 is out of range":                   {Site: "{libvirt: {maxMemoryPercent: 5}}"},
		"spec.credentials: this kind of site takes no":          {Site: "{credentials: kvm}"},
		"spec.workloadCredentials: nothing inside":              {Site: "{workloadCredentials: kvm}"},
		"needs a network":                                       {Site: "{networks: null}"},
		"gives machines no static address":                      {Network: "{dhcp: false, nodeAddresses: [192.0.2.20]}"},
		"dhcp: machines at this kind of site":                   {Network: "{dhcp: false}"},
		"is not the path of a file":                             {Image: "{ref: '/a</path><path>/etc/shadow'}"},
		`"/images/../a" is not the path`:                        {Image: "{ref: /images/../a}"},
		"makes only amd64":                                      {Image: "{arch: arm64}"},
		"Flatcar needs Ignition":                                {Image: "{os: flatcar}"},
		"has no flavors":                                        {Web: "{size: {flavor: big}}"},
		"has no zones":                                          {Web: "{zone: east}"},
		`does not allow pool "fast"`:                            {Web: "{libvirt: {storagePool: fast}}"},
		"take their addresses from DHCP; leave it out":          {Cluster: "{network: {nodeAddresses: [192.0.2.20]}}"},
		"cloudController: this kind of site has no such add-on": {Cluster: "{addons: {cloudController: {enabled: true}}}"},
		"storage: this kind of site has no such add-on":         {Cluster: "{addons: {storage: {version: 1.0.0}}}"},
		"addons.storage: this kind of site":                     {Cluster: "{addons: {storage: {defaultType: fast}}}"},
		"addons.credentials: nothing inside":                    {Cluster: "{addons: {credentials: own}}"},
		"add a NodeImage for it as in examples/libvirt":         {Cluster: `{version: "1.34"}`},
		`image "own" does not fit the site`: {
			Site: "{allowedOverrides: [images]}", Cluster: "{image: own, images: [{name: own, ref: '<disk/>', version: 1.35.9, os: ubuntu}]}",
		},
	})
}

func TestAClusterGetsANetworkAndNoDrivers(t *testing.T) {
	_, addons := kind.Lab(t).Start().Addons()
	require.NotNil(t, addon.Find(addons, "cilium"))
	require.NotNil(t, addon.Find(addons, "csr-approver"))
	require.Nil(t, addon.Find(addons, addon.Credentials))
}

func TestWhichChangesReplaceMachines(t *testing.T) {
	require.False(t, kind.Replaces(t, edit{Site: "{libvirt: {uri: 'qemu+tcp://moved.example.org/system', maxMemoryPercent: 200}}", Web: "{size: {disk: 40960Mi}}"}))
	require.True(t, kind.Replaces(t, edit{Site: "{libvirt: {storagePool: other}}"}))
}

func TestTheStackMustSendTheProviderToTheSameHost(t *testing.T) {
	l := kind.Lab(t)
	offer := v1.StackOffer{Pins: []v1.Pin{{Name: "libvirt", Version: "v0.2.1"}}, Variables: libvirt.Provider{}.Variables(&l.Site.Spec)}
	l.Held.Stack.Stored = &v1.Stack{Spec: stack.With(v1.StackSpec{}, offer)}
	l.Expect()
	l.Start()

	l.Held.Stack.Stored.Spec.Components["libvirt"].Variables["LIBVIRT_URI"] = "qemu+tcp://other.example.org/system"
	const differs = "the libvirt provider serves one site, and the Stack gives it another LIBVIRT_URI"
	l.Refuses("spec.libvirt: " + differs)
	l.Apply(edit{Web: "{replicas: 3}"}).Refuses("spec.libvirt: "+differs, "spec.site: "+differs)
}
