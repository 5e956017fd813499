package vsphere_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/site/sitetest"
)

func TestABadSiteIsRefusedOffline(t *testing.T) {
	for want, edit := range map[string]func(lab){
		"vsphere.server: a server is required":           func(l lab) { l.settings.Server = "" },
		"vsphere.server: the password would not be sent": func(l lab) { l.settings.Server = "http://vc" },
		"vsphere.server: the address holds a user":       func(l lab) { l.settings.Server = "me:hunter2@vc" },
		"vsphere.server: a vCenter's address has no":     func(l lab) { l.settings.Server = "vc/api" },
		"datacenter: a datacenter is required":           func(l lab) { l.settings.Datacenter = "/" },
		"resourcePool: a resource pool is required":      func(l lab) { l.settings.ResourcePool = "" },
		"datastore: a datastore is required":             func(l lab) { l.settings.Datastore = "" },
		"network: a port group is required":              func(l lab) { l.settings.Network = "" },
		`take "*/Resources" for a pattern`:               func(l lab) { l.settings.ResourcePool = "*/Resources" },
		`folder: "a/../b" is not a name or path`:         func(l lab) { l.settings.Folder = "a/../b" },
		"in at most 512 characters":                      func(l lab) { l.settings.Folder = strings.Repeat("a", 513) },
		`write a path below "/DC0/vm"`:                   func(l lab) { l.settings.Folder = "/DC1/vm/k8s" },
		"allowedFolders: there are 65 entries":           func(l lab) { l.settings.AllowedFolders = make([]string, 65) },
		`zones[0].name: "a b" cannot be a node's label`:  func(l lab) { l.settings.Zones[0].Name = "a b" },
		"zones[1].name: another zone":                    func(l lab) { l.settings.Zones = append(l.settings.Zones, l.settings.Zones[0]) },
		"maxMemoryPercent: 0 is out of range":            func(l lab) { l.settings.MaxMemoryPercent = new(int32(0)) },
		"needs credentials":                              func(l lab) { l.Site.Spec.Credentials = "" },
		"needs a network":                                func(l lab) { l.Site.Spec.Networks = nil },
		"needs a virtual IP":                             func(l lab) { l.network.EndpointAddresses = nil },
		"either from this list or from DHCP":             func(l lab) { l.network.DHCP = true },
		"exactly one of nodeAddresses and dhcp":          func(l lab) { l.network.NodeAddresses = nil },
	} {
		l := offlineLab(t)
		edit(l)
		found := sitetest.Sentences(l.Review(t.Context()).Findings.Errors())
		require.Contains(t, found, want)
		require.NotContains(t, found, "hunter2")
	}
}

func TestClustersAreHeldToTheSiteOffline(t *testing.T) {
	cases{
		"a browser's URL": {func(l lab) { l.settings.Server = "https://VC.example.org:443/ui/app/home" }, nil},
		"an allowed datastore by its path": {func(l lab) {
			l.settings.AllowedDatastores, l.Web.VSphere = says("ssd/fast"), placed(v1.VSphereLocation{Datastore: "/DC0/datastore/ssd/fast"})
		}, nil},
		"another datastore": {func(l lab) { l.Web.VSphere = placed(v1.VSphereLocation{Datastore: "LocalDS_1"}) }, says("added to the Site's vsphere.allowedDatastores")},
		"another pool":      {func(l lab) { l.Cluster.Spec.VSphere = placed(v1.VSphereLocation{ResourcePool: "x"}) }, says("spec.vsphere.resourcePool: the Site does not allow")},
		"another folder": {
			func(l lab) { l.Cluster.Spec.ControlPlane.VSphere = placed(v1.VSphereLocation{Folder: "/DC0/vm"}) }, says("controlPlane.vsphere.folder: the Site does not allow"),
		},
		"a misspelt zone": {func(l lab) { l.Web.Zone = "wets" }, says(`write "west"`)},
		"no zones":        {func(l lab) { l.settings.Zones, l.Web.Zone = nil, "west" }, says("added to the Site's vsphere.zones")},
		"two zones":       {func(l lab) { l.Web.Zone, l.Web.VSphere = "west", &v1.VSpherePlacement{Zone: "west"} }, says("names a zone twice")},
		"one processor":   {func(l lab) { l.Web.Size.CPU = new(int32(1)) }, says("fewer than 2 processors")},
		"the site's flag": {func(l lab) { l.Cluster.Spec.Kubelet.ExtraArgs = map[string]string{"cloud-provider": "x"} }, says("the site sets this flag")},
		"the site's files": {
			func(l lab) {
				l.Cluster.Spec.Files = []v1.File{{Path: "/etc/kubernetes/manifests/kube-vip.yaml", Content: "x"}, {Path: "/etc/slipway/flatcar-guest.sh", Content: "x"}}
			}, says("files[0].path: Slipway writes", "files[1].path: Slipway writes"),
		},
		"pods over the vCenter": {func(l lab) { l.settings.Server, l.Cluster.Spec.Network.Pods = "10.9.0.4:8443", "10.9.0.0/16" }, says("the vCenter")},
		"addresses with DHCP": {
			func(l lab) { l.useDHCP(); l.Cluster.Spec.Network.NodeAddresses = says("192.0.2.20-192.0.2.40") }, says("take their addresses from DHCP"),
		},
	}.run(t, offlineLab)
}
