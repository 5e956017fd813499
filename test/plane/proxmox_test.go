//go:build linux

package plane

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/site/proxmox/proxmoxtest"
	"github.com/slipway-k8s/slipway/test/harness"
)

// The plane is real and Proxmox is a fake.
func TestAProxmoxSiteFromLoginToRotation(t *testing.T) {
	server, p := proxmoxtest.New(t), harness.NewUnprivilegedPlane(t).Up(t)
	example, err := os.ReadFile(filepath.Join(harness.Root(), "examples", "proxmox", "site.yaml"))
	require.NoError(t, err)
	at := func(url string) string {
		return p.Write(t, "site.yaml", strings.Replace(string(example), "https://pve.example.org:8006", url, 1))
	}
	login := func(secret string, flags ...string) harness.Result {
		return p.Run(t, append([]string{"site", "login", "--from", p.Write(t, "token", proxmoxtest.TokenID+"="+secret)}, flags...)...)
	}
	requireExit := func(code int, saying string, result harness.Result) {
		t.Helper()
		require.Equal(t, code, result.Code, result.Stderr)
		require.Contains(t, result.Stdout+result.Stderr, saying)
	}
	admin := p.Client(t)
	awaitReason := func(reason string) {
		harness.Eventually(t, func(c *assert.CollectT) {
			var site v1.Site
			require.NoError(c, admin.Get(t.Context(), client.ObjectKey{Name: "pve"}, &site))
			ready := meta.FindStatusCondition(site.Status.Conditions, v1.ConditionReady)
			require.NotNil(c, ready)
			assert.Equal(c, reason, ready.Reason, ready.Message)
		})
	}

	requireExit(0, "not checked: there is no Secret slipway-system/pve", p.Run(t, "apply", "-f", at(server.URL), "--providers", "none"))
	requireExit(1, "2 checks could not run", p.Run(t, "site", "check"))
	awaitReason(v1.ReasonNotChecked)

	requireExit(0, "secret/pve created", login(proxmoxtest.Secret, "--ca-file", p.Write(t, "ca.pem", string(server.Authority))))
	requireExit(0, "site/pve passed its checks, with 1 image", p.Run(t, "site", "check", "pve"))
	awaitReason(v1.ReasonReady)
	requireExit(2, "these are the manager's own credentials", login(proxmoxtest.Secret, "--workloads"))
	assert.Regexp(t, `ubuntu-2404-kube-v1.35.9 +1.35.9 +name +ubuntu +VM 9001 on pve1 +ubuntu-1-35`, p.Must(t, "image", "list").Stdout)

	t.Run("an image is built", func(t *testing.T) { buildsAtProxmox(t, p, server) })
	t.Run("an image is imported", func(t *testing.T) { importsByCommand(t, p, server) })
	t.Run("an image is imported on demand", func(t *testing.T) { importsOnDemand(t, p, server) })

	withAddons, err := os.ReadFile(filepath.Join(harness.Root(), "examples", "proxmox", "cluster.yaml"))
	require.NoError(t, err)
	cluster := p.Write(t, "cluster.yaml", string(withAddons)+"  "+harness.NoAddons+"\n")
	requireExit(0, "--providers keep", p.Run(t, "plan", "-f", "site.yaml", "-f", cluster))
	requireExit(2, "no provider that serves ProxmoxCluster", p.Run(t, "apply", "-f", "site.yaml", "-f", cluster, "--providers", "none"))
	requireExit(2, "slipway stack apply proxmox", p.Run(t, "apply", "-f", cluster))

	// Whoever may plan may submit a Site.
	other := proxmoxtest.New(t)
	requireExit(0, "made for another URL", p.Run(t, "plan", "-f", at(other.URL)))
	requireExit(1, "site.yaml:8: warning: spec.proxmox: the site is not checked", p.Run(t, "site", "check", "-f", at(other.URL)))
	require.Empty(t, other.Calls())

	requireExit(2, "cannot log in", login("mistyped"))
	requireExit(0, "passed", p.Run(t, "site", "check"))
	server.Edit(func(c *proxmoxtest.Cloud) { c.Secret = "second" })
	requireExit(0, "secret/pve-workloads created", login("second", "--workloads"))
	server.Edit(func(c *proxmoxtest.Cloud) { c.Secret, c.Storage("ceph").Name = "rotated", "renamed" })
	requireExit(0, "secret/pve configured", login("rotated"))
	requireExit(2, `there is no storage "ceph"`, p.Run(t, "site", "check"))
	awaitReason(v1.ReasonRefused)

	for _, part := range p.Status(t).Parts {
		log, err := os.ReadFile(p.Home.Log(part.Name))
		require.NoError(t, err)
		require.NotContains(t, string(log), proxmoxtest.Secret)
	}
}
