package proxmox_test

import (
	"errors"
	"net"
	"testing"

	"github.com/stretchr/testify/require"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/site"
	"github.com/slipway-k8s/slipway/internal/site/proxmox/proxmoxtest"
	"github.com/slipway-k8s/slipway/internal/spec"
)

func (l *lab) refusals() string { return sentences(l.findings().Errors()) }

func TestAMoveToAnotherHostsTemplateIsCheckedInEarnest(t *testing.T) {
	l := newLab(t)
	l.server.Edit(func(c *proxmoxtest.Cloud) {
		twin := proxmoxtest.Template(9100, "1.34.3")
		twin.Host, c.Host("pve2").CPUs = "pve2", 1
		c.Guests = append(c.Guests, twin)
	})
	l.site.Spec.Proxmox.Storage, l.cluster.Spec.Proxmox = "local-lvm", &v1.ProxmoxPlacement{Nodes: []string{"pve1"}}
	l.start()
	l.cluster.Spec.Proxmox.Nodes = []string{"pve2"}
	require.Contains(t, l.refusals(), "host pve2 has 1 processors")
}

func TestGrowthThatIsStuckCanBeTakenBack(t *testing.T) {
	l := newLab(t)
	l.web.Replicas = new(int32(10))
	l.start().Revision.Rollout = &v1.Rollout{Steps: []v1.RolloutStep{{Group: "web", Replicas: 10}}}
	l.server.Edit(func(c *proxmoxtest.Cloud) {
		for _, host := range c.Hosts {
			host.Memory = 12 * proxmoxtest.GiB
		}
	})
	l.web.Replicas = new(int32(1))
	require.Empty(t, l.refusals())
	l.web.Replicas = new(int32(11))
	require.Contains(t, l.refusals(), "memory")
}

func TestAClusterWhoseNetworkIsGoneNeitherRefreshesNorGrows(t *testing.T) {
	l := newLab(t)
	l.start()
	l.site.Spec.Networks[0].CIDR = "192.0.2.0/23"
	require.Empty(t, l.refusals())
	l.web.Replicas = new(int32(3))
	require.Contains(t, l.refusals(), `no longer has a network "lab" at 192.0.2.0/24`)
	l.web.Replicas, l.cluster.Spec.Revision = new(int32(2)), "2"
	require.Contains(t, l.refusals(), "do without the refresh")
}

func TestATemplatesVLANMustNotLeakIntoItsClones(t *testing.T) {
	l := newLab(t)
	l.server.Edit(func(c *proxmoxtest.Cloud) {
		c.Guest(9000).Config["net0"] = "virtio=02:00:00:00:00:01,bridge=vmbr0,tag=100"
	})
	require.Contains(t, l.refusals(), "is on VLAN 100, which its clones would keep")
	l.site.Spec.Proxmox.VLAN = new(int32(7))
	require.Empty(t, l.refusals())
}

func TestAGroupsOwnHostThatIsDownIsSaidOfTheGroup(t *testing.T) {
	l := newLab(t)
	l.web.Zone, l.cluster.Spec.Proxmox = "pve3", &v1.ProxmoxPlacement{Nodes: []string{"pve1", "pve2"}}
	l.server.Edit(func(c *proxmoxtest.Cloud) { c.Host("pve3").Offline = true })
	requireFindings(t, l.findings().Errors(), "spec.nodeGroups[0]: the provider makes no machine while an allowed host is down: pve3")
}

func TestATokenThatPassesLoginCanClone(t *testing.T) {
	l, acl := newLab(t), proxmoxtest.ACL{}
	l.server.Edit(func(c *proxmoxtest.Cloud) { c.ACL = acl })
	_, settings := site.Providers{provider}.For(&l.site.Spec)
	for range 4 {
		var findings finding.List
		_, err := provider.LogIn(t.Context(), findings.About(v1.ObjectRef{}), site.LoginRequest{
			Site: settings, Images: []string{l.image.Spec.Ref}, Authority: l.server.Authority,
			Given: []byte(proxmoxtest.TokenID + "=" + proxmoxtest.Secret), Getenv: func(string) string { return "" },
		})
		require.NoError(t, err)
		for _, f := range findings {
			l.server.Edit(func(*proxmoxtest.Cloud) { acl.Run(f.Cure) })
		}
	}
	require.Empty(t, l.refusals())
}

func TestTheSameFailureIsAlwaysWordedAlike(t *testing.T) {
	reset := func(port int) string {
		loopback := net.IPv4(127, 0, 0, 1)
		return site.Steady(&net.OpError{Op: "read", Net: "tcp", Source: &net.TCPAddr{IP: loopback, Port: port}, Addr: &net.TCPAddr{IP: loopback, Port: 8006}, Err: errors.New("reset")})
	}
	require.Equal(t, "read tcp 127.0.0.1:8006: reset", reset(40001))
}

func TestAMissingImageMayBeAtTheCloudAlready(t *testing.T) {
	l := offlineLab(t)
	l.start()
	l.more = []spec.Object{sampleImage("1.36.1")}
	for _, version := range []string{"1.35", "1.36"} {
		l.cluster.Spec.Version = version
		require.Contains(t, l.refusals(), "slipway image list --site pve")
	}
}
