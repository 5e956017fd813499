//go:build openstack

package magnum

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/slipway-k8s/slipway/test/harness"
)

func (c *cloud) servesTheCommandLine(t *testing.T) {
	dir := t.TempDir()
	run := func(who, line string) harness.Result {
		cmd := exec.CommandContext(t.Context(), "/usr/bin/openstack", append([]string{"--os-cloud", who, "coe"}, strings.Fields(line)...)...)
		cmd.Dir, cmd.Env = dir, []string{"OS_CLIENT_CONFIG_FILE=" + c.lab.Clouds, "HOME=" + dir, "SHELL=/bin/bash"}
		return harness.Exec(t, cmd)
	}
	coe := func(line string) string {
		t.Helper()
		result := run("bob", line)
		require.Zero(t, result.Code, "%s: %s", line, result.Stderr)
		// It reports some failures, and exits with 0.
		require.NotContains(t, result.Stdout+result.Stderr, "(HTTP ", line)
		return result.Stdout
	}
	bob, path := c.as(t, "bob"), "/v1/clusters/shop"
	const settings = " --coe kubernetes --image ubuntu-kube --external-network public --master-flavor m1.medium --network-driver cilium --master-lb-enabled"
	coe("cluster template create old --labels kube_tag=v1.33.4" + settings)
	coe("cluster template create new" + settings)
	coe("cluster template update new replace labels=kube_tag=v1.34.3,auto_healing_enabled=false")
	assert.Contains(t, coe("cluster template show new"), "auto_healing_enabled")
	assert.Contains(t, run("bob", "cluster create shop --cluster-template old --labels kube_tga=v1.33.4").Stdout+
		run("bob", "cluster template create slip --labels kube_tga=v1.33.4"+settings).Stderr, `write "kube_tag"`)

	coe("cluster create shop --cluster-template old")
	bob.await(path, "CREATE_COMPLETE")
	assert.Equal(t, "shop CREATE_COMPLETE HEALTHY\n", coe("cluster list -f value -c name -c status -c health_status"))
	coe("cluster config shop")
	config, err := clientcmd.BuildConfigFromFlags("", filepath.Join(dir, "config"))
	require.NoError(t, err)
	assert.Len(t, nodesOf(t, config), 2)

	coe("cluster resize shop 2")
	coe("nodegroup create shop big --flavor m1.large --role batch --max-nodes 3")
	coe("nodegroup update shop big replace min_node_count=1")
	bob.await(path, "UPDATE_COMPLETE")
	assert.Regexp(t, "big .*m1.large .*batch", coe("nodegroup list shop"))
	assert.Len(t, nodesOf(t, config), 4)
	coe("nodegroup delete shop big")
	coe("cluster update shop replace node_count=1")
	bob.await(path, "UPDATE_COMPLETE")

	coe("cluster upgrade shop new")
	bob.await(path, "UPDATE_COMPLETE")
	assert.Equal(t, "v1.34.3\n", coe("cluster show shop -f value -c coe_version"))
	nodes := nodesOf(t, config)
	require.Len(t, nodes, 2)
	for _, node := range nodes {
		assert.Equal(t, "v1.34.3", node.Status.NodeInfo.KubeletVersion)
	}
	assert.Contains(t, coe("stats list "+bob.user.Project), "nodes")
	assert.Contains(t, run("admin", "service list").Stdout, "magnum-conductor")

	coe("cluster delete shop")
	bob.awaitGone(path)
	coe("cluster template delete old new")
	assert.Empty(t, bob.credentials())
	assert.Empty(t, bob.serverGroups())
}
