//go:build openstack

package magnum

import (
	"fmt"
	"net/http"
	"path/filepath"
	"slices"
	"sync"
	"testing"

	"github.com/gophercloud/gophercloud/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	webhookutil "k8s.io/apiserver/pkg/util/webhook"
	"k8s.io/apiserver/plugin/pkg/authenticator/token/webhook"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/names"
	"github.com/slipway-k8s/slipway/test/harness"
)

func (c *cloud) refusesInTheRequest(t *testing.T) {
	user, other := c.newcomer(t, "careless"), c.newcomer(t, "private")
	user.user.Upload("own", object{"os_distro": "ubuntu", "kube_version": "v1.33.4"})
	user.user.Upload("plain", nil)
	hidden := other.user.Upload("hidden", object{"os_distro": "ubuntu"})
	template := user.template(object{"image_id": "own"})
	for says, fields := range map[string]object{
		"holds Kubernetes 1.33.4 by its property": {"labels": object{"kube_tag": "v1.34.3"}},
		`write "audit_log_max_age"`:               {"labels": object{"audit_log_maxage": 3}},
		"write true or false":                     {"labels": object{"auto_healing_enabled": "maybe"}},
		"the provider allocates":                  {"labels": object{"api_server_floating_ip": "203.0.113.9"}},
		"has no disk":                             {"flavor_id": "m1.nodisk"},
		`write "m1.large"`:                        {"master_flavor_id": "m1.larg"},
		"needs master_lb_enabled":                 {"master_count": 3, "master_lb_enabled": false},
		// Only the manager's plan finds these, when the credential has been made.
		"overlaps":                 {"labels": object{"calico_ipv4pool": "10.254.0.0/16"}},
		"a group cannot have 5000": {"node_count": 5000},
	} {
		fields["cluster_template_id"] = template
		user.refused(400, says, "POST /v1/clusters", fields)
	}
	user.refused(404, "key pair", "POST /v1/clusters", object{"cluster_template_id": template, "keypair": "absent"})
	for says, fields := range map[string]object{"sees no image": {"image_id": hidden}, "os_distro": {"image_id": "plain"}, "calico": {"image_id": "own", "network_driver": "flannel"}} {
		fields["coe"] = "kubernetes"
		user.refused(400, says, "POST /v1/clustertemplates", fields)
	}
	restricted := user.user.Call(http.MethodPost, "identity", "users/"+user.user.ID+"/application_credentials", object{"application_credential": object{"name": "ci"}})["application_credential"].(object)
	c.with(t, c.lab.LogIn(t, gophercloud.AuthOptions{ApplicationCredentialID: restricted["id"].(string), ApplicationCredentialSecret: restricted["secret"].(string)})).
		refused(403, "--unrestricted", "POST /v1/clusters", object{"cluster_template_id": template})

	var secrets corev1.SecretList
	require.NoError(t, c.admin.List(t.Context(), &secrets, client.InNamespace(v1.MagnumNamespacePrefix+user.user.Project)))
	assert.Empty(t, secrets.Items)
	assert.Len(t, user.credentials(), 1)
	assert.Empty(t, user.serverGroups())
	assert.Empty(t, user.must("GET /v1/clusters", nil)["clusters"])

	path := user.create(object{"cluster_template_id": template, "node_count": 0})
	user.refused(400, "CREATE_IN_PROGRESS", "POST "+path+"/actions/resize", object{"node_count": 1})
	made := user.await(path, "CREATE_COMPLETE")
	assert.Equal(t, []any{"v1.33.4", nil}, []any{made["coe_version"], made["status_reason"]}, "the project's own image gives the version")
	for says, version := range map[string]string{"downgrade": "v1.32.3", "one minor at a time": "v1.35.1"} {
		user.refused(400, says, "POST "+path+"/actions/upgrade", object{"cluster_template": user.template(object{"labels": object{"kube_tag": version}})})
	}
	user.refused(400, "not a legal name", "POST "+path+"/nodegroups", object{"name": "Big_1", "labels": object{"server_group_policies": "affinity"}})
	assert.Len(t, user.serverGroups(), 1, "only the control plane's")
	assert.Equal(t, "CREATE_COMPLETE", user.must("GET "+path, nil)["status"])
	user.remove(path)
}

func (c *cloud) holdsTheQuota(t *testing.T) {
	user := c.newcomer(t, "eager")
	c.as(t, "admin").must("POST /v1/quotas", object{"project_id": user.user.Project, "resource": "Cluster", "hard_limit": 2})
	template, answers := user.template(nil), make([]response, 8)
	var creating sync.WaitGroup
	for i := range answers {
		creating.Go(func() {
			answers[i] = user.try("POST /v1/clusters", object{"cluster_template_id": template, "node_count": 0})
		})
	}
	creating.Wait()
	counts := map[int]int{}
	for _, answer := range answers {
		if counts[answer.status]++; answer.status == http.StatusAccepted {
			user.remove(fmt.Sprint("/v1/clusters/", answer.body["uuid"]))
		}
	}
	assert.Equal(t, map[int]int{202: 2, 403: 6}, counts)
	assert.Empty(t, user.credentials())
}

func (c *cloud) timesOut(t *testing.T) {
	user := c.newcomer(t, "patient")
	path := user.create(object{"cluster_template_id": user.template(nil), "create_timeout": 1, "node_count": 3})
	cluster := user.must("GET "+path, nil)
	c.slipway(t, "pause", cluster)
	failed := user.await(path, "CREATE_FAILED")
	why := harness.Decode[v1.Diagnosis](t, c.slipway(t, "why", cluster, "-o", "json"))
	assert.Contains(t, failed["status_reason"], "the create_timeout of 1 minute has passed")
	assert.Contains(t, failed["status_reason"], why.Cause)
	assert.Contains(t, failed["faults"], "default-worker")

	c.slipway(t, "resume", cluster)
	assert.Contains(t, user.await(path, "CREATE_COMPLETE")["status_reason"], "each node is checked for 1.34.3 as it joins")
	user.remove(path)
}

func (c *cloud) outlivesItsCreator(t *testing.T) {
	creator, admin := c.newcomer(t, "leaver"), c.as(t, "admin")
	heir := c.memberOf(t, "heir", creator.user.Project)
	admin.user.Call(http.MethodPut, "identity", fmt.Sprintf("projects/%s/users/%s/roles/%s", creator.user.Project, creator.user.ID, admin.user.List("identity", "roles?name=admin", "roles")[0]["id"]), nil)
	creator = c.with(t, c.lab.LogIn(t, gophercloud.AuthOptions{UserID: creator.user.ID, Password: "leaver", TenantID: creator.user.Project}))
	path := creator.create(object{"cluster_template_id": creator.template(nil), "node_count": 0})
	cluster := creator.await(path, "CREATE_COMPLETE")
	first := creator.credentials()
	require.Len(t, first, 1)
	assert.NotContains(t, fmt.Sprint(first[0]["roles"]), "admin", "a cluster never gets that role")

	creator.must(fmt.Sprint("PATCH /v1/credentials/", cluster["uuid"]), nil)
	var revision v1.ClusterRevision
	require.NoError(t, c.admin.Get(t.Context(), keyOf(cluster), &revision))
	harness.Eventually(t, func(collect *assert.CollectT) {
		now, copied := creator.credentials(), &corev1.Secret{}
		require.Len(collect, now, 1)
		assert.NotEqual(collect, first[0]["id"], now[0]["id"])
		require.NoError(collect, c.admin.Get(t.Context(), client.ObjectKey{Namespace: revision.Namespace, Name: names.Credentials(revision.Spec.ID)}, copied))
		assert.Contains(collect, string(copied.Data["clouds.yaml"]), now[0]["id"], "the provider has the new one")
	})

	admin.user.Call(http.MethodDelete, "identity", "users/"+creator.user.ID, nil)
	admin.refused(400, "while logged in to its project", "DELETE "+path, nil)
	require.Len(t, heir.serverGroups(), 1)
	heir.remove(path)
	assert.Empty(t, heir.serverGroups(), "it was removed with the heir's credential")
	assert.Empty(t, heir.credentials())
}

func (c *cloud) minds(t *testing.T) {
	user := c.newcomer(t, "owner")
	path := user.create(object{"cluster_template_id": user.template(nil), "node_count": 2})
	cluster := user.await(path, "CREATE_COMPLETE")
	config, group := user.signedIn(path), path+"/nodegroups/default-worker"
	workers := func() []corev1.Node {
		return slices.DeleteFunc(nodesOf(t, config), func(node corev1.Node) bool { return node.Labels["node.cluster.x-k8s.io/nodegroup"] != "default-worker" })
	}
	before := workers()
	require.Len(t, before, 2)
	slices.SortFunc(before, func(a, b corev1.Node) int { return a.CreationTimestamp.Compare(b.CreationTimestamp.Time) })

	user.refused(400, "has no server", "POST "+path+"/actions/resize", object{"node_count": 1, "nodes_to_remove": []string{"absent"}})
	user.refused(409, "reserved", "PATCH "+group, replace("/node_labels", "{'x.k8s.io/a': 'b'}"))
	user.must("POST "+path+"/actions/resize", object{"node_count": 1, "nodes_to_remove": []string{filepath.Base(before[1].Spec.ProviderID)}})
	user.must("PATCH "+group, append(replace("/node_labels", "{'team': 'shop'}"), replace("/node_taints", "[{'key': 'only', 'effect': 'NoSchedule'}]")...))
	user.await(path, "UPDATE_COMPLETE")
	left := workers()
	require.Len(t, left, 1)
	assert.Equal(t, before[0].UID, left[0].UID)
	assert.Equal(t, "shop", left[0].Labels["team"])
	assert.Contains(t, left[0].Spec.Taints, corev1.Taint{Key: "only", Effect: corev1.TaintEffectNoSchedule})

	c.slipway(t, "scale", cluster, "--replicas", "2", "--yes", "--wait")
	assert.Len(t, user.must("GET "+group, nil)["node_addresses"], 2, "an operator's change shows")
	c.signsIn(t, user, cluster)
	user.remove(path)
}

// signsIn gives the file that the control plane gets to the API server's own client of such webhooks.
func (c *cloud) signsIn(t *testing.T, user caller, cluster object) {
	var stored v1.ManagedCluster
	require.NoError(t, c.admin.Get(t.Context(), keyOf(cluster), &stored))
	file, flags := stored.Spec.Files[0], stored.Spec.APIServer.ExtraArgs
	require.Equal(t, file.Path, flags["authentication-token-webhook-config-file"])
	config, err := webhookutil.LoadKubeconfig(filepath.Join(c.plane.Dir, c.plane.Write(t, "webhook.yaml", file.Content)), nil)
	require.NoError(t, err)
	authenticator, err := webhook.New(config, flags["authentication-token-webhook-version"], nil, *webhook.DefaultRetryBackoff())
	require.NoError(t, err)

	answer, known, err := authenticator.AuthenticateToken(t.Context(), user.token)
	require.NoError(t, err)
	require.True(t, known)
	assert.Equal(t, "keystone:"+user.user.ID, answer.User.GetName())
	assert.ElementsMatch(t, []string{"keystone:member", "keystone:reader"}, answer.User.GetGroups())
	for _, token := range []string{c.as(t, "admin").token, "made-up"} {
		_, known, err = authenticator.AuthenticateToken(t.Context(), token)
		require.NoError(t, err)
		assert.False(t, known)
	}
}
