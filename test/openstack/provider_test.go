//go:build openstack

package openstack

import (
	"fmt"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/slipway-k8s/slipway/internal/site/openstack/openstacktest"
	"github.com/slipway-k8s/slipway/test/harness"
)

type object = openstacktest.Object

const moreSettings = `  openstack:
    interface: internal
    allowedOverrides: [controlPlaneZones, etcdVolume, network, subnet, keyPair, serverGroup, securityGroups]
`

const twoClusters = `
{apiVersion: slipway.dev/v1, kind: ManagedCluster, metadata: {name: fresh}, spec: {site: openstack, version: "1.34", ` + harness.NoAddons + `,
  controlPlane: {size: {cpu: 3}}, openstack: {controlPlaneZones: [nova], etcdVolume: {size: 8Gi, type: fast}}}}
---
{apiVersion: slipway.dev/v1, kind: ManagedCluster, metadata: {name: guest}, spec: {site: openstack, version: "1.34", credentials: bob, ` + harness.NoAddons + `,
  controlPlane: {size: {flavor: m1.medium, disk: 25Gi}}, openstack: {network: private, subnet: private-subnet, keyPair: laptop, serverGroup: apart, securityGroups: [ssh]}}}
`

// No guest runs, so each cluster gets as far as its first control-plane machine.
func TestTheProviderMakesAndRemovesServers(t *testing.T) {
	harness.RequireLoopbackOnly(t, "test-openstack")
	lab := openstacktest.StartLab(t)
	admin, alice, bob := lab.As(t, "admin"), lab.As(t, "alice"), lab.As(t, "bob")
	image := admin.Upload("ubuntu-2404-kube-v1.34.3", object{"visibility": "public"})
	external := addLoopbackNetwork(admin)
	router := admin.Make("network", "v2.0/routers", "router", object{"external_gateway_info": object{"network_id": external}})
	admin.Call(http.MethodPut, "network", "v2.0/routers/"+router+"/add_router_interface", object{"subnet_id": admin.List("network", "v2.0/subnets?name=private-subnet", "subnets")[0]["id"]})
	bob.Make("compute", "os-keypairs", "keypair", object{"name": "laptop"})
	bob.Make("network", "v2.0/security-groups", "security_group", object{"name": "ssh"})
	group := bob.Make("compute", "os-server-groups", "server_group", object{"name": "apart", "policies": []string{"soft-anti-affinity"}})
	before := inventory(alice, bob)

	p := harness.NewPlane(t, harness.Binary(t)).Up(t)
	installProvider(t, p)
	credential := alice.Make("identity", "users/"+alice.ID+"/application_credentials", "application_credential", object{"name": "slipway", "secret": "s3cret"})
	p.Must(t, "init", "openstack", "--from", p.Write(t, "clouds.yaml", fmt.Sprintf(
		"clouds: {a: {auth: {auth_url: %q, application_credential_id: %q, application_credential_secret: s3cret}}}", lab.AuthURL, credential)))
	written, err := os.ReadFile(filepath.Join(p.Dir, "site.yaml"))
	require.NoError(t, err)
	p.Must(t, "apply", "--providers", "none", "-f", p.Write(t, "site.yaml", strings.Replace(string(written), "  openstack:\n", moreSettings, 1)))
	p.Must(t, "site", "check")
	require.Contains(t, p.Must(t, "image", "list").Stdout, image)
	t.Setenv("OS_CLOUD", "bob")
	require.Contains(t, p.Run(t, "site", "login", "--workloads", "--from", lab.Clouds).Stderr, "cannot follow to another project")
	p.Must(t, "site", "login", "--from", lab.Clouds, "--secret-name", "bob")
	p.Must(t, "apply", "-f", p.Write(t, "clusters.yaml", "---"+twoClusters))

	fresh := awaitServer(t, alice, "fresh")
	assert.Equal(t, "m1.large", fresh["flavor"].(object)["original_name"])
	assert.Equal(t, image, fresh["image"].(object)["id"])
	assert.Regexp(t, `^map\[k8s-clusterapi-cluster-default-fresh:.*addr:10\.6\.`, fmt.Sprint(fresh["addresses"]))
	assert.Regexp(t, `name:`+fresh["name"].(string)+`-etcd .*size:8 .*status:in-use .*volume_type:fast`, fmt.Sprint(alice.List("volumev3", "volumes/detail", "volumes")))

	guest := awaitServer(t, bob, "guest")
	assert.Equal(t, "m1.medium", guest["flavor"].(object)["original_name"])
	assert.Equal(t, "laptop", guest["key_name"])
	assert.Contains(t, guest["addresses"], "private")
	assert.Contains(t, guest["security_groups"], object{"name": "ssh"})
	assert.Regexp(t, `size:25 .*image_id:`+image, fmt.Sprint(bob.List("volumev3", "volumes/detail", "volumes")))
	assert.Contains(t, fmt.Sprint(bob.Call(http.MethodGet, "compute", "os-server-groups/"+group, nil)), guest["id"])

	requireWebhookAgrees(t, p)
	require.Contains(t, p.Run(t, "replace", "fresh", "--group", "control-plane", "--yes").Stderr, "deletes the API's address")

	// As a cloud controller would, had the cluster's API ever answered.
	id := strings.TrimPrefix(fresh["tags"].([]any)[0].(string), "slipway-")
	alice.Make("network", "v2.0/floatingips", "floatingip", object{
		"floating_network_id": external, "description": "Floating IP for Kubernetes external service default/web from cluster " + id,
	})
	deleted := p.Must(t, "delete", "fresh", "guest", "--yes", "--wait", "--timeout", harness.Patience.String())
	assert.ElementsMatch(t, before, inventory(alice, bob), deleted.Stderr)
}

// awaitServer waits until a project's only server runs, and has the API's floating IP.
func awaitServer(t *testing.T, user openstacktest.User, cluster string) (server object) {
	t.Helper()
	harness.Eventually(t, func(c *assert.CollectT) {
		servers := user.List("compute", "servers/detail", "servers")
		require.Len(c, servers, 1)
		server = servers[0]
		assert.Equal(c, "ACTIVE", server["status"])
		assert.Contains(c, fmt.Sprint(user.List("network", "v2.0/floatingips", "floatingips")), server["id"])
	})
	require.Regexp(t, "^"+cluster+"-cp-.{5}$", server["name"])
	return server
}

// requireWebhookAgrees holds the provider to the changes that Slipway lets through, and those that it refuses.
func requireWebhookAgrees(t *testing.T, p *harness.Plane) {
	t.Helper()
	admin := p.Client(t)
	for change, allowed := range map[string]bool{
		`"managedSubnets": [{"cidr": "10.6.0.0/22", "dnsNameservers": ["192.0.2.2"]}]`:    true,
		`"controlPlaneAvailabilityZones": null, "controlPlaneOmitAvailabilityZone": true`: true,
		`"managedSubnets": [{"cidr": "10.7.0.0/22"}]`:                                     false,
		`"apiServerLoadBalancer": {"enabled": true}`:                                      false,
		`"disableAPIServerFloatingIP": true`:                                              false,
		`"externalNetwork": {"filter": {"name": "other"}}`:                                false,
		`"network": {"filter": {"name": "other"}}`:                                        false,
	} {
		cluster := &unstructured.Unstructured{Object: object{
			"apiVersion": "infrastructure.cluster.x-k8s.io/v1beta1", "kind": "OpenStackCluster", "metadata": object{"namespace": "default", "name": "fresh"},
		}}
		if err := admin.Patch(t.Context(), cluster, client.RawPatch(types.MergePatchType, []byte(`{"spec": {`+change+`}}`)), client.DryRunAll); allowed {
			require.NoError(t, err, change)
		} else {
			require.ErrorContains(t, err, "denied the request", change)
		}
	}
}

// inventory lists all that some users see, of the kinds that a cluster makes.
func inventory(users ...openstacktest.User) (things []string) {
	for _, user := range users {
		for _, list := range [][2]string{
			{"compute", "servers"}, {"volumev3", "volumes"}, {"network", "v2.0/networks"}, {"network", "v2.0/ports"},
			{"network", "v2.0/routers"}, {"network", "v2.0/floatingips"}, {"network", "v2.0/security-groups"},
		} {
			key := strings.ReplaceAll(path.Base(list[1]), "-", "_")
			for _, thing := range user.List(list[0], list[1], key) {
				things = append(things, fmt.Sprint(key, " ", thing["id"], " ", thing["name"]))
			}
		}
	}
	return things
}
