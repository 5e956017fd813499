//go:build openstack

package magnum

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/slipway-k8s/slipway/test/harness"
)

const tempestSettings = `[auth]
admin_username = admin
admin_password = %s
admin_project_name = admin
admin_domain_name = Default
create_isolated_networks = false
tempest_roles = member
[identity]
uri_v3 = %s
v3_endpoint_type = publicURL
region = RegionOne
[oslo_concurrency]
lock_path = %s
[magnum]
image_id = ubuntu-kube
nic_id = public
flavor_id = m1.medium
master_flavor_id = m1.medium
network_driver = calico
copy_logs = false
`

// passesTempest runs all that pass against Magnum. The test of zero nodes does not, since it sends no microversion.
func (c *cloud) passesTempest(t *testing.T) {
	const python = "/usr/bin/python3"
	harness.Need(t, exec.CommandContext(t.Context(), python, "-c", "import magnum_tempest_plugin").Run() == nil, "this test needs Debian's packages tempest and magnum-tempest-plugin")
	dir, passed := t.TempDir(), 0
	require.NoError(t, os.WriteFile(filepath.Join(dir, "tempest.conf"), fmt.Appendf(nil, tempestSettings, c.lab.Password(t), c.lab.AuthURL, dir), 0o600))
	runs := []string{"test_cluster_template", "test_cluster_template_admin", "test_magnum_service"}
	// Their class deletes its own user after one test.
	for name := range strings.FieldsSeq(`create_list_sign_delete_clusters create_cluster_for_nonexisting_cluster_template create_cluster_with_zero_masters
		create_cluster_with_nonexisting_flavor update_cluster_for_nonexisting_cluster delete_cluster_for_nonexisting_cluster`) {
		runs = append(runs, "test_cluster.ClusterTest.test_"+name)
	}
	for _, run := range runs {
		cmd := exec.CommandContext(t.Context(), python, "-m", "unittest", "magnum_tempest_plugin.tests.api.v1."+run)
		cmd.Dir, cmd.Env = dir, []string{"TEMPEST_CONFIG_DIR=" + dir, "HOME=" + dir}
		said := harness.Exec(t, cmd).Stderr
		if summary := regexp.MustCompile(`Ran (\d+) tests? in \S+\n\nOK\n`).FindStringSubmatch(said); assert.NotNil(t, summary, "%s: %s", run, said) {
			count, _ := strconv.Atoi(summary[1])
			passed += count
		}
	}
	assert.Equal(t, 29, passed)
}
