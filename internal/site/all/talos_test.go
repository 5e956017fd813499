package all_test

import (
	"encoding/pem"
	"fmt"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/addon"
	"github.com/slipway-k8s/slipway/internal/site/proxmox"
	"github.com/slipway-k8s/slipway/internal/site/sitetest"
	"github.com/slipway-k8s/slipway/internal/spec"
	"github.com/slipway-k8s/slipway/test/harness"
)

// oddText has what YAML treats differently from JSON, and what a patch could take for its own.
const oddText = "a: {b\n\t$patch: delete \"\\ <&> \u0085\u007f\u009f\u2028\ufeff \U0001F680 # c\n"

func authority() string {
	server := httptest.NewTLSServer(nil)
	defer server.Close()
	return string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}))
}

// withEveryOption has all that both Talos and Kamaji honour.
func (l lab) withEveryOption() lab {
	l.at(`{registry: {mirror: "mirror.example.org:5000/cache"}, proxy: {https: "http://proxy.example.org:3128"}, ntp: [time.example.org]}`).with(`{
apiServer: {oidc: {issuerURL: "https://id.example.org", clientID: prod}, audit: {}, certSANs: [api.example.org], admissionPlugins: [AlwaysPullImages], extraArgs: {v: "2"}},
controllerManager: {extraArgs: {v: "3"}}, scheduler: {extraArgs: {v: "4"}}, kubelet: {extraArgs: {max-pods: "200"}}, addons: {network: {plugin: calico}}}`)
	l.Site.Spec.CABundle, l.Cluster.Spec.APIServer.OIDC.CABundle = authority(), authority()
	l.Cluster.Spec.Files = []v1.File{{Path: "/var/etc/odd", Content: oddText, Permissions: "600"}}
	return l
}

func valueIn(t *testing.T, config, path string) any {
	t.Helper()
	var main map[string]any
	first, _, _ := strings.Cut(config, "\n---\n")
	require.NoError(t, yaml.Unmarshal([]byte(first), &main))
	value, _, _ := unstructured.NestedFieldNoCopy(main, strings.Split(path, ".")...)
	return value
}

func TestTalosTakesThePatchesOfEverySite(t *testing.T) {
	t.Parallel()
	talosctl := harness.Talosctl(t)
	for _, example := range []string{"proxmox", "openstack", "vsphere"} {
		t.Run(example, func(t *testing.T) {
			for _, config := range sitetest.TalosConfigs(t, talosctl, talosLab(t, example, "1.12.6").render(), "cloud") {
				assert.Equal(t, "none", valueIn(t, config, "cluster.network.cni.name"))
				assert.Equal(t, true, valueIn(t, config, "cluster.externalCloudProvider.enabled"))
			}
		})
	}
}

func TestTalosTakesThePatchesOfAServerThatInstallsItself(t *testing.T) {
	t.Parallel()
	configs := sitetest.TalosConfigs(t, harness.Talosctl(t), talosLab(t, "sidero", "1.12.6").render(), "metal")
	for _, config := range configs {
		assert.Equal(t, "/dev/sda", valueIn(t, config, "machine.install.disk"))
		assert.Equal(t, "factory.talos.dev/installer/"+sitetest.Schematic+":v1.12.6", valueIn(t, config, "machine.install.image"))
	}
	assert.Contains(t, fmt.Sprint(valueIn(t, configs[0], "machine.network.interfaces")), "interface:eth0 vip:map[ip:192.0.2.10]")
}

func TestEveryOptionReachesTalos(t *testing.T) {
	t.Parallel()
	talosctl := harness.Talosctl(t)
	for _, talos := range []string{"1.9.6", "1.10.9", "1.11.6", "1.12.6"} {
		t.Run(talos, func(t *testing.T) {
			l := talosLab(t, "vsphere", talos).withEveryOption().with(`{apiServer: {audit: {maxSize: 1Gi}}, nodeGroups: [{name: web, zone: west}],
talos: {kubePrism: false, sideroLink: {url: "https://link.example.org:8099", events: "[fd00::1]:8090", kernelLog: "[fd00::1]:8092"}}}`)
			configs := sitetest.TalosConfigs(t, talosctl, l.render(), "cloud")
			controlPlane, worker := configs[0], configs[1]
			for path, want := range map[string]string{
				"cluster.apiServer.extraArgs.oidc-ca-file":             "/var/etc/slipway/oidc-ca.crt",
				"cluster.apiServer.extraArgs.audit-log-maxsize":        "1024",
				"cluster.apiServer.extraArgs.enable-admission-plugins": "AlwaysPullImages",
				"cluster.apiServer.extraVolumes":                       "hostPath:/var/etc/slipway",
				"cluster.apiServer.certSANs":                           "api.example.org",
				"cluster.apiServer.env":                                "HTTPS_PROXY:http://proxy.example.org:3128",
				"cluster.apiServer.auditPolicy":                        "omitManagedFields:true",
				"cluster.apiServer.admissionControl":                   "[kube-system calico-system tigera-operator vmware-system-csi]",
				"cluster.controllerManager.extraArgs":                  "v:3",
				"cluster.scheduler.extraArgs":                          "v:4",
				"machine.network.interfaces":                           "vip:map[ip:192.0.2.10]",
			} {
				assert.Contains(t, fmt.Sprint(valueIn(t, controlPlane, path)), want, path)
			}
			assert.Equal(t, "topology.kubernetes.io/zone=west", valueIn(t, worker, "machine.kubelet.extraArgs.node-labels"))
			assert.Nil(t, valueIn(t, worker, "machine.network.interfaces"), "a worker must not hold the API's address")
			for _, config := range configs {
				assert.Equal(t, map[string]any{"op": "create", "path": "/var/etc/odd", "permissions": float64(0o600), "content": oddText}, valueIn(t, config, "machine.files").([]any)[0])
				assert.Equal(t, "200", valueIn(t, config, "machine.kubelet.extraArgs.max-pods"))
				assert.Equal(t, false, valueIn(t, config, "machine.features.kubePrism.enabled"))
				assert.Equal(t, false, valueIn(t, config, "cluster.discovery.enabled"))
				for _, want := range []string{
					"https://mirror.example.org:5000/v2/cache/registry.k8s.io", "skipFallback: true", "time.example.org",
					"kind: TrustedRootsConfig", "apiUrl: https://link.example.org:8099", "kind: EventSinkConfig", "url: tcp://[fd00::1]:8092",
				} {
					assert.Contains(t, config, want)
				}
			}
		})
	}
}

func TestTalosRendersAsBefore(t *testing.T) {
	sitetest.FrozenIn(t, "testdata/talos", proxmox.Provider{}, "prod", 3)
}

func TestWhatTalosCannotHonourIsRefusedByName(t *testing.T) {
	t.Parallel()
	for asked, want := range map[string]string{
		"{sshKeys: [ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAABAgMEBQYHCAkKCwwNDg8QERITFBUWFxgZGhscHR4f]}": "spec.sshKeys: Talos has no SSH",
		"{files: [{path: /etc/motd}]}":                                                          "spec.files[0].path: Talos makes files only below /var",
		"{files: [{path: /var/etc/slipway/oidc-ca.crt}]}":                                       "spec.files[0].path: Slipway writes its own",
		"{kubelet: {tlsCipherSuites: [TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256]}}":                 "spec.kubelet.tlsCipherSuites",
		"{scheduler: {extraArgs: {config: /x}}}":                                                "spec.scheduler.extraArgs.config: Talos sets this flag",
		"{healing: {renewCertificates: false}}":                                                 "spec.healing.renewCertificates",
		"{controlPlane: {type: kamaji}}":                                                        "spec.controlPlane.type: Talos workers get their certificates",
		`{talos: {sideroLink: {url: "https://link.example.org?jointoken=hidden"}}}`:             "could read a join token",
		`{talos: {sideroLink: {url: "https://link.example.org", events: "fd00::1"}}}`:           "is not a host and a port",
		"{addons: {cloudController: {enabled: false}, talosCloudController: {enabled: false}}}": "spec.addons.talosCloudController",
		`{version: "1.36"}`: "talos-v1.12.6 runs 1.30 to 1.35",
		"{image: nosuch}":   `has no NodeImage "nosuch"`,
	} {
		talosLab(t, "proxmox", "1.12.6").with(asked).Refuses(want)
	}
	talosLab(t, "proxmox", "1.12.6").at("{registry: {mirror: mirror.example.org, layout: flat}}").Refuses("layout is flat")
	talosLab(t, "openstack", "1.12.6").at(`{openstack: {network: ""}}`).Refuses("spec.openstack.network: Talos's provider calls each")
	talosLab(t, "openstack", "1.12.6").at("{openstack: {etcdVolume: {size: 10Gi}}}").Refuses("spec.openstack.etcdVolume: a script mounts")
	newLab(t, "proxmox").with("{talos: {kubePrism: false}}").Refuses("spec.talos: the cluster's machines do not run Talos")

	routed := talosLab(t, "proxmox", "1.12.6")
	routed.Apply(sitetest.Edit{Network: `{bgp: {asn: 64512, peers: [{address: 192.0.2.1, asn: 64513}]}, endpointAddresses: [198.51.100.1]}`}).Refuses("is outside the subnet")
	plain := talosLab(t, "vsphere", "1.12.6")
	plain.Image.Spec.Talos.Schematic = ""
	plain.Refuses("vmtoolsd-guest-agent")
}

func TestAnImageAndABootstrapMustBelongTogether(t *testing.T) {
	t.Parallel()
	both := func() lab {
		l := newLab(t, "proxmox")
		l.More = []spec.Object{l.TalosImage("1.12.6")}
		return l
	}
	require.Equal(t, "ubuntu-1-35", both().next().Revision.ImageName)
	require.Equal(t, "talos-v1.12.6", both().with("{bootstrap: talos}").next().Revision.ImageName)
	both().with("{image: talos-v1.12.6}").Refuses("holds Talos, which has no kubeadm")
	both().with("{bootstrap: talos, nodeGroups: [{name: web, image: ubuntu-1-35}]}").Refuses(`spec.nodeGroups[0].image: "ubuntu-1-35" holds "ubuntu"`)
	newLab(t, "proxmox").with("{bootstrap: talos}").Refuses("has no NodeImage of Talos")
	talosLab(t, "proxmox", "1.12.6").with("{bootstrap: kubeadm}").Refuses("the site has only images of Talos")
	for asked, want := range map[string]string{
		"{bootstrap: kubeadm}": "does not become a node by", "{version: 1.35.9}": "a Talos image holds no kubelet",
		"{talos: {version: 1.8.4}}": "cannot configure Talos 1.8.4", "{talos: {schematic: abc}}": "is not a schematic's ID",
	} {
		l := talosLab(t, "proxmox", "1.12.6")
		l.Apply(sitetest.Edit{Image: asked})
		require.Contains(t, sitetest.Sentences(l.Review(t.Context()).Findings.Errors()), want)
	}

	running := both()
	running.run()
	running.with("{bootstrap: talos}").Refuses(`cannot go from "kubeadm" to "talos"`)
}

func TestOneTalosImageServesAnUpgradeForAsLongAsItCan(t *testing.T) {
	t.Parallel()
	l := talosLab(t, "proxmox", "1.11.6")
	require.Equal(t, "1.32.13", l.run().Revision.Image.Version, "a minor takes the catalogue's newest patch")

	other := l.TalosImage("1.12.9")
	other.Spec.Talos.Schematic = spec.PlainSchematic
	l.More = []spec.Object{l.TalosImage("1.12.6"), other}
	require.False(t, l.next().Changed(), "a newer Talos replaces no machine")
	require.Equal(t, "talos-v1.11.6", l.with(`{version: "1.33"}`).next().Revision.ImageName)

	upgraded := l.with("{version: 1.35.2}").next()
	var stops []string
	for _, hop := range upgraded.Hops {
		stops = append(stops, hop.Image.Name+" "+hop.Image.Spec.Version)
	}
	require.Equal(t, []string{"talos-v1.11.6 1.33.13", "talos-v1.11.6 1.34.11"}, stops)
	require.Equal(t, "talos-v1.12.6 1.35.2", upgraded.Revision.ImageName+" "+upgraded.Revision.Image.Version, "it keeps its extensions")

	require.Equal(t, "talos-v1.12.6", l.with(`{version: "1.32", revision: again}`).next().Revision.ImageName)
}

func TestTalosProvidersBindOnlyTalosClusters(t *testing.T) {
	t.Parallel()
	installed := &v1.Stack{Status: v1.StackStatus{Installed: []v1.Installed{{Name: "talos-control-plane", Version: "v0.5.12"}}}}
	l := talosLab(t, "proxmox", "1.13.9")
	l.Held.Stack.Stored = installed
	l.Refuses("talos-control-plane v0.5.12 supports 1.3 to 1.12")
	l.More = []spec.Object{l.TalosImage("1.12.6")}
	require.Equal(t, "talos-v1.12.6", l.next().Revision.ImageName)

	plain := newLab(t, "proxmox").with(`{version: "1.36"}`)
	plain.Image.Spec.Version, plain.Held.Stack.Stored = "1.36.4", installed
	plain.next()
}

func TestExactlyOneControllerNamesTalosNodes(t *testing.T) {
	t.Parallel()
	for _, test := range []struct {
		example, asked string
		byTalos        bool
	}{{"proxmox", "{}", false}, {"proxmox", "{addons: {cloudController: {enabled: false}}}", true}, {"openstack", "{}", true}, {"vsphere", "{}", false}} {
		_, addons := talosLab(t, test.example, "1.12.6").with(test.asked).next().Addons()
		require.Nil(t, addon.Find(addons, "csr-approver"))
		require.Equal(t, test.byTalos, strings.Contains(string(addon.Find(addons, "talos-cloud-controller").Defaults.Raw), `"cloud-node"`), test)
		if own := addon.Find(addons, "openstack-cloud-controller"); own != nil {
			require.NotContains(t, string(own.Defaults.Raw), `"cloud-node"`)
		}
		cilium := string(addon.Find(addons, "cilium").Defaults.Raw)
		require.Contains(t, cilium, `"k8sServiceHost":"localhost","k8sServicePort":"7445"`)
		require.Contains(t, cilium, `"autoMount":{"enabled":false}`)
		require.NotContains(t, string(addon.Find(addons, "metrics-server").Defaults.Raw), "insecure")
	}
}
