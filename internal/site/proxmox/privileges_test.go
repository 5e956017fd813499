package proxmox_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/slipway-k8s/slipway/internal/site/proxmox/proxmoxtest"
)

func TestThePrintedCommandsGiveANewTokenWhatItNeedsAndNoMore(t *testing.T) {
	for version, agent := range map[string]string{"8.4.1": "VM.Monitor", "9.1.1": "VM.GuestAgent.Unrestricted"} {
		acl := proxmoxtest.ACL{}
		l := newLab(t).edit(func(l *lab, c *cloud) {
			c.ACL, c.Version, l.site.Spec.Proxmox.Pool, l.site.Spec.Proxmox.VLAN = acl, version, "kubernetes", new(int32(20))
			c.Guests = append(c.Guests, &guest{ID: 200, Name: "mail", Host: "pve1"})
		})
		first := sentences(l.findings())
		require.Contains(t, first, "slipway@pve!manager lacks Sys.Audit on /, /nodes/pve1, /nodes/pve2, /nodes/pve3")
		require.Contains(t, first, "lacks SDN.Use on /sdn/zones/localnetwork/vmbr0/20")
		require.Contains(t, first, agent)
		require.NotRegexp(t, `no (host|storage|bridge|pool) "`, first, "a missing privilege must not be worded as a wrong name")
		l.edit(func(*lab, *cloud) { acl.Run(first) })

		// Templates can be named only once the token sees them.
		second := l.findings()
		requireFindings(t, second, "lacks VM.Clone on /vms/9000", "lacks SDN.Use on /sdn/zones/localnetwork/vmbr0;")
		l.edit(func(*lab, *cloud) { acl.Run(sentences(second)) })

		requireFindings(t, l.findings())
		l.edit(func(_ *lab, c *cloud) {
			require.Equal(t, map[string]bool{"VM.Audit": true}, c.Privileges("/vms/200"))
			require.Empty(t, c.Privileges("/storage/local-lvm"))
			require.Empty(t, c.Privileges("/access"))
		})
	}
}
