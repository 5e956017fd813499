package kubevirt_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/slipway-k8s/slipway/internal/site"
	"github.com/slipway-k8s/slipway/internal/site/kubevirt"
	"github.com/slipway-k8s/slipway/internal/site/sitetest"
)

type edit = sitetest.Edit

var (
	kind = sitetest.Kind{
		Provider: kubevirt.Provider{}, FirstRenderer: 3, Repositories: []string{"cluster-api-provider-kubevirt", "cluster-api-control-plane-provider-kamaji"},
	}
	podNetwork         = edit{Site: "{networks: null}"}
	hosted             = edit{Site: "{kamaji: {host: default/hosting}}", Cluster: "{controlPlane: {type: kamaji}}"}
	hostedOnPodNetwork = edit{Site: "{networks: null, kamaji: {}}", Cluster: hosted.Cluster}
)

func TestConformance(t *testing.T) { kind.Conform(t, podNetwork, hosted, hostedOnPodNetwork) }

func TestMistakesAreRefused(t *testing.T) {
	kind.Refuses(t, map[string]edit{
		"this is not the URL of an API server":          {Site: "{kubevirt: {server: 'http://host.example.org'}}"},
		"need a namespace there":                        {Site: "{kubevirt: {namespace: ''}}"},
		"another cluster needs credentials":             {Site: "{credentials: ''}"},
		"and the Site names none":                       {Site: "{kubevirt: {server: ''}}"},
		"cannot reach a ClusterIP in another cluster":   {Site: "{networks: null, kubevirt: {serviceType: ClusterIP}}"},
		`no endpoint from a Service of type "NodePort"`: {Site: "{networks: null, kubevirt: {serviceType: NodePort}}"},
		"the API has a virtual IP, and no Service":      {Site: "{kubevirt: {serviceType: LoadBalancer}}"},
		"kubevirt.attachment: VMs reach a network":      {Network: "{kubevirt: null}"},
		"name it, as NAME or NAMESPACE/NAME":            {Network: "{kubevirt: {attachment: a/b/c}}"},
		"gives machines no static address":              {Network: "{dhcp: false, nodeAddresses: [192.0.2.20]}"},
		"and a hosted one gets a LoadBalancer":          {Site: "{networks: null, credentials: '', kamaji: {}, kubevirt: {server: '', serviceType: ClusterIP}}", Cluster: hosted.Cluster},
		"does not name a container disk":                {Image: "{ref: ubuntu}"},
		`does not allow storage class "fast"`:           {Cluster: "{kubevirt: {storageClass: fast}}"},
		`"a b" is not a label's key`:                    {Web: "{kubevirt: {nodeSelector: {a b: c}}}"},
		`this label is already required to be "a"`:      {Site: "{kubevirt: {nodeSelector: {rack: a}}}", Web: "{kubevirt: {nodeSelector: {rack: b}}}"},
		`already keeps the group in zone "east"`:        {Cluster: "{kubevirt: {nodeSelector: {topology.kubernetes.io/zone: east}}}", Web: "{zone: west}"},
	})
}

func TestWhoGivesTheEndpoint(t *testing.T) {
	const virtualIP, leftToKamaji = `"controlPlaneEndpoint":{"host":"192.0.2.10"`, `"cluster.x-k8s.io/managed-by":"kamaji"`
	for change, want := range map[edit]string{{}: virtualIP, hosted: virtualIP, podNetwork: `"type":"LoadBalancer"`, hostedOnPodNetwork: leftToKamaji} {
		rendered := kind.Rendered(t, change)
		require.Contains(t, rendered, want)
		for _, other := range []string{virtualIP, leftToKamaji} {
			if other != want {
				require.NotContains(t, rendered, other)
			}
		}
	}
}

func TestARefreshMovesNoClusterToAnotherPlace(t *testing.T) {
	require.False(t, kind.Replaces(t, edit{Site: "{kubevirt: {namespace: other, storageClass: other}}"}))
	require.True(t, kind.Replaces(t, edit{Site: "{kubevirt: {storageClass: other}}"}))

	l := kind.Lab(t, podNetwork)
	before := l.Start().Revision.Site
	l.Site.Spec.Networks, l.Cluster.Spec.Revision = kind.Lab(t).Site.Spec.Networks, "refreshed"
	require.Equal(t, before, l.Start().Revision.Site)
}

func TestOnlyAHarmlessKubeconfigForTheSitesServerIsPassedOn(t *testing.T) {
	at := &kind.Lab(t).Site.Spec
	pass := func(cluster, user string) (site.Credentials, error) {
		return kind.Credentials(at, site.Credentials{kubevirt.KeyKubeconfig: fmt.Appendf(nil, `{current-context: a, contexts: [{name: a, context: {cluster: a, user: a}}],
 clusters: [{name: a, cluster: {%s}}], users: [{name: a, user: {%s}}, {name: b, user: {token: unrelated, exec: {command: sh}}}]}`, cluster, user)})
	}
	const server, token = "server: 'https://host.example.org:6443/'", "token: hush"
	for _, c := range [][3]string{
		{"another server", "server: 'https://other.example.org'", token},
		{"a plugin or a file", server, "exec: {command: hush}"},
		{"a plugin or a file", server, "auth-provider: {name: hush}"},
		{"a plugin or a file", server, "tokenFile: /hush"},
		{"a plugin or a file", server + ", certificate-authority: /hush", token},
		{"does not verify", server + ", insecure-skip-tls-verify: true", token},
		{"through a proxy", server + ", proxy-url: 'http://hush'", token},
		{"neither a token nor", server, "password: hush"},
		{"holds no kubeconfig", server, "hush: ["},
	} {
		_, err := pass(c[1], c[2])
		require.ErrorContains(t, err, c[0])
		require.NotContains(t, err.Error(), "hush")
	}
	credentials, err := pass(server, token)
	require.NoError(t, err)
	require.Contains(t, string(credentials[kubevirt.KeyKubeconfig]), token)
	require.NotRegexp(t, "unrelated|exec", string(credentials[kubevirt.KeyKubeconfig]))
	require.Equal(t, "machines", string(credentials["namespace"]))
	again, err := kind.Credentials(at, credentials)
	require.NoError(t, err)
	require.Equal(t, credentials, again, "the copy would be written on every reconcile")
}
