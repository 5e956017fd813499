//go:build openstack

package openstack

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/gophercloud/gophercloud/v2"
	"github.com/gophercloud/gophercloud/v2/openstack"
	"github.com/gophercloud/gophercloud/v2/openstack/containerinfra/v1/clusters"
	"github.com/gophercloud/gophercloud/v2/openstack/containerinfra/v1/clustertemplates"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/slipway-k8s/slipway/internal/site/openstack/openstacktest"
	"github.com/slipway-k8s/slipway/test/harness"
	"github.com/slipway-k8s/slipway/test/releases"
)

// Unlike a simulated plane, this one checks each request against the cloud, with the cluster's own credential.
func TestTheMagnumAPIMakesAServerInTheCallersProject(t *testing.T) {
	harness.RequireLoopbackOnly(t, "test-openstack")
	lab, ctx := openstacktest.StartLab(t), t.Context()
	lab.AddService(t, "container-infra", "http://127.0.0.1:9511/v1")
	addLoopbackNetwork(lab.As(t, "admin"))
	bob := lab.As(t, "bob")
	image := bob.Upload("own", object{"os_distro": "ubuntu", "kube_version": "v1.34.3"})
	bob.Make("compute", "os-keypairs", "keypair", object{"name": "laptop"})
	lab.As(t, "admin").Call(http.MethodPut, "compute", "os-quota-sets/"+bob.Project, object{"quota_set": object{"instances": 5}})
	before := inventory(bob)

	p := harness.NewPlane(t, harness.Binary(t)).Up(t)
	installProvider(t, p)
	site := p.Write(t, "site.yaml", fmt.Sprintf(`{apiVersion: slipway.dev/v1, kind: Site, metadata: {name: cloud}, spec: {credentials: cloud, registry: {mirror: %q, plainHTTP: true},
  openstack: {authURL: %q, region: RegionOne, loadBalancer: false}, magnum: {publicURL: "http://127.0.0.1:9511", listen: "127.0.0.1:9511"}}}`, releases.MirrorEmptyCharts(t), lab.AuthURL))
	t.Setenv("OS_CLOUD", "alice")
	assert.Contains(t, p.Must(t, "site", "login", "-f", site, "--from", lab.Clouds, "-o", "yaml").Stderr, "is no administrator")
	t.Setenv("OS_CLOUD", "a")
	p.Must(t, "site", "login", "-f", site, "--from", p.Write(t, "clouds.yaml", fmt.Sprintf(
		"clouds: {a: {auth: {auth_url: %q, username: service, password: %q, project_name: service}}}", lab.AuthURL, lab.Password(t))))
	assert.NotContains(t, p.Must(t, "apply", "-f", site).Stderr, "administrator")

	api, err := openstack.NewContainerInfraV1(bob.Client(), gophercloud.EndpointOpts{})
	require.NoError(t, err)
	harness.Eventually(t, func(c *assert.CollectT) {
		_, err := clusters.List(api, nil).AllPages(ctx)
		assert.NoError(c, err)
	})
	template, err := clustertemplates.Create(ctx, api, clustertemplates.CreateOpts{
		COE: "kubernetes", ImageID: "own", FlavorID: "m1.medium", MasterFlavorID: "m1.large", ExternalNetworkID: "loopback", KeyPairID: "laptop",
		Labels: map[string]string{"server_group_policies": "soft-affinity"},
	}).Extract()
	require.NoError(t, err)
	for says, asked := range map[string]clusters.CreateOpts{"quota": {NodeCount: new(5)}, "Octavia": {MasterLBEnabled: new(true)}} {
		asked.ClusterTemplateID = template.UUID
		_, err = clusters.Create(ctx, api, asked).Extract()
		require.ErrorContains(t, err, says, says)
		require.True(t, gophercloud.ResponseCodeIs(err, http.StatusBadRequest), err)
	}

	id, err := clusters.Create(ctx, api, clusters.CreateOpts{ClusterTemplateID: template.UUID}).Extract()
	require.NoError(t, err)
	made, err := clusters.Get(ctx, api, id).Extract()
	require.NoError(t, err)
	server := awaitServer(t, bob, made.StackID)
	assert.Equal(t, []any{image, "laptop", bob.ID}, []any{server["image"].(object)["id"], server["key_name"], server["user_id"]})
	assert.Contains(t, fmt.Sprint(bob.List("compute", "os-server-groups", "server_groups")), server["id"])

	require.NoError(t, clusters.Delete(ctx, api, id).ExtractErr())
	harness.Eventually(t, func(c *assert.CollectT) {
		found, err := clusters.Get(ctx, api, id).Extract()
		assert.True(c, gophercloud.ResponseCodeIs(err, http.StatusNotFound), found)
	})
	assert.ElementsMatch(t, before, inventory(bob))
	assert.Empty(t, bob.List("compute", "os-server-groups", "server_groups"))
	assert.Empty(t, bob.List("identity", "users/"+bob.ID+"/application_credentials", "application_credentials"))
}
