package magnum

import (
	"net/http"

	"github.com/slipway-k8s/slipway/internal/magnum/wire"
	"github.com/slipway-k8s/slipway/internal/site/openstack"
)

// role is the least that a route needs in the token's project.
type role string

const (
	anybody role = ""
	reader  role = "reader"
	member  role = "member"
	admin   role = "admin"
)

// isMetBy does not rely on Keystone's implied roles, which an old cloud lacks.
func (r role) isMetBy(caller *openstack.Caller) bool {
	return caller.Has("admin") || r != admin && caller.Has("member", "_member_") || r == reader && caller.Has("reader")
}

// reach says whose clusters an administrator finds by a route. Others find only their project's.
type reach bool

const (
	ownProject   reach = false
	everyProject reach = true
)

type route struct {
	pattern string
	needs   role
	since   wire.Version
	status  int
	handle  handler
}

var routes = []route{
	{"GET /{$}", anybody, wire.Oldest, http.StatusOK, (*call).root},
	{"GET /v1", anybody, wire.Oldest, http.StatusOK, (*call).resources},
	{"GET /healthcheck", anybody, wire.Oldest, http.StatusOK, (*call).health},
	{"POST " + signInPath("{project}"), anybody, wire.Oldest, http.StatusOK, (*call).reviewToken},

	{"GET /v1/clustertemplates", reader, wire.Oldest, http.StatusOK, (*call).listTemplates},
	{"GET /v1/clustertemplates/detail", reader, wire.Oldest, http.StatusOK, (*call).listTemplates},
	{"GET /v1/clustertemplates/{template}", reader, wire.Oldest, http.StatusOK, (*call).getTemplate},
	{"POST /v1/clustertemplates", member, wire.Oldest, http.StatusCreated, (*call).createTemplate},
	{"PATCH /v1/clustertemplates/{template}", member, wire.Oldest, http.StatusOK, (*call).patchTemplate},
	{"DELETE /v1/clustertemplates/{template}", member, wire.Oldest, http.StatusNoContent, (*call).deleteTemplate},

	{"GET /v1/clusters", reader, wire.Oldest, http.StatusOK, (*call).listClusters},
	{"GET /v1/clusters/detail", reader, wire.Oldest, http.StatusOK, (*call).listClusters},
	{"GET /v1/clusters/{cluster}", reader, wire.Oldest, http.StatusOK, (*call).getCluster},
	{"POST /v1/clusters", member, wire.Oldest, http.StatusAccepted, (*call).createCluster},
	{"PATCH /v1/clusters/{cluster}", member, wire.Oldest, http.StatusAccepted, (*call).patchCluster},
	{"DELETE /v1/clusters/{cluster}", member, wire.Oldest, http.StatusNoContent, (*call).deleteCluster},
	{"POST /v1/clusters/{cluster}/actions/resize", member, wire.Resizing, http.StatusAccepted, (*call).resize},
	{"POST /v1/clusters/{cluster}/actions/upgrade", member, wire.Upgrading, http.StatusAccepted, (*call).upgrade},

	{"GET /v1/clusters/{cluster}/nodegroups", reader, wire.NodeGroups, http.StatusOK, (*call).listGroups},
	{"GET /v1/clusters/{cluster}/nodegroups/{group}", reader, wire.NodeGroups, http.StatusOK, (*call).getGroup},
	{"POST /v1/clusters/{cluster}/nodegroups", member, wire.NodeGroups, http.StatusAccepted, (*call).createGroup},
	{"PATCH /v1/clusters/{cluster}/nodegroups/{group}", member, wire.NodeGroups, http.StatusAccepted, (*call).patchGroup},
	{"DELETE /v1/clusters/{cluster}/nodegroups/{group}", member, wire.NodeGroups, http.StatusNoContent, (*call).deleteGroup},

	{"GET /v1/certificates/{cluster}", reader, wire.Oldest, http.StatusOK, (*call).getAuthority},
	{"POST /v1/certificates", member, wire.Oldest, http.StatusCreated, (*call).sign},
	{"PATCH /v1/certificates/{cluster}", member, wire.Oldest, http.StatusAccepted, (*call).rotateAuthority},
	{"PATCH /v1/credentials/{cluster}", member, wire.Credentials, http.StatusAccepted, (*call).rotateCredential},

	{"GET /v1/quotas", admin, wire.Oldest, http.StatusOK, (*call).listQuotas},
	{"GET /v1/quotas/{project}/{resource}", reader, wire.Oldest, http.StatusOK, (*call).getQuota},
	{"POST /v1/quotas", admin, wire.Oldest, http.StatusCreated, (*call).createQuota},
	{"PATCH /v1/quotas/{project}/{resource}", admin, wire.Oldest, http.StatusAccepted, (*call).patchQuota},
	{"DELETE /v1/quotas/{project}/{resource}", admin, wire.Oldest, http.StatusNoContent, (*call).deleteQuota},
	{"GET /v1/stats", reader, wire.Oldest, http.StatusOK, (*call).stats},
	{"GET /v1/mservices", admin, wire.Oldest, http.StatusOK, (*call).services},
}

func (c *call) isAdmin() bool { return admin.isMetBy(c.caller) }

// namespace returns the one to look in, or "" for all.
func (c *call) namespace(far reach) string {
	if far == everyProject && c.isAdmin() {
		return ""
	}
	return namespaceOf(c.caller.Project)
}
