package addon_test

import (
	"testing"

	v1 "github.com/slipway-k8s/slipway/api/v1"
)

func TestMistakesAreFoundOffline(t *testing.T) {
	const source = `repository: "https://charts.example.org", version: 1.0.0`
	for addons, want := range map[string]string{
		`{network: {plugin: flannel}}`:                                                             "error spec.addons.network.plugin",
		`{network: {plugin: calico, hubble: true}}`:                                                "only Cilium has this",
		`{network: {plugin: calico}}`:                                                              "warning spec.addons.network: Services of type LoadBalancer get no address",
		`{network: {unmanaged: true}}`:                                                             "warning spec.addons.network: no node takes pods",
		`{network: {asn: 64512}}`:                                                                  "the cluster's network has no BGP",
		`{network: {version: "1.x"}}`:                                                              "is not an exact version",
		`{sharedStorage: {enabled: true}}`:                                                         "this kind of site has no such add-on",
		`{csrApprover: {enabled: false}}`:                                                          "warning spec.addons.metricsServer: it will not verify",
		`{ingress: {values: {a: b}}}`:                                                              "warning spec.addons.ingress: this has no effect",
		`{ingress: {apiHost: api.example.org}}`:                                                    "add it to apiServer.certSANs",
		"{ingress: {apiHost: 'a`) || HostSNI(`*'}}":                                                "is not a DNS name",
		`{flux: {path: prod}}`:                                                                     "a repository is required",
		`{flux: {url: "ssh://git@git.example.org/a.git"}}`:                                         "needs a key",
		`{flux: {url: "https://git.example.org/a", path: ../b}}`:                                   "is not a folder in the repository",
		`{flux: {url: "https://ada:secret@git.example.org/a"}}`:                                    "could read the login",
		`{charts: [{name: a, repository: "file:///etc", version: 1.0.0}]}`:                         "is not a URL that can be fetched from",
		`{charts: [{name: a, repository: "https://charts.example.org"}]}`:                          "a version is required",
		`{charts: [{name: a, repository: "http://charts.example.org", version: 1.0.0, login: b}]}`: "would travel unencrypted",
		`{charts: [{name: a, chart: ../b, ` + source + `}]}`:                                       "is not a chart's name",
		`{charts: [{name: a, values: [b], ` + source + `}]}`:                                       "values are keys with their values",
		`{charts: [{name: cilium, ` + source + `}]}`:                                               `spec.addons.charts[0].name: another add-on is also called "cilium"`,
		`{charts: [{name: a, after: [cillium], ` + source + `}]}`:                                  `write "cilium"`,
		`{charts: [{name: a, after: [a], ` + source + `}]}`:                                        "would in the end wait for itself",
		`{manifests: [{name: a}]}`:                                                                 "a manifest has one source, and this has 0",
		`{manifests: [{name: a, url: "https://example.org/a"}]}`:                                   "a URL needs the checksum",
	} {
		t.Run(addons, func(t *testing.T) {
			l := newLab(t, "proxmox")
			l.lay(addons, &l.Cluster.Spec.Addons).Expect(want)
		})
	}
}

func TestARunningClusterKeepsItsNetwork(t *testing.T) {
	for network, want := range map[string]string{
		`{enabled: false}`:              "set unmanaged: true",
		`{plugin: calico}`:              "cannot go from cilium to calico",
		`{kubeProxyReplacement: false}`: "can neither gain nor lose kube-proxy",
	} {
		l := newLab(t, "proxmox")
		l.Start()
		l.lay(network, &l.Cluster.Spec.Addons.Network).Expect(want)
	}
}

func TestTheCloudsAddonsNeedCredentialsOfTheirOwn(t *testing.T) {
	l := newLab(t, "proxmox")
	l.Site.Spec.WorkloadCredentials = ""
	l.Expect("slipway site login pve --workloads")
	l.with(`{addons: {credentials: own}}`).Expect()
	l.Cluster.Spec.Addons = v1.Addons{}
	l.with(`{addons: {cloudController: {enabled: false}, storage: {enabled: false}}}`).Expect()
}

func TestAddressesOutsideTheSubnetNeedBGP(t *testing.T) {
	newLab(t, "proxmox").on(`{serviceAddresses: [203.0.113.0/24]}`).Expect("no host of 192.0.2.0/24 can have")
	newLab(t, "proxmox").on(withBGP).Expect()
	newLab(t, "proxmox").on(withBGP).on(`{nodeAddresses: [198.51.100.128/25]}`).Expect("no host of 192.0.2.0/24 can have")
	newLab(t, "proxmox").on(withBGP).on(`{serviceAddresses: [10.96.0.0/24]}`).Expect("which the cluster announces to the routers")
	newLab(t, "proxmox").on(`{bgp: {asn: 0, peers: [{address: 198.51.100.1, asn: 1}]}}`).Expect("is not the number of an autonomous system", "is not a host of 192.0.2.0/24")
}

func TestAHandOverUninstallsNothing(t *testing.T) {
	const chart = `name: a, repository: "https://charts.example.org", version: 1.0.0`
	for _, c := range []struct{ was, is, goes string }{
		{`{ingress: {enabled: true}}`, `{ingress: {unmanaged: true}}`, "traefik"},
		{`{}`, `{metricsServer: {enabled: false, unmanaged: true}}`, "metrics-server"},
		{`{flux: {url: "https://git.example.org/a"}}`, `{flux: {enabled: true, unmanaged: true}}`, "flux-sync"},
		{`{charts: [{` + chart + `}]}`, `{charts: [{` + chart + `, enabled: false, unmanaged: true}]}`, "a"},
		{`{manifests: [{name: b, content: "{}"}]}`, `{manifests: [{name: b, content: "{}", enabled: false, unmanaged: true}]}`, "b"},
		{`{ingress: {enabled: true}}`, `{ingress: {enabled: true, unmanaged: true}}`, ""},
		{`{metricsServer: {unmanaged: true}}`, `{metricsServer: {enabled: false, unmanaged: true}}`, ""},
	} {
		l := newLab(t, "proxmox")
		l.lay(c.was, &l.Cluster.Spec.Addons).Start()
		l.Cluster.Spec.Addons = v1.Addons{}
		if l.lay(c.is, &l.Cluster.Spec.Addons); c.goes == "" {
			l.Expect()
		} else {
			l.Expect("unmanaged: the rest of this edit would uninstall " + c.goes)
		}
	}
}
