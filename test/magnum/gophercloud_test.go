//go:build openstack

package magnum

import (
	"slices"
	"testing"

	"github.com/gophercloud/gophercloud/v2"
	"github.com/gophercloud/gophercloud/v2/openstack"
	"github.com/gophercloud/gophercloud/v2/openstack/containerinfra/v1/certificates"
	"github.com/gophercloud/gophercloud/v2/openstack/containerinfra/v1/clusters"
	"github.com/gophercloud/gophercloud/v2/openstack/containerinfra/v1/clustertemplates"
	"github.com/gophercloud/gophercloud/v2/openstack/containerinfra/v1/nodegroups"
	"github.com/gophercloud/gophercloud/v2/openstack/containerinfra/v1/quotas"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/client-go/rest"

	"github.com/slipway-k8s/slipway/test/harness"
)

// sdk is gophercloud at a microversion, with the endpoint from the catalogue.
func (c caller) sdk(version string) *gophercloud.ServiceClient {
	c.Helper()
	api, err := openstack.NewContainerInfraV1(c.user.Client(), gophercloud.EndpointOpts{})
	require.NoError(c, err)
	api.Microversion = version
	return api
}

func (c caller) sdkTemplate(version string) string {
	c.Helper()
	made, err := clustertemplates.Create(c.Context(), c.sdk(""), clustertemplates.CreateOpts{
		Name: version, COE: "kubernetes", ImageID: "ubuntu-kube", FlavorID: "m1.medium", MasterFlavorID: "m1.medium", ExternalNetworkID: "public", DNSNameServer: "192.0.2.53",
		MasterLBEnabled: new(true), DockerVolumeSize: new(20), Labels: map[string]string{"kube_tag": version, "boot_volume_size": "30"},
	}).Extract()
	require.NoError(c, err)
	return made.UUID
}

// settle polls as Terraform does: any status but the two is a failure. The first must not be the last.
func (c caller) settle(id, verb string) (found *clusters.Cluster) {
	c.Helper()
	var seen []string
	harness.Eventually(c, func(t *assert.CollectT) {
		var err error
		found, err = clusters.Get(c.Context(), c.sdk(""), id).Extract()
		require.NoError(t, err)
		seen = append(seen, found.Status)
		assert.NotEqual(t, verb+"_IN_PROGRESS", found.Status, found.StatusReason)
	})
	require.Equal(c, []string{verb + "_IN_PROGRESS", verb + "_COMPLETE"}, slices.Compact(seen), found.StatusReason)
	return found
}

func (c *cloud) servesGophercloud(t *testing.T) {
	user, ctx := c.newcomer(t, "gopher"), t.Context()
	api, old, next := user.sdk("latest"), user.sdkTemplate("v1.33.4"), user.sdkTemplate("v1.34.3")
	pages, err := clustertemplates.List(api, clustertemplates.ListOpts{Limit: 1, SortKey: "name", SortDir: "desc"}).AllPages(ctx)
	require.NoError(t, err)
	templates, err := clustertemplates.ExtractClusterTemplates(pages)
	require.NoError(t, err)
	templates = slices.DeleteFunc(templates, func(template clustertemplates.ClusterTemplate) bool { return template.Public })
	require.Len(t, templates, 2)
	assert.Equal(t, next, templates[0].UUID)
	_, err = quotas.Create(ctx, c.as(t, "admin").sdk(""), quotas.CreateOpts{ProjectID: user.user.Project, Resource: "Cluster", HardLimit: 1}).Extract()
	require.NoError(t, err)

	id, err := clusters.Create(ctx, api, clusters.CreateOpts{ClusterTemplateID: old, NodeCount: new(0), FixedSubnet: "private-subnet"}).Extract()
	require.NoError(t, err)
	made := user.settle(id, "CREATE")
	assert.Len(t, made.MasterAddresses, 1)
	assert.Equal(t, "HEALTHY", made.HealthStatus)

	_, err = clusters.Resize(ctx, api, id, clusters.ResizeOpts{NodeCount: new(1)}).Extract()
	require.NoError(t, err)
	assert.Len(t, user.settle(id, "UPDATE").NodeAddresses, 1)
	_, err = clusters.Upgrade(ctx, api, id, clusters.UpgradeOpts{ClusterTemplate: next}).Extract()
	require.NoError(t, err)
	assert.Equal(t, "v1.34.3", user.settle(id, "UPDATE").COEVersion)

	pages, err = clusters.ListDetail(api, nil).AllPages(ctx)
	require.NoError(t, err)
	listed, err := clusters.ExtractClusters(pages)
	require.NoError(t, err)
	require.Len(t, listed, 1)
	assert.Equal(t, []string{next, "v1.34.3"}, []string{listed[0].ClusterTemplateID, listed[0].Labels["kube_tag"]})

	require.NoError(t, clusters.Delete(ctx, api, id).ExtractErr())
	user.awaitGone("/v1/clusters/" + id)
	require.NoError(t, clustertemplates.Delete(ctx, api, old).ExtractErr())
}

// servesTerraform makes the calls of its provider, at its microversions. Terraform itself does not run.
func (c *cloud) servesTerraform(t *testing.T) {
	user, ctx := c.newcomer(t, "terraform"), t.Context()
	old, next := user.sdkTemplate("v1.33.4"), user.sdkTemplate("v1.34.2")
	_, err := clustertemplates.Update(ctx, user.sdk(""), next, []clustertemplates.UpdateOptsBuilder{
		clustertemplates.UpdateOpts{Op: clustertemplates.ReplaceOp, Path: "/labels", Value: "{'kube_tag':'v1.34.3'}"},
		clustertemplates.UpdateOpts{Op: clustertemplates.ReplaceOp, Path: "/floating_ip_enabled", Value: "false"},
		clustertemplates.UpdateOpts{Op: clustertemplates.RemoveOp, Path: "/docker_volume_size"},
	}).Extract()
	require.NoError(t, err)

	id, err := clusters.Create(ctx, user.sdk("1.1"), clusters.CreateOpts{
		Name: "Infra_1.a", ClusterTemplateID: old, MergeLabels: new(true), Labels: map[string]string{"boot_volume_size": "40", "audit_log_enabled": "true"},
	}).Extract()
	require.NoError(t, err)
	made := user.settle(id, "CREATE")
	assert.Equal(t, []map[string]string{{"audit_log_enabled": "true"}, {"boot_volume_size": "30"}, {}}, []map[string]string{made.LabelsAdded, made.LabelsOverridden, made.LabelsSkipped})
	authority, err := certificates.Get(ctx, user.sdk(""), id).Extract()
	require.NoError(t, err)
	request, key := newRequest(t)
	signed, err := certificates.Create(ctx, user.sdk(""), certificates.CreateOpts{ClusterUUID: id, CSR: request}).Extract()
	require.NoError(t, err)
	config := &rest.Config{Host: made.APIAddress, TLSClientConfig: rest.TLSClientConfig{CAData: []byte(authority.PEM), CertData: []byte(signed.PEM), KeyData: key}}

	_, err = clusters.Update(ctx, user.sdk(""), id, []clusters.UpdateOptsBuilder{clusters.UpdateOpts{Op: clusters.ReplaceOp, Path: "/node_count", Value: 2}}).Extract()
	require.NoError(t, err)
	user.settle(id, "UPDATE")
	workers, err := nodegroups.Get(ctx, user.sdk("1.9"), id, "default-worker").Extract()
	require.NoError(t, err)
	assert.Equal(t, 2, workers.NodeCount)
	assert.Len(t, nodesOf(t, config), 3)

	group, err := nodegroups.Create(ctx, user.sdk("1.10"), id, nodegroups.CreateOpts{Name: "more", NodeCount: new(0)}).Extract()
	require.NoError(t, err)
	groupPath := "/v1/clusters/" + id + "/nodegroups/" + group.UUID
	user.await(groupPath, "CREATE_COMPLETE")
	for range 2 {
		// The second changes nothing, and still has to end.
		_, err = clusters.Resize(ctx, user.sdk("1.9"), id, clusters.ResizeOpts{NodeGroup: group.UUID, NodeCount: new(1)}).Extract()
		require.NoError(t, err)
		assert.Len(t, user.await(groupPath, "UPDATE_COMPLETE")["node_addresses"], 1)
	}
	require.NoError(t, nodegroups.Delete(ctx, user.sdk("1.9"), id, group.UUID).ExtractErr())
	user.awaitGone(groupPath)

	_, err = clusters.Upgrade(ctx, user.sdk("1.8"), id, clusters.UpgradeOpts{ClusterTemplate: next}).Extract()
	require.NoError(t, err)
	user.settle(id, "UPDATE")
	nodes := nodesOf(t, config)
	require.Len(t, nodes, 3)
	for _, node := range nodes {
		assert.Equal(t, "v1.34.3", node.Status.NodeInfo.KubeletVersion)
	}
	require.NoError(t, clusters.Delete(ctx, user.sdk(""), id).ExtractErr())
	user.awaitGone("/v1/clusters/" + id)
}
