package proxmox_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/slipway-k8s/slipway/internal/spec"
)

// tight has memory for exactly the sample's 7 machines of 4Gi.
func tight(t *testing.T) *lab {
	return newLab(t).edit(func(_ *lab, c *cloud) {
		c.Host("pve1").Memory, c.Host("pve2").Memory, c.Host("pve3").Memory = 12*gib, 8*gib, 11*gib
	})
}

func TestMemoryMustHoldThePeakOnWholeHosts(t *testing.T) {
	l := tight(t)
	requireFindings(t, l.findings())

	// 29Gi are left in all, but in pieces.
	l.edit(func(_ *lab, c *cloud) {
		c.Guests = append(c.Guests, &guest{ID: 200, Name: "stopped", Host: "pve2", Memory: 2 * gib})
	})
	const short = "web can reach 3 machines of 4Gi while one is replaced, and the 13Gi of memory left on pve1, pve2, pve3 holds 2"
	requireFindings(t, l.findings(), "error spec.nodeGroups[0]: "+short)

	l.cluster.Spec.WaivedChecks = []string{"storage"}
	require.True(t, l.findings().Refused())
	l.cluster.Spec.WaivedChecks = []string{"memory"}
	requireFindings(t, l.findings(), "warning spec.nodeGroups[0]: the memory check is waived: "+short)

	l.cluster.Spec.WaivedChecks, l.site.Spec.Proxmox.MaxMemoryPercent = nil, new(int32(125))
	requireFindings(t, l.findings())
}

func TestAClustersOwnMachinesAreNotCountedTwice(t *testing.T) {
	l := tight(t)
	tag := "slipway-" + l.start().Revision.ID
	l.edit(func(l *lab, c *cloud) {
		for i, host := range []string{"pve1", "pve1", "pve2", "pve2", "pve3"} {
			c.Guests = append(c.Guests, &guest{ID: 100000 + i, Name: "own", Host: host, Memory: 4 * gib, Tags: "ip_net0_192.0.2.20;" + tag})
		}
		// Only the two extra machines need space.
		c.Storage("ceph").Available, l.web.Size.CPU = 40*gib, new(int32(4))
	})
	requireFindings(t, l.findings())
	l.web.Size.Disk = "30Gi"
	requireFindings(t, l.findings(), "disks can take 70Gi more while machines are replaced, and storage ceph has 40Gi left")
}

func TestClustersOfOnePlanShareWhatIsLeft(t *testing.T) {
	l := tight(t).edit(func(_ *lab, c *cloud) { c.Storage("ceph").Available = 200 * gib })
	l.more = []spec.Object{sampleCluster("second")}
	findings := l.findings()
	requireFindings(t, findings, "control-plane can reach 4", "web can reach 3", "140Gi more while machines are replaced, and storage ceph has 60Gi left")
	require.Equal(t, "second", findings[0].Object.Name)
}
