package proxmox_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/slipway-k8s/slipway/internal/site"
	"github.com/slipway-k8s/slipway/internal/site/proxmox/proxmoxtest"
)

func TestEvidenceFollowsAMachineAsFarAsItCame(t *testing.T) {
	l := newLab(t)
	revision := l.start().Revision
	requireEvidence := func(edit func(*lab, *cloud), want ...string) {
		t.Helper()
		require.Equal(t, want, l.edit(edit).connect().BootLog(t.Context(), revision, "prod-web-abcde"))
	}
	const none, vm = "Proxmox has no VM called prod-web-abcde", "VM 100003 (prod-web-abcde) on pve2"

	requireEvidence(func(_ *lab, c *cloud) {
		c.Host("pve1").Tasks = []proxmoxtest.Task{
			{VMID: 9000, Type: "qmclone", Status: "clone failed: no space left"}, {VMID: 9000, Type: "qmclone", Status: "OK"}, {VMID: 9000, Type: "qmclone", Status: "long ago"},
		}
		c.Guests = append(c.Guests, &guest{ID: 200, Name: "prod-web-abcde", Host: "pve1"})
	}, none, `task qmclone of VM 9000 on pve1 failed: "clone failed: no space left"`)

	requireEvidence(func(_ *lab, c *cloud) { c.Guest(9000).ID = 9009 }, none, "template ubuntu-2404-kube-v1.34.3 is no longer VM 9000 on pve1")

	requireEvidence(func(_ *lab, c *cloud) {
		c.Guests = append(c.Guests, &guest{ID: 100003, Name: "prod-web-abcde", Host: "pve2"})
		c.Host("pve2").Tasks = []proxmoxtest.Task{{VMID: 100003, Type: "qmstart", Status: "start failed: QEMU exited with code 1"}}
	}, vm+" is stopped", `task qmstart of VM 100003 on pve2 failed: "start failed: QEMU exited with code 1"`)

	requireEvidence(func(_ *lab, c *cloud) { c.Guest(100003).Running, c.Host("pve2").Tasks = true, nil }, vm+" is running",
		`cloud-init's log not read: Proxmox answers /nodes/pve2/qemu/100003/agent/file-read with 500 "QEMU guest agent is not running"`)

	requireEvidence(func(_ *lab, c *cloud) {
		c.Guest(100003).Files = map[string]string{"/var/log/cloud-init-output.log": "password: hunter2\nerror: token abcdef.0123456789abcdef is invalid\nerror: abcdef.01234"}
	}, vm+" is running", "error: token [redacted] is invalid")
}

func TestLeftoversAreListedByIDAndAreNobodyElses(t *testing.T) {
	l := newLab(t)
	revision := l.start().Revision
	require.Empty(t, l.connect().Leftovers(t.Context(), "prod", revision))

	l.edit(func(_ *lab, c *cloud) {
		c.Guests = append(c.Guests,
			&guest{ID: 100001, Name: "renamed", Host: "pve1", Tags: "slipway-" + revision.ID},
			&guest{ID: 100002, Name: "prod-web-abcde", Host: "pve2"},
			&guest{ID: 100003, Name: "mail", Host: "pve2"},
			&guest{ID: 101000, Name: "prod-web-fghij", Host: "pve2", Tags: "slipway-0123456789"})
		c.Storage("ceph").Volumes = map[string]int{"ceph:vm-100003-disk-0": 100003, "ceph:vm-100004-disk-0": 100004, "ceph:vm-300-disk-0": 300}
		c.Storage("local").Hosts, c.Storage("local").Volumes = []string{"pve3"}, map[string]int{"local:iso/user-data-100005.iso": 0, "local:iso/debian.iso": 0}
	})
	require.Equal(t, []string{
		"VM 100001 (renamed) on pve1", "VM 100002 (prod-web-abcde) on pve2",
		"volume ceph:vm-100004-disk-0 in storage ceph", "volume local:iso/user-data-100005.iso in storage local on pve3",
	}, l.connect().Leftovers(t.Context(), "prod", revision))
	machines, err := l.connect().(site.Census).ListMachines(t.Context(), "prod", revision)
	require.NoError(t, err)
	require.ElementsMatch(t, []string{"renamed", "prod-web-abcde"}, machines)

	l.edit(func(_ *lab, c *cloud) { c.Failing = map[string]int{"ceph/content": http.StatusForbidden} })
	require.Contains(t, l.connect().Leftovers(t.Context(), "prod", revision)[3], "anything in storage ceph: not checked")
	l.server.Close()
	require.Contains(t, l.connect().Leftovers(t.Context(), "prod", revision)[0], "not checked, since cannot reach")
}

// The first three messages are those of the provider's v0.9.0, as it ran.
func TestAFailureIsToldFromAWait(t *testing.T) {
	for message, want := range map[string]bool{
		"qmclone: clone failed: no space left on device": true,
		"cloud-init failed execution":                    true,
		"WaitingForBootstrapData":                        false,
		"Cloning":                                        false,
		"qmstart: VM 100000 already running":             false,
	} {
		require.Equal(t, want, provider.IsDeadEnd("IssuesReported", "* VirtualMachineProvisioned: "+message), message)
	}
}
