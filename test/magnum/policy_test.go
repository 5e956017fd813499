//go:build openstack

package magnum

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func (c *cloud) keepsThePolicy(t *testing.T) {
	alice, anna, rita, bob, admin := c.as(t, "alice"), c.as(t, "anna"), c.as(t, "rita"), c.as(t, "bob"), c.as(t, "admin")
	template := alice.template(nil)
	cluster := alice.create(object{"name": "guarded", "cluster_template_id": template})
	id := alice.await(cluster, "CREATE_COMPLETE")["uuid"].(string)
	request, _ := newRequest(t)
	fill := strings.NewReplacer("TEMPLATE", "/v1/clustertemplates/"+template, "CLUSTER", cluster, "ID", id, "PROJECT", alice.user.Project)
	forbidden := replace("/uuid", "x")

	// A 400 shows that a caller got past the policy, with a request that changes nothing.
	for _, row := range []struct {
		route string
		body  any
		// A reader and a second member of the project, a member of another, and an administrator in a third.
		reader, member, stranger, admin int
	}{
		{"GET /v1/clustertemplates", nil, 200, 200, 200, 200},
		{"GET /v1/clustertemplates/detail", nil, 200, 200, 200, 200},
		{"GET TEMPLATE", nil, 200, 200, 404, 200},
		{"POST /v1/clustertemplates", object{}, 403, 400, 400, 400},
		{"POST /v1/clustertemplates", object{"hidden": true}, 403, 403, 403, 400},
		{"PATCH TEMPLATE", forbidden, 403, 400, 404, 400},
		{"DELETE TEMPLATE", nil, 403, 400, 404, 400},
		{"GET /v1/clusters", nil, 200, 200, 200, 200},
		{"GET /v1/clusters/detail", nil, 200, 200, 200, 200},
		{"GET CLUSTER", nil, 200, 200, 404, 200},
		{"GET /v1/clusters/guarded", nil, 200, 200, 404, 200},
		{"POST /v1/clusters", object{"cluster_template_id": template, "master_count": 2}, 403, 400, 404, 400},
		{"PATCH CLUSTER", forbidden, 403, 400, 404, 400},
		{"POST CLUSTER/actions/resize", object{}, 403, 400, 404, 404},
		{"POST CLUSTER/actions/upgrade", object{}, 403, 400, 404, 400},
		{"GET CLUSTER/nodegroups", nil, 200, 200, 404, 200},
		{"GET CLUSTER/nodegroups/default-worker", nil, 200, 200, 404, 200},
		{"POST CLUSTER/nodegroups", object{}, 403, 400, 404, 404},
		{"PATCH CLUSTER/nodegroups/default-worker", forbidden, 403, 400, 404, 404},
		{"DELETE CLUSTER/nodegroups/default-worker", nil, 403, 400, 404, 404},
		{"GET /v1/certificates/ID", nil, 403, 403, 404, 404},
		{"POST /v1/certificates", object{"cluster_uuid": id, "csr": request}, 403, 403, 400, 400},
		{"PATCH /v1/certificates/ID", nil, 403, 400, 404, 404},
		{"PATCH /v1/credentials/ID", nil, 403, 202, 404, 404},
		{"GET /v1/quotas", nil, 403, 403, 403, 200},
		{"GET /v1/quotas/PROJECT/Cluster", nil, 200, 200, 403, 200},
		{"POST /v1/quotas", object{"project_id": alice.user.Project}, 403, 403, 403, 201},
		{"PATCH /v1/quotas/PROJECT/Cluster", object{"hard_limit": 9}, 403, 403, 403, 202},
		{"DELETE /v1/quotas/PROJECT/Cluster", nil, 403, 403, 403, 204},
		{"GET /v1/stats?project_id=PROJECT", nil, 200, 200, 403, 200},
		{"GET /v1/mservices", nil, 403, 403, 403, 200},
	} {
		line := fill.Replace(row.route)
		for i, who := range []caller{rita, anna, bob, admin, {TB: t, url: c.url, token: "made-up"}} {
			r := who.try(line, row.body)
			assert.Equal(t, []int{row.reader, row.member, row.stranger, row.admin, 401}[i], r.status, "caller %d: %s: %s", i, row.route, r.says())
			if who.token == bob.token && r.status == http.StatusOK {
				assert.NotContains(t, fmt.Sprint(r.body), id, row.route)
				assert.NotContains(t, fmt.Sprint(r.body), template, row.route)
			}
		}
	}

	shared := admin.template(object{"public": true})
	bob.must("GET /v1/clustertemplates/"+shared, nil)
	bob.refused(403, "another project's", "DELETE /v1/clustertemplates/"+shared, nil)
	admin.must("PATCH /v1/clustertemplates/"+shared, replace("/hidden", "True"))
	assert.NotContains(t, fmt.Sprint(bob.must("GET /v1/clustertemplates", nil)), shared)
	bob.refused(403, "is hidden", "POST /v1/clusters", object{"cluster_template_id": shared})

	rita.refused(403, "member", "DELETE "+cluster, nil)
	bob.refused(404, "could not be found", "DELETE "+cluster, nil)
	admin.remove(cluster)
	assert.Empty(t, append(alice.credentials(), anna.credentials()...))
}
