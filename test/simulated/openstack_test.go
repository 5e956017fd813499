package simulated

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/names"
	"github.com/slipway-k8s/slipway/internal/site/openstack/openstacktest"
	"github.com/slipway-k8s/slipway/test/harness"
)

const olderOpenStackImage = `
---
{apiVersion: slipway.dev/v1, kind: NodeImage, metadata: {name: older}, spec: {site: cloud, ref: flatcar-kube-v1.34.3, version: 1.34.3, os: flatcar}}
`

// TestOpenStack has the provider's real CRDs, and the simulator in place of its manager.
func TestOpenStack(t *testing.T) {
	harness.Long(t)
	keystone, p := openstacktest.NewKeystone(t), harness.NewSimulatedPlane(t)
	p.InstallCRDs(t, "cluster-api-provider-openstack", "v1beta1", "v1beta1")
	example, err := os.ReadFile(filepath.Join(harness.Root(), "examples", "openstack", "site.yaml"))
	require.NoError(t, err)
	p.Must(t, "apply", "-f", p.Write(t, "cloud.yaml", strings.Replace(string(example), "https://cloud.example.org:5000", keystone.URL, 1)+olderOpenStackImage))
	exampleIsAccepted(t, p, "openstack")

	c := clusterOn(t, p, "life")
	file := func(spec string) string {
		return p.Write(t, "life.yaml", fmt.Sprintf("{apiVersion: slipway.dev/v1, kind: ManagedCluster, metadata: {name: life}, spec: {site: cloud, %s}}\n", spec))
	}
	store := func(namespace, name, project, secret string) {
		t.Helper()
		require.NoError(t, client.IgnoreAlreadyExists(c.admin.Create(t.Context(), &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: namespace}})))
		object := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name}, Data: map[string][]byte{
			"project": []byte(project), "cacert": keystone.Authority,
			"clouds.yaml": fmt.Appendf(nil, "clouds: {a: {auth: {auth_url: %q, application_credential_id: c1, application_credential_secret: %s}}}", keystone.URL, secret),
		}}
		require.NoError(t, client.IgnoreAlreadyExists(c.admin.Create(t.Context(), object.DeepCopy())))
		require.NoError(t, c.admin.Update(t.Context(), object))
	}
	store(v1.CredentialsNamespace, "cloud", "p1", "of-the-site")
	const older = `version: "1.34", openstack: {etcdVolume: {size: 8Gi}}, nodeGroups: [{name: web, zone: east}]`
	c.must("apply", "-f", file(older), "--wait")
	first := c.names("")
	require.Regexp(t, `^{"ignition":.*/etc/slipway/mount-volume.sh`, c.bootstrapData(first[0]))

	var revision v1.ClusterRevision
	require.NoError(t, c.admin.Get(t.Context(), c.key(), &revision))
	copied := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: names.Credentials(revision.Spec.ID)}}
	copyHolds := func(secret string) {
		t.Helper()
		harness.Eventually(t, func(collect *assert.CollectT) {
			require.NoError(collect, c.admin.Get(t.Context(), client.ObjectKeyFromObject(copied), copied))
			assert.Contains(collect, string(copied.Data["clouds.yaml"]), secret)
		})
	}
	store(v1.CredentialsNamespace, "cloud", "p2", "elsewhere")
	require.Contains(t, c.await(v1.ConditionStalled, v1.ReasonRefused).Cause, "for project p2 in region RegionOne, and the cluster is in project p1")
	copyHolds("of-the-site")

	store("default", "own", "p2", "elsewhere")
	c.refused("the cluster is in project p1", "apply", "-f", file("credentials: own, "+older))
	store("default", "own", "p1", "of-its-own")
	c.must("apply", "-f", file("credentials: own, "+older), "--wait")
	copyHolds("of-its-own")
	store("default", "own", "p1", "rotated")
	copyHolds("rotated")

	c.patch(`{"spec": {"credentials": "life-ca"}}`)
	require.Contains(t, c.await(v1.ConditionStalled, v1.ReasonRefused).Cause, "it was made for a cluster")
	c.patch(`{"spec": {"credentials": "own"}}`)
	c.must("scale", c.name, "--replicas", "2", "--wait")
	require.Subset(t, c.names(""), first, "no change of credentials replaces a machine")

	changes := harness.Decode[planned](t, c.must("apply", "-o", "json", "--yes", "-f",
		file(`credentials: own, version: "1.35", image: cloud-ubuntu-1-35, nodeGroups: [{name: web, replicas: 1, size: {flavor: m1.large}}]`), "--wait")).Changes
	require.Contains(t, changes[len(changes)-1].Causes, v1.Cause{Field: "spec.nodeGroups[0].size.flavor", Change: "unset to m1.large"})
	for _, machine := range c.machines("") {
		require.Equal(t, "1.35.9", machine.Kubelet)
	}

	c.must("delete", c.name, "--yes", "--wait")
	require.ErrorContains(t, c.admin.Get(t.Context(), client.ObjectKeyFromObject(copied), copied), "not found")
	require.NoError(t, c.admin.Get(t.Context(), client.ObjectKey{Namespace: "default", Name: "own"}, copied))
	require.Empty(t, keystone.Requests(), "a simulated plane called the cloud")
}
