package addon_test

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/util/validation"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/addon"
)

func TestAFileWithoutAddonsGivesAClusterAllItNeedsInOrder(t *testing.T) {
	for kind, want := range map[string]string{
		"local":     "",
		"proxmox":   "cloud-credentials cilium proxmox-cloud-controller proxmox-csi csr-approver metrics-server service-addresses block-classes",
		"openstack": "cloud-credentials cilium openstack-cloud-controller cinder-csi csr-approver metrics-server block-classes",
		"vsphere":   "cloud-credentials cilium vsphere-cloud-controller vsphere-csi csr-approver metrics-server service-addresses block-classes",
	} {
		l := newLab(t, kind)
		l.Expect()
		addons := l.addons()
		assert.Equal(t, want, strings.Join(namesOf(addons), " "))
		for _, a := range addons {
			isEarly := a.Stage == v1.StageNetwork || a.Stage == v1.StageCloud
			assert.Equal(t, isEarly, a.Pods.Placement == v1.PlaceEarly, "%s on a node that is not initialised", a.Name)
			assert.True(t, a.Chart == nil || a.Pinned && a.Version() != "" && a.Chart.Repository != "", "%s is pinned", a.Name)
		}
	}
}

func TestNoTwoClustersShareAnID(t *testing.T) {
	for _, kind := range []string{"proxmox", "openstack", "vsphere"} {
		cluster := newLab(t, kind).planned(v1.SiteFacts{})
		for _, a := range cluster.Addons() {
			// Proxmox's storage driver takes no ID: its chart has the value, and ignores it.
			if a.Pods.CallCloud && a.Chart != nil && a.Name != "proxmox-csi" {
				assert.Contains(t, string(a.Defaults.Raw), cluster.Revision.ID, a.Name)
			}
		}
	}
}

func TestStorageClassesHaveLegalDistinctNamesAndOneDefault(t *testing.T) {
	types := []string{"__DEFAULT__", "default", "Fast SSD", "fast_ssd", "fast-ssd", "高速", "低速", "-", strings.Repeat("x", 255), strings.Repeat("x", 254)}
	for asked, want := range map[string]string{"": "__DEFAULT__", "fast_ssd": "fast_ssd"} {
		l := newLab(t, "openstack")
		l.Cluster.Spec.Addons.Storage.DefaultType = asked
		addons := l.planned(v1.SiteFacts{DiskTypes: types, DefaultDiskType: types[0], ShareTypes: types}).Addons()
		var names []string
		var defaults []any
		for _, class := range append(objectsOf(t, find(t, addons, "block-classes")), objectsOf(t, find(t, addons, "share-classes"))...) {
			assert.Empty(t, validation.IsDNS1123Label(class.GetName()))
			if names = append(names, class.GetName()); len(class.GetAnnotations()) > 0 {
				defaults = append(defaults, valueAt(class.Object, "parameters.type"))
			}
		}
		assert.Len(t, slices.Compact(slices.Sorted(slices.Values(names))), 2*len(types))
		assert.Equal(t, []any{want}, defaults)
	}
}

func TestTheApproverKnowsOnlyTheClustersNamesAndAddresses(t *testing.T) {
	values := defaultsOf(t, find(t, newLab(t, "proxmox").addons(), "csr-approver"))
	names := regexp.MustCompile(values["providerRegex"].(string))
	for name, passes := range map[string]bool{
		"prod-cp-x7k2p": true, "prod-web-a-x7k2p": true, "prod": false, "preprod-web-x7k2p": false, "prod-web-x7k2p.example.org": false, "kubernetes": false,
	} {
		assert.Equal(t, passes, names.MatchString(name), name)
	}
	assert.Equal(t, []any{"192.0.2.10/32", "192.0.2.20/30", "192.0.2.24/31", "192.0.2.26/32"}, values["providerIpPrefixes"])
}

func specOf(t *testing.T, addons []v1.ClusterAddonSpec, kind string) string {
	t.Helper()
	for _, object := range objectsOf(t, find(t, addons, "service-addresses")) {
		if object.GetKind() == kind {
			data, err := json.Marshal(object.Object["spec"])
			require.NoError(t, err)
			return string(data)
		}
	}
	return ""
}

func TestServiceAddressesAreAnnouncedByARPOrBGP(t *testing.T) {
	addons := newLab(t, "proxmox").addons()
	assert.JSONEq(t, `{"blocks": [{"start": "192.0.2.200", "stop": "192.0.2.207"}]}`, specOf(t, addons, "CiliumLoadBalancerIPPool"))
	assert.JSONEq(t, `{"loadBalancerIPs": true}`, specOf(t, addons, "CiliumL2AnnouncementPolicy"))

	addons = newLab(t, "proxmox").on(withBGP).with(`{network: {endpointName: api.example.org}, addons: {network: {asn: 64999, nodeSelector: {edge: "true"}}}}`).addons()
	assert.JSONEq(t, `{"blocks": [{"start": "203.0.113.0", "stop": "203.0.113.7"}]}`, specOf(t, addons, "CiliumLoadBalancerIPPool"))
	assert.JSONEq(t, `{
		"nodeSelector": {"matchLabels": {"edge": "true"}, "matchExpressions": [{"key": "node-role.kubernetes.io/control-plane", "operator": "DoesNotExist"}]},
		"bgpInstances": [{"name": "slipway", "localASN": 64999, "peers": [
			{"name": "peer-192.0.2.1", "peerAddress": "192.0.2.1", "peerASN": 4200000000, "peerConfigRef": {"name": "slipway"}}]}]
	}`, specOf(t, addons, "CiliumBGPClusterConfig"))
	assert.Empty(t, specOf(t, addons, "CiliumL2AnnouncementPolicy"))
	values := defaultsOf(t, find(t, addons, "cilium"))
	assert.Equal(t, []any{true, false, "api.example.org"}, []any{valueAt(values, "bgpControlPlane.enabled"), valueAt(values, "l2announcements.enabled"), values["k8sServiceHost"]})
}

func TestASitesWayOutReachesEveryAddonWithPods(t *testing.T) {
	l := newLab(t, "proxmox").with(`{addons: {ingress: {enabled: true}, charts: [{name: own, repository: "https://charts.example.org", version: 1.0.0}]}}`)
	l.lay(`{registry: {mirror: mirror.example.org}, proxy: {https: "http://proxy.example.org:3128"}}`, &l.Site.Spec)
	for _, a := range l.addons() {
		if a.Chart != nil {
			assert.Equal(t, []string{"mirror.example.org", "http://proxy.example.org:3128"}, []string{a.Pods.Mirror, a.Pods.HTTPSProxy}, a.Name)
			assert.Subset(t, a.Pods.NoProxy, []string{"192.0.2.0/24", "192.0.2.10", "10.96.0.0/16"}, a.Name)
		}
	}
}

func TestAPlanSaysWhatHappensToEachAddon(t *testing.T) {
	const chart = `{name: dex, repository: "https://charts.example.org", `
	l := newLab(t, "openstack")
	l.Start()
	for _, step := range []struct {
		addons string
		want   []string
	}{
		{`{}`, nil},
		{`{charts: [` + chart + `version: 1.0.0}]}`, []string{"install dex"}},
		{`{charts: [` + chart + `version: 1.0.0, after: [cilium]}]}`, nil},
		{`{charts: [` + chart + `version: 1.1.0}], network: {hubble: true}}`, []string{"change cilium", "upgrade dex"}},
		{`{charts: [` + chart + `version: 1.1.0, namespace: other}]}`, []string{"remove dex", "change cilium", "install dex"}},
		{`{charts: [` + chart + `version: 1.1.0, unmanaged: true}], storage: {enabled: false}}`, []string{"remove block-classes", "remove cinder-csi", "hand over dex"}},
		{`{storage: {enabled: false}}`, nil},
	} {
		l.Cluster.Spec.Addons = v1.Addons{}
		assert.Equal(t, step.want, l.lay(step.addons, &l.Cluster.Spec.Addons).changes(), step.addons)
	}
}

func TestAnUpgradeHasAPinForEveryMinorOnTheWay(t *testing.T) {
	l := newLab(t, "openstack").at("1.32.3")
	l.Start()
	l.at("1.33.4").at("1.34.3").at("1.35.1")
	cluster := l.planned(v1.SiteFacts{})
	var controllers, networks []string
	for cluster.Minor = 32; cluster.Minor <= 35; cluster.Minor++ {
		controller, network := find(t, cluster.Addons(), "openstack-cloud-controller"), find(t, cluster.Addons(), "cilium")
		controllers, networks = append(controllers, controller.Version()[:4]), append(networks, network.Version()[:4])
	}
	assert.Equal(t, []string{"2.32", "2.33", "2.34", "2.35"}, controllers)
	assert.Equal(t, []string{"1.19", "1.20", "1.20", "1.20"}, networks)
	assert.Empty(t, l.changes(), "the end of the rollout changes nothing")
}

func TestOnlyWhatTheUserChangedIsFetchedForAPlan(t *testing.T) {
	l := newLab(t, "proxmox")
	toCheck := func() []string {
		running, next := l.Start().Addons()
		return namesOf(slices.DeleteFunc(next, func(a v1.ClusterAddonSpec) bool { return !addon.NeedsCheck(running, a) }))
	}
	require.Contains(t, toCheck(), "cilium")
	l.Web.Replicas = new(int32(9))
	assert.Empty(t, toCheck(), "a repository that is down must keep no cluster from growing")
	l.with(`{addons: {metricsServer: {values: {replicas: 2}}}}`)
	assert.Equal(t, []string{"metrics-server"}, toCheck())
}
