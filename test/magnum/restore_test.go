//go:build openstack

package magnum

import (
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/slipway-k8s/slipway/test/harness"
)

// isRestored ends the first plane, since the second serves at its address.
func (c *cloud) isRestored(t *testing.T) {
	user := c.newcomer(t, "survivor")
	c.as(t, "admin").must("POST /v1/quotas", object{"project_id": user.user.Project, "resource": "Cluster", "hard_limit": 7})
	template := user.template(nil)
	path := user.create(object{"cluster_template_id": template, "node_count": 0})
	cluster := user.await(path, "CREATE_COMPLETE")
	archive := strings.TrimSpace(c.plane.Must(t, "backup", "saved", "-r", c.plane.NewBackupKey(t)).Stdout)
	c.plane.Must(t, "down")

	second := harness.NewUnprivilegedPlane(t).Up(t, "--simulate")
	second.InstallCRDs(t, "cluster-api-provider-openstack", "v1beta1", "v1beta1")
	second.Must(t, "restore", filepath.Join(c.plane.Dir, archive), "-i", filepath.Join(c.plane.Dir, harness.BackupKey))
	assert.Equal(t, cluster["created_at"], user.await(path, "CREATE_COMPLETE")["created_at"])
	user.must("GET /v1/clustertemplates/"+template, nil)
	assert.EqualValues(t, 7, user.must("GET /v1/quotas/"+user.user.Project+"/Cluster", nil)["hard_limit"])
	user.refused(http.StatusBadRequest, "on hold", "DELETE "+path, nil)

	second.Must(t, "forget", "-n", keyOf(cluster).Namespace, keyOf(cluster).Name, "--yes")
	user.awaitGone(path)
	require.Len(t, user.credentials(), 1, "a forgotten cluster keeps all that it has in the cloud")
	require.Len(t, user.serverGroups(), 1)
}
