package vsphere_test

import (
	"encoding/json"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/review"
	"github.com/slipway-k8s/slipway/internal/site/sitetest"
	"github.com/slipway-k8s/slipway/internal/site/vsphere/vspheretest"
	"github.com/slipway-k8s/slipway/test/harness"
)

type machine struct {
	Template, CloneMode, ResourcePool, Datastore, Folder string
	DiskGiB                                              int
	Network                                              struct {
		Devices []struct {
			NetworkName        string
			DHCP4              bool
			AddressesFromPools []any
		}
	}
}

func machineOf(t *testing.T, cluster review.Cluster, group string) machine {
	t.Helper()
	var template struct {
		Spec struct{ Template struct{ Spec machine } }
	}
	require.NoError(t, json.Unmarshal([]byte(encode(t, vspheretest.Must(cluster.Renderer().Group(group))(t)[0])), &template))
	return template.Spec.Template.Spec
}

func encode(t *testing.T, value any) string { return string(vspheretest.Must(json.Marshal(value))(t)) }

func providersCRDs(t *testing.T) []string {
	return says(harness.Assets(t, "upstream", "cluster-api-provider-vsphere", "crds"), harness.Assets(t, "upstream", "cluster-api-ipam-provider-in-cluster", "crds"))
}

func TestConformance(t *testing.T) {
	l := offlineLab(t)
	sitetest.Run(t, provider, l.Site, l.Image, providersCRDs(t)...)
}

func TestAStoredRevisionRendersAsItAlwaysDid(t *testing.T) {
	sitetest.Frozen(t, provider, "prod", 2)
}

func TestObjectsAndTheirMachinesFitUpstreamsCRDs(t *testing.T) {
	objects := slices.Concat(sitetest.Frozen(t, provider, "prod", 2), sitetest.Example(t, provider, filepath.Join(harness.Root(), "examples", "vsphere")))
	for _, system := range says("debian", "rocky", "flatcar") {
		l := offlineLab(t)
		l.useDHCP()
		l.Image.Spec.OS = system
		objects = append(objects, vspheretest.Must(l.Start().Renderer().All())(t)...)
	}
	sitetest.RequireFit(t, objects, append(providersCRDs(t), harness.Assets(t, "upstream", "cluster-api", "crds"))...)
}

func TestNoTemplateNamesTheServerAndTheClusterAlwaysVerifiesIt(t *testing.T) {
	objects := vspheretest.Must(offlineLab(t).Start().Renderer().All())(t)
	require.Contains(t, encode(t, objects[0]), `"thumbprint":"00:00:`, "with none, the provider verifies nothing")
	require.NotRegexp(t, `thumbprint|"server"|127\.0\.0\.1:1`, encode(t, objects[1:]))
}

func TestADiskThatGrowsGetsAFullClone(t *testing.T) {
	l := offlineLab(t)
	l.settings.LinkedClones, l.Web.Size.Disk = true, "500Gi"
	cluster := l.Start()
	require.Equal(t, "linkedClone", machineOf(t, cluster, "control-plane").CloneMode)
	require.Equal(t, "fullClone", machineOf(t, cluster, "web").CloneMode)
	require.Equal(t, 500, machineOf(t, cluster, "web").DiskGiB)
}

func TestAClusterMovesBetweenDHCPAndTheLedger(t *testing.T) {
	l := offlineLab(t)
	pool := l.network.NodeAddresses
	l.useDHCP()
	cluster := l.Start()
	require.Equal(t, v1.Reservation{Network: "lab", Endpoint: "192.0.2.10", ServiceAddresses: says("192.0.2.200-192.0.2.207")}, cluster.Revision.Reserved)
	require.True(t, machineOf(t, cluster, "web").Network.Devices[0].DHCP4)
	require.Empty(t, provider.Render(cluster.Revision).More)

	l.network.DHCP, l.network.NodeAddresses, l.Cluster.Spec.Revision = false, pool, "static"
	cluster = l.Start()
	require.Len(t, machineOf(t, cluster, "web").Network.Devices[0].AddressesFromPools, 1)

	l.useDHCP()
	l.Cluster.Spec.Revision = "back"
	cluster = l.Start()
	require.Empty(t, machineOf(t, cluster, "web").Network.Devices[0].AddressesFromPools)
	require.Contains(t, encode(t, provider.Render(cluster.Revision).More), "192.0.2.20-192.0.2.26", "the old machines hold those")
}

func TestTheNearestSettingWins(t *testing.T) {
	l := offlineLab(t)
	l.settings.AllowedDatastores, l.settings.AllowedFolders = says("shared"), says("own")
	l.settings.Zones = append(l.settings.Zones, v1.VSphereZone{Name: "east", VSphereLocation: v1.VSphereLocation{ResourcePool: "east", Datastore: "east"}})
	l.Cluster.Spec.VSphere = &v1.VSpherePlacement{Zone: "east", VSphereLocation: v1.VSphereLocation{Datastore: "shared"}}
	l.Web.Zone, l.Web.VSphere = "west", placed(v1.VSphereLocation{Folder: "own"})
	l.Cluster.Spec.Kubelet.ExtraArgs = map[string]string{"node-labels": "a=b"}
	cluster := l.Start()
	for group, want := range map[string][]string{
		"control-plane": {"east", "shared", "/DC0/vm/kubernetes", "east"}, "web": {"/DC0/host/DC0_C1/Resources", "LocalDS_1", "/DC0/vm/own", "west"},
	} {
		m, objects := machineOf(t, cluster, group), encode(t, vspheretest.Must(cluster.Renderer().Group(group))(t))
		require.Equal(t, want[:3], says(m.ResourcePool, m.Datastore, m.Folder))
		require.Contains(t, objects, `"a=b,topology.kubernetes.io/zone=`+want[3]+`"`)
		require.NotContains(t, objects, "failureDomain", "the provider would wait for a VSphereDeploymentZone")
	}
}

func TestWhichChangesReplaceMachines(t *testing.T) {
	for replaces, edits := range map[bool]map[string]func(lab){
		false: {
			"more machines and addresses": func(l lab) { l.Web.Replicas = new(int32(20)) },
			"a path in full":              func(l lab) { l.settings.Datacenter, l.settings.Folder = "/DC0", "/DC0/vm/kubernetes" },
			"what is allowed":             func(l lab) { l.settings.AllowedFolders, l.settings.MaxMemoryPercent = says("x"), new(int32(200)) },
			"the gateway":                 func(l lab) { l.network.Gateway = "192.0.2.254" },
			"a Site that has moved":       func(l lab) { l.settings.Server, l.settings.Datastore = "127.0.0.1:2", "other" },
		},
		true: {
			"a zone":         func(l lab) { l.Web.Zone = "west" },
			"the datastore":  func(l lab) { l.settings.Datastore = "other" },
			"the port group": func(l lab) { l.network.VSphere = &v1.VSphereNetwork{Network: "other"} },
			"name servers":   func(l lab) { l.network.DNS = says("192.0.2.9") },
		},
	} {
		for name, edit := range edits {
			l := offlineLab(t)
			before := encode(t, sitetest.MachineSources(t, l.Start()))
			edit(l)
			l.Cluster.Spec.Revision = "refreshed"
			require.Equal(t, replaces, before != encode(t, sitetest.MachineSources(t, l.Start())), name)
		}
	}
}
