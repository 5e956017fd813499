package openstack_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/slipway-k8s/slipway/internal/crdschema"
	"github.com/slipway-k8s/slipway/internal/site/sitetest"
	"github.com/slipway-k8s/slipway/test/harness"
)

const someID = "0b5c3a52-7d0e-4c1f-9a55-2f6f1f1b7c11"

func asYAML(t *testing.T, value any) string {
	t.Helper()
	text, err := yaml.Marshal(value)
	require.NoError(t, err)
	return string(text)
}

func TestConformance(t *testing.T) {
	s := newScene(t).withSite(`flavors: [{name: a, cpu: 2, memory: 4Gi}, {name: b, cpu: 2, memory: 8Gi}, {name: c, cpu: 4, memory: 4Gi}, {name: d, cpu: 8, memory: 16Gi}]`)
	sitetest.Run(t, provider, s.site, s.images[0], harness.Assets(t, "upstream", "cluster-api-provider-openstack", "crds"))
}

func TestAStoredRevisionRendersAsItAlwaysDid(t *testing.T) { sitetest.Frozen(t, provider, "prod", 2) }

func TestObjectsAndTheirMachinesFitUpstreamsCRDs(t *testing.T) {
	objects := append(sitetest.Frozen(t, provider, "prod", 2), sitetest.Example(t, provider, filepath.Join(harness.Root(), "examples", "openstack"))...)
	sitetest.RequireFit(t, objects, harness.Assets(t, "upstream", "cluster-api", "crds"), harness.Assets(t, "upstream", "cluster-api-provider-openstack", "crds"))
}

func TestEverySettingReachesObjectsThatUpstreamAccepts(t *testing.T) {
	crds := crdschema.New(os.DirFS(harness.Assets(t, "upstream", "cluster-api", "crds")), os.DirFS(harness.Assets(t, "upstream", "cluster-api-provider-openstack", "crds")))
	for fields, holds := range map[string][]string{
		`dns: [192.0.2.2], loadBalancerProvider: ovn, controlPlaneZones: [b, a]`: {"dnsNameservers: - 192.0.2.2", "provider: ovn", "Zones: - a - b"},
		`network: net, subnet: ` + someID + `, externalNetwork: ""`:              {"network: filter: name: net", "subnets: - id: " + someID, "disableExternalNetwork: true"},
		`bootVolume: {size: 30Gi, zone: east}`:                                   {"rootVolume: availabilityZone: from: Name name: east"},
		`loadBalancer: false, keyPair: key, serverGroup: apart, securityGroups: [ssh]`: {
			"sshKeyName: key", "serverGroup: filter: name: apart", "securityGroups: - filter: name: ssh",
		},
		`bootVolume: {size: 30G, type: fast, inMachineZone: true}, etcdVolume: {size: 8Gi}, containerVolume: {size: 50Gi, type: big}`: {
			"rootVolume: availabilityZone: from: Machine sizeGiB: 28 type: fast", "name: etcd sizeGiB: 8", "name: containers sizeGiB: 50 storage: type: Volume volume: type: big",
			"8589934592 etcd /var/lib/etcd", "53687091200 containers /var/lib/containerd containerd",
		},
	} {
		for _, system := range []string{"rocky", "flatcar"} {
			s := newScene(t).withSite(fields)
			s.images[0].Spec.OS = system
			objects, err := s.start().Renderer().All()
			require.NoError(t, err)
			for _, text := range holds {
				require.Contains(t, strings.Join(strings.Fields(asYAML(t, objects)), " "), text)
			}
			for _, object := range objects {
				violations, err := crds.Violations(object)
				require.NoError(t, err)
				require.Empty(t, violations, object.GetKind())
				requireWebhookRules(t, object)
			}
		}
	}
}

// requireWebhookRules has those of the provider's that bear on the fields which are rendered.
func requireWebhookRules(t *testing.T, object *unstructured.Unstructured) {
	t.Helper()
	spec := object.Object["spec"].(map[string]any)
	switch object.GetKind() {
	case "OpenStackCluster":
		if spec["disableExternalNetwork"] == true {
			require.Equal(t, true, spec["disableAPIServerFloatingIP"])
			require.NotContains(t, spec, "externalNetwork")
		}
		require.NotEqual(t, spec["network"] == nil, spec["managedSubnets"] == nil)
	case "OpenStackMachineTemplate":
		require.NotRegexp(t, `providerID|name: root\n`, asYAML(t, spec))
	}
}

func TestAGroupsSettingsComeBeforeItsClustersAndItsSites(t *testing.T) {
	revision := newScene(t).withSite(`keyPair: site, etcdVolume: {size: 8Gi}, bootVolume: {size: 30Gi, type: fast}`).withCluster(
		`openstack: {keyPair: cluster, serverGroup: cluster}, nodeGroups: [{name: web, size: {cpu: 3, disk: 60Gi}, openstack: {keyPair: group}}]`).start().Revision
	require.YAMLEq(t, `{flavor: m1.large, image: {filter: {name: `+imageName+`}}, sshKeyName: group, serverGroup: {filter: {name: cluster}}, rootVolume: {sizeGiB: 60, type: fast}}`,
		asYAML(t, provider.Render(revision).MachineSpec("web", revision.Cluster.NodeGroups[0].Size)))
}
