package openstack_test

import (
	"context"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/site"
	"github.com/slipway-k8s/slipway/internal/site/local"
)

const allowAll = "allowedOverrides: [apiProxy, network, subnet, externalNetwork, nodeCIDR, dns, floatingIP, loadBalancer, loadBalancerProvider, " +
	"controlPlaneZones, bootVolume, etcdVolume, containerVolume, keyPair, serverGroup, securityGroups]"

func TestMistakesInASite(t *testing.T) {
	newScene(t).finds()
	for fields, want := range map[string]string{
		`authURL: cloud.example.org`:                        "error spec.openstack.authURL: this is not the URL",
		`authURL: "https://me:pw@cloud.example.org"`:        "authURL: this is not the URL of a Keystone; write",
		`authURL: "http://cloud.example.org"`:               "warning .*without TLS",
		`interface: internl`:                                `write "internal"`,
		`region: "a\nb"`:                                    "region: .* is not a name",
		`keyPair: ` + strings.Repeat("k", 256):              "keyPair: .*at most 255",
		`flavors: [{name: a, cpu: 0, memory: 4Gi}]`:         "needs its name, cpu and memory",
		`flavors: [{name: a, cpu: 2, memory: 4GB}]`:         `flavors\[0\].memory`,
		`allowedOverrides: [netwrk]`:                        `write "network"`,
		`externalNetwork: ""`:                               "no way out",
		`subnet: a`:                                         "a subnet needs its network",
		`loadBalancer: false, floatingIP: false`:            "the API would have no address",
		`nodeCIDR: 10.6.0.0/30`:                             "nodeCIDR",
		`dns: [example.org]`:                                `dns\[0\]`,
		`controlPlaneZones: [a, a]`:                         "comes twice",
		`etcdVolume: {size: 8Gi, zone: "a b"}`:              "etcdVolume.zone",
		`bootVolume: {size: 1Gi}`:                           "bootVolume.size",
		`network: a, externalNetwork: "", floatingIP: true`: "comes from an external network",
	} {
		t.Run(want, func(t *testing.T) { newScene(t).withSite(fields).finds(want) })
	}
	s := newScene(t)
	s.site.Spec.Credentials = ""
	s.finds("needs credentials")
}

func TestMistakesInACluster(t *testing.T) {
	for _, test := range []struct{ site, cluster, want string }{
		{``, `openstack: {network: a}`, "spec.openstack.network: the Site does not let"},
		{allowAll, `controlPlane: {openstack: {dns: [192.0.2.1]}}`, "move it to spec.openstack"},
		{``, `controlPlane: {size: {flavor: m1.medum}}`, `write "m1.medium"`},
		{``, `controlPlane: {size: {flavor: m1.small}}`, "too little for"},
		{``, `controlPlane: {size: {flavor: m1.large, cpu: 4}}`, "a flavor fixes cpu and memory"},
		{``, `controlPlane: {size: {cpu: 64}}`, "none of the Site's flavors has 64 cores"},
		{`flavors: []`, `nodeGroups: []`, "lists no flavors"},
		{`loadBalancer: false`, `controlPlane: {replicas: 3}`, "need a load balancer"},
		{`nodeCIDR: 10.244.0.0/24`, ``, "network.pods: .*nodeCIDR"},
		{`authURL: "https://10.96.0.5"`, ``, "network.services: .*Keystone"},
		{`nodeCIDR: 10.6.0.0/28`, `nodeGroups: [{name: web, replicas: 6}]`, "room for 8 machines, and there would be up to 9"},
		{``, `openstack: {etcdVolume: {size: 10Gi, type: fast}, containerVolume: {size: 10Gi}}`, "apart by size"},
		{``, `files: [{path: /etc/slipway/mount-volume.sh, content: x}]`, "Slipway writes this file"},
		{allowAll, `openstack: {nodeCIDR: "fd00::/64"}`, "spec.openstack.nodeCIDR"},
		{``, `credentials: Not_A_Name`, "spec.credentials"},
		{``, `credentials: site-credentials-0123456789`, "clusters' copies"},
	} {
		t.Run(test.want, func(t *testing.T) { newScene(t).withSite(test.site).withCluster(test.cluster).finds(test.want) })
	}
}

func TestTheLocalSiteHasNeitherFlavorsNorCredentials(t *testing.T) {
	s := newScene(t).withCluster(`credentials: own, controlPlane: {size: {flavor: m1.large}}`)
	s.options.Providers, s.site.Spec = site.Providers{local.Provider{}}, v1.SiteSpec{Local: &v1.LocalSite{}}
	s.finds("has no flavors", "takes no credentials")
}

func TestNoClusterNamesASitesSecret(t *testing.T) {
	s := newScene(t).withCluster(`credentials: other-site`)
	s.cluster.Namespace, s.site.Spec.AllowedNamespaces = v1.CredentialsNamespace, []string{v1.CredentialsNamespace}
	s.finds("are the Sites'")
}

func TestWhatTheProviderHoldsImmutableIsRefused(t *testing.T) {
	for _, fields := range []string{`apiProxy: true`, `externalNetwork: b`, `floatingIP: false`, `loadBalancer: false`, `loadBalancerProvider: ovn`, `network: b`, `nodeCIDR: 10.7.0.0/22`, `subnet: b`} {
		s := newScene(t).withSite("network: a, " + allowAll)
		s.start()
		key, _, _ := strings.Cut(fields, ":")
		s.withCluster("openstack: {" + fields + "}").finds("error spec.openstack." + key + ": a running cluster cannot go from")

		// A refresh keeps what the cluster was made with.
		s = newScene(t).withSite("network: a")
		before := provider.Render(s.start().Revision).Cluster
		require.Equal(t, before, provider.Render(s.withSite(fields).withCluster("revision: next").start().Revision).Cluster, fields)
	}
	s := newScene(t).withSite(allowAll)
	s.start()
	s.withCluster(`openstack: {dns: [192.0.2.1], controlPlaneZones: [a], keyPair: b, externalNetwork: public}`).finds()
}

func TestTheMachineThatHoldsTheAPIsAddressIsNeverReplaced(t *testing.T) {
	for fields, replaces := range map[string]bool{
		`version: "1.35"`: true, `controlPlane: {size: {cpu: 4}}`: true, `files: [{path: /etc/motd, content: hello}]`: true, `openstack: {keyPair: a}`: true,
		`nodeGroups: [{name: web, replicas: 5, size: {cpu: 4}}]`: false, `controlPlane: {size: {flavor: m1.medium}}`: false,
	} {
		s := newScene(t).withImage("next", "1.35.9").withSite("loadBalancer: false")
		objects, err := s.start().Renderer().All()
		require.NoError(t, err)
		require.NotContains(t, asYAML(t, objects), "certificatesExpiryDays")
		if s.withCluster(fields); replaces {
			s.finds("error spec.controlPlane: this would replace")
		} else {
			s.finds()
		}
	}
}

func TestARunningClusterTakesNoCredentialsOfAnotherProject(t *testing.T) {
	k := newKeystone(t)
	s := newScene(t).withSite(`region: one, authURL: "` + k.URL + `"`)
	s.start()
	s.secret = k.logIn(nil)
	s.options.OwnSecrets = func(string) site.SecretReader { return s.options.Secret }
	s.options.Copy = func(context.Context, string, string) (site.Credentials, error) {
		return site.Credentials{site.ScopeKey: []byte("project p0 in region one")}, nil
	}
	require.Contains(t, sentences(s.withCluster("credentials: own").review(t.Context()).Findings),
		"error spec.credentials: the credentials are for project p1 in region one, and the cluster is in project p0 in region one")
}
