package proxmox_test

import (
	"context"
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/explain"
	"github.com/slipway-k8s/slipway/internal/site/proxmox/proxmoxtest"
	"github.com/slipway-k8s/slipway/internal/site/sitetest"
	"github.com/slipway-k8s/slipway/internal/spec"
)

type (
	cloud = proxmoxtest.Cloud
	guest = proxmoxtest.Guest
)

const gib = proxmoxtest.GiB

func (l *lab) edit(edit func(*lab, *cloud)) *lab {
	l.server.Edit(func(c *cloud) { edit(l, c) })
	return l
}

func TestASoundClusterPassesAndNothingIsAskedTwice(t *testing.T) {
	l := newLab(t).edit(func(l *lab, c *cloud) {
		c.Guest(9000).Config = proxmoxtest.Fields{"agent": "enabled=1,fstrim_cloned_disks=1", "boot": "order=ide2;virtio1", "ide2": "none,media=cdrom",
			"scsihw": "virtio-scsi-single", "scsi0": "ceph:data,size=1T", "virtio1": "ceph:root,size=3584M"}
		l.web.Size.Disk = "5Gi"
	})
	result := l.review(t.Context())
	requireFindings(t, result.Findings)
	location, _ := result.Clusters[0].Revision.LocationOf("web", l.image.Spec.Ref)
	require.Equal(t, v1.ImageLocation{Group: "web", Ref: l.image.Spec.Ref, ID: "9000", Host: "pve1", Disk: "virtio1"}, location)
	calls := slices.Sorted(slices.Values(l.server.Calls()))
	require.Equal(t, slices.Compact(slices.Clone(calls)), calls)
}

func TestWhatDoesNotFitTheCloudIsRefused(t *testing.T) {
	for want, edit := range map[string]func(*lab, *cloud){
		`Proxmox has no host "pve33"; write "pve3"`:                     func(l *lab, _ *cloud) { l.site.Spec.Proxmox.Nodes[2] = "pve33" },
		`no storage "cehp" for disks on pve1, pve2, pve3; write "ceph"`: func(l *lab, _ *cloud) { l.site.Spec.Proxmox.Storage = "cehp" },
		`no storage "ceph" for disks on pve3`:                           func(_ *lab, c *cloud) { c.Storage("ceph").Hosts = []string{"pve1", "pve2"} },
		"storage ceph is not active":                                    func(_ *lab, c *cloud) { c.Storage("ceph").Inactive = true },
		`no host has a storage "local" for disks`:                       func(l *lab, _ *cloud) { l.site.Spec.Proxmox.AllowedStorages = []string{"local"} },
		"sees no storage for those on pve2, pve3":                       func(_ *lab, c *cloud) { c.Storage("local").Hosts = []string{"pve1"} },
		`sees no bridge "vmbr0" on pve2; write "vmbr1"`:                 func(_ *lab, c *cloud) { c.Host("pve2").Bridges[0]["iface"] = "vmbr1" },
		`Proxmox has no pool "kubernets"; write "kubernetes"`:           func(l *lab, _ *cloud) { l.site.Spec.Proxmox.Pool = "kubernets" },
		"hands out 192.0.2.210, which is the address of host pve3":      func(_ *lab, c *cloud) { c.Host("pve3").Bridges[0]["cidr"] = "192.0.2.210/24" },
		"the ID to which the storage driver's volumes belong":           func(_ *lab, c *cloud) { c.Guests = append(c.Guests, &guest{ID: 9999, Name: "test", Host: "pve1"}) },
		"the cluster would use 192.0.2.201": func(_ *lab, c *cloud) {
			c.Guests = append(c.Guests, &guest{ID: 200, Name: "old", Host: "pve1", Tags: "ip_net0_192.0.2.201"})
		},
		"the MTU is 9000, and that of vmbr0 on pve1 is 1500": func(l *lab, c *cloud) {
			l.site.Spec.Proxmox.MTU, c.Host("pve1").Bridges[0]["mtu"] = new(int32(9000)), 1500
		},

		`no template "ubuntu-2404-kube-1.34.3"; write "ubuntu-2404-kube-v1.34.3"`: func(l *lab, _ *cloud) { l.image.Spec.Ref = "ubuntu-2404-kube-1.34.3" },
		"is not a template; on that host, run: qm template 9000":                  func(_ *lab, c *cloud) { c.Guest(9000).Template = false },
		"holds Kubernetes 1.35.9 by its name ubuntu-2404-kube-v1.35.9":            func(l *lab, _ *cloud) { l.image.Spec.Ref = "ubuntu-2404-kube-v1.35.9" },
		"holds Kubernetes 1.34.1 by its tag k8s-1.34.1":                           func(_ *lab, c *cloud) { c.Guest(9000).Tags = "capi;k8s-1.34.1" },
		"is marked as ubuntu, and is declared to be flatcar":                      func(l *lab, _ *cloud) { l.image.Spec.OS = "flatcar" },
		"is for amd64, and is declared to be for arm64":                           func(l *lab, _ *cloud) { l.image.Spec.Arch = "arm64" },
		"guest agent switched off":                                                func(_ *lab, c *cloud) { c.Guest(9000).Config["agent"] = "0" },
		"has no VirtIO SCSI controller":                                           func(_ *lab, c *cloud) { delete(c.Guest(9000).Config, "scsihw") },
		"has a disk at ide0":                                                      func(_ *lab, c *cloud) { c.Guest(9000).Config["ide0"] = "ceph:more,size=1G" },
		"warning spec.ref: nothing on VM 9000": func(l *lab, c *cloud) {
			l.image.Spec.Ref, c.Guest(9000).Name = "golden", "golden"
		},

		"size.disk: a disk of 15Gi is smaller than the 20Gi of template": func(l *lab, _ *cloud) { l.web.Size.Disk = "15Gi" },
		"size.cpu: host pve2 has 4 processors": func(l *lab, c *cloud) {
			l.web.Size.CPU, c.Host("pve2").CPUs = new(int32(8)), 4
		},
		"cannot be cloned to pve2: storage local-lvm is not shared": func(l *lab, _ *cloud) {
			l.site.Spec.Proxmox.AllowedStorages, l.web.Proxmox = []string{"local-lvm"}, &v1.ProxmoxPlacement{Nodes: []string{"pve1", "pve2"}, Storage: "local-lvm"}
		},
		"cannot be cloned to pve2, pve3: it has a volume on local, which is not shared": func(l *lab, c *cloud) {
			c.Guest(9000).Config["ide2"], l.web.Zone = "local:iso/installer.iso,media=cdrom", "pve1"
		},
		"spec.controlPlane: 2 templates are called": func(l *lab, c *cloud) {
			c.Guests, l.web.Zone = append(c.Guests, proxmoxtest.Template(9005, "1.34.3")), "pve2"
			c.Guest(9005).Host = "pve2"
		},
		"warning spec.site: the cluster's VM IDs, 100000-100999, are also used by VM 100007 (mail) on pve1": func(_ *lab, c *cloud) {
			c.Guests = append(c.Guests, &guest{ID: 100007, Name: "mail", Host: "pve1"})
		},
		"would use 192.0.2.22, which VM 300 (old) on pve1 has": func(_ *lab, c *cloud) {
			c.Guests = append(c.Guests, &guest{ID: 300, Name: "old", Host: "pve1", Tags: "ip_net0_192.0.2.22"})
		},
	} {
		t.Run(want, func(t *testing.T) { requireFindings(t, newLab(t).edit(edit).findings(), want) })
	}
}

func TestEachHostMayHaveItsOwnTemplate(t *testing.T) {
	l := newLab(t).edit(func(l *lab, c *cloud) {
		c.Guests = append(c.Guests, proxmoxtest.Template(9005, "1.34.3"))
		c.Guest(9005).Host = "pve2"
		c.Guest(9000).Config["scsi0"], c.Guest(9005).Config["scsi0"] = "local-lvm:a,size=20G", "local-lvm:b,size=20G"
		l.site.Spec.Proxmox.Storage, l.cluster.Spec.ControlPlane.Proxmox, l.web.Zone = "local-lvm", on("pve1"), "pve2"
	})
	templateOf := func(group string) string {
		location, _ := l.start().Revision.LocationOf(group, l.image.Spec.Ref)
		return location.ID
	}
	require.Equal(t, []string{"9000", "9005"}, []string{templateOf("control-plane"), templateOf("web")})
	l.web.Zone = "pve1"
	require.Equal(t, "9000", templateOf("web"))
}

func TestARebuiltTemplateIsTakenOnlyOnRefresh(t *testing.T) {
	l := newLab(t)
	before := sitetest.MachineSources(t, l.start())
	l.edit(func(_ *lab, c *cloud) { c.Guests = append(c.Guests, proxmoxtest.Template(8000, "1.34.3")) })
	l.web.Replicas = new(int32(3))
	require.Equal(t, before, sitetest.MachineSources(t, l.start()), "a namesake changes nothing")

	l.edit(func(_ *lab, c *cloud) { c.Guest(9000).Name = "retired" })
	l.web.Replicas = new(int32(4))
	const moved = "template ubuntu-2404-kube-v1.34.3 was VM 9000 on pve1, and is now VM 8000"
	requireFindings(t, l.findings(), "error spec.controlPlane: "+moved, "error spec.nodeGroups[0]: "+moved)

	l.web.Replicas = new(int32(1))
	require.Equal(t, before, sitetest.MachineSources(t, l.start()), "shrinking needs no template")
	l.cluster.Spec.Revision = "refreshed"
	require.NotEqual(t, before, sitetest.MachineSources(t, l.start()))
}

func TestAHostThatIsDownStopsTheClustersThatAllowIt(t *testing.T) {
	l := newLab(t).edit(func(_ *lab, c *cloud) { c.Host("pve3").Offline = true })
	requireFindings(t, l.findings(), "warning spec.proxmox: host pve3 is not checked: it is offline", "error spec.proxmox.nodes: the provider makes no machine")
	l.cluster.Spec.Proxmox = on("pve1", "pve2")
	require.False(t, l.findings().Refused())
}

func TestControlPlaneMachinesOnOneHostAreWarnedOf(t *testing.T) {
	l := newLab(t)
	l.start()
	l.edit(func(l *lab, c *cloud) {
		for i, host := range []string{"pve1", "pve2", "pve2"} {
			name := "prod-cp-" + string(rune('a'+i))
			c.Guests = append(c.Guests, &guest{ID: 100000 + i, Name: name, Host: host})
			l.held.Machines[spec.Ref(l.cluster)] = append(l.held.Machines[spec.Ref(l.cluster)], explain.Machine{Name: name, Group: "control-plane", Version: "1.34.3"})
		}
		l.web.Replicas = new(int32(3))
	})
	requireFindings(t, l.findings(), "warning spec.controlPlane: prod-cp-b, prod-cp-c are all on host pve2")
}

func TestACloudThatCannotBeAskedIsNotChecked(t *testing.T) {
	for want, edit := range map[string]func(*lab, *cloud){
		"there is no Secret slipway-system/pve; run: slipway site login pve": func(l *lab, _ *cloud) { l.secret = nil },
		"cannot reach https://127.0.0.1":                                     func(l *lab, _ *cloud) { l.server.Close() },
		"no answer to /version in time":                                      func(_ *lab, c *cloud) { c.Hang = true },
		"an unknown authority signed its certificate":                        func(l *lab, _ *cloud) { delete(l.secret, "root_ca") },
		"it rejects the token " + proxmoxtest.TokenID:                        func(_ *lab, c *cloud) { c.Secret = "rotated" },
		"Proxmox refuses /cluster/resources":                                 func(_ *lab, c *cloud) { c.Failing = map[string]int{"/resources": http.StatusForbidden} },
		"Proxmox answers /version with 503":                                  func(_ *lab, c *cloud) { c.Failing = map[string]int{"": http.StatusServiceUnavailable} },
		"the answer to /version is not Proxmox's": func(l *lab, _ *cloud) {
			l.site.Spec.Proxmox.URL += "/wiki"
			l.secret["url"] = []byte(l.site.Spec.Proxmox.URL)
		},
	} {
		t.Run(want, func(t *testing.T) {
			patience := time.Minute
			l := newLab(t).edit(edit).edit(func(_ *lab, c *cloud) {
				if c.Hang {
					patience = 100 * time.Millisecond
				}
			})
			ctx, cancel := context.WithTimeout(t.Context(), patience)
			defer cancel()
			findings := l.review(ctx).Findings
			requireFindings(t, findings, want, want, want)
			requireFindings(t, findings.Unchecked(), "warning spec.proxmox: the site is not checked", "warning spec.ref: the image", "error spec.site: the cluster")
		})
	}
}

func TestOneAnswerThatIsRefusedLeavesOnlyThatUnchecked(t *testing.T) {
	l := newLab(t).edit(func(_ *lab, c *cloud) { c.Failing = map[string]int{"pve2/network": http.StatusForbidden} })
	requireFindings(t, l.findings(), "warning spec.proxmox: bridge vmbr0 on pve2 is not checked: Proxmox refuses /nodes/pve2/network")
}

func TestAClusterCanShrinkWhileItsCloudIsDown(t *testing.T) {
	l := newLab(t)
	before := sitetest.MachineSources(t, l.start())
	l.server.Close()
	l.web.Replicas, l.web.Labels = new(int32(1)), map[string]string{"tier": "web"}
	require.Equal(t, before, sitetest.MachineSources(t, l.start()))
	l.web.Size.Memory = "8Gi"
	require.True(t, l.findings().Refused())
}

func TestCredentialsGoOnlyToTheServerThatTheyWereMadeFor(t *testing.T) {
	l, other := newLab(t), proxmoxtest.New(t)
	l.site.Spec.Proxmox.URL = other.URL
	findings := l.findings()
	require.Contains(t, sentences(findings.Errors()), "it was made for another URL than the Site's")
	require.NotContains(t, sentences(findings), l.server.URL)
	require.Empty(t, other.Calls())
	require.Empty(t, l.server.Calls())
}

func TestTheProvidersCopyAlwaysVerifiesTLS(t *testing.T) {
	l := newLab(t)
	l.secret["insecure"], l.secret["url"], l.secret["secret"] = []byte("true"), []byte(l.server.URL+"/api2/json"), []byte(proxmoxtest.Secret+"\n")
	copied, err := provider.Credentials(&l.site.Spec, l.secret)
	require.NoError(t, err)
	want := l.server.Credentials()
	want["insecure"] = []byte("false")
	require.EqualValues(t, want, copied)
}
