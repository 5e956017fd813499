package proxmox_test

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/slipway-k8s/slipway/internal/disk/disktest"
	"github.com/slipway-k8s/slipway/internal/image/imagetest"
	"github.com/slipway-k8s/slipway/internal/site"
	"github.com/slipway-k8s/slipway/internal/site/proxmox/proxmoxtest"
)

func newImportLab(t *testing.T) (*lab, imagetest.Cloud) {
	l := newLab(t)
	l.server.Edit(proxmoxtest.AllowImports)
	return l, imagetest.Cloud{Provider: provider, Site: &l.site.Spec, Login: l.secret.Login()}
}

func (l *lab) everything() (names []string) {
	l.server.Edit(func(c *proxmoxtest.Cloud) {
		for _, guest := range c.Guests {
			names = append(names, guest.Name)
		}
		for _, upload := range c.Uploads {
			names = append(names, upload.Volume)
		}
	})
	return names
}

func TestImport(t *testing.T) {
	file := disktest.Qcow2(t, imagetest.Version)
	sum := imagetest.Sum(imagetest.Read(t, file))

	t.Run("conforms, and a cluster can use the result", func(t *testing.T) {
		l, cloud := newImportLab(t)
		cloud.Conform(t, file, l.everything)
		l.image.Spec.Ref, l.image.Spec.Version = l.everything()[2], imagetest.Version
		requireFindings(t, l.findings())
	})

	t.Run("local storage gets a template on each host, also on one that is added", func(t *testing.T) {
		l, cloud := newImportLab(t)
		settings := l.site.Spec.Proxmox
		settings.Storage, settings.VMIDs = "local-lvm", "101-5000"
		for _, settings.Nodes = range [][]string{{"pve1", "pve2"}, {"pve1", "pve2", "pve3"}} {
			_, err := cloud.Import(t, file, "node")
			require.NoError(t, err)
		}
		var made []string
		l.server.Edit(func(c *proxmoxtest.Cloud) {
			for _, guest := range c.Guests[2:] {
				made = append(made, fmt.Sprint(guest.Name, " ", guest.ID, " ", guest.Host, " ", guest.Template, " ", guest.DiskSHA256 == sum))
			}
		})
		require.Equal(t, []string{"node 100 pve1 true true", "node 5001 pve2 true true", "node 5002 pve3 true true"}, made)
	})

	t.Run("a failure at any step leaves nothing", func(t *testing.T) {
		for _, task := range []string{"imgcopy", "qmcreate", "qmtemplate"} {
			l, cloud := newImportLab(t)
			before := l.everything()
			l.server.Edit(func(c *proxmoxtest.Cloud) { c.FailingTasks = map[string]string{task: "No space left on device"} })
			_, err := cloud.Import(t, file, "")
			require.ErrorContains(t, err, task+` on pve1 failed: "No space left on device"; read its log`)
			require.Equal(t, before, l.everything())
		}
	})

	t.Run("the next run clears away only its own", func(t *testing.T) {
		l, cloud := newImportLab(t)
		l.server.Edit(func(c *proxmoxtest.Cloud) { c.Failing = map[string]int{"/100/config": http.StatusInternalServerError} })
		_, err := cloud.Import(t, file, "node")
		require.Error(t, err)
		require.Contains(t, l.everything(), site.StagingName(sum))
		found, err := provider.Images(t.Context(), cloud.Login)
		require.NoError(t, err)
		require.Equal(t, site.FoundImage{Ref: site.StagingName(sum), Location: "VM 100 on pve1", Evidence: "an unfinished import"}, found[0])

		l.server.Edit(func(c *proxmoxtest.Cloud) {
			c.Failing = nil
			c.Guests = append(c.Guests, &proxmoxtest.Guest{ID: 200, Host: "pve1", Name: site.StagingName(sum)}, &proxmoxtest.Guest{ID: 201, Host: "pve1", Name: "clone", Config: c.Guest(100).Config})
			c.Uploads = append(c.Uploads, &proxmoxtest.Upload{Host: "pve2", Volume: "local:import/slipway-unfinished-" + sum + ".qcow2"}, &proxmoxtest.Upload{Host: "pve1", Volume: "local:import/mine.qcow2"})
		})
		_, err = cloud.Import(t, file, "node")
		require.NoError(t, err)
		require.Equal(t, []string{site.StagingName(sum), "clone", "node", "local:import/mine.qcow2"}, l.everything()[2:])
	})

	t.Run("the privileges that it names are enough", func(t *testing.T) {
		for _, pool := range []string{"", "kubernetes"} {
			l, cloud := newImportLab(t)
			acl := proxmoxtest.ACL{}
			l.site.Spec.Proxmox.Pool = pool
			l.server.Edit(func(c *proxmoxtest.Cloud) { c.ACL = acl })
			_, err := cloud.Import(t, file, "")
			require.ErrorContains(t, err, "VM.Config.HWType")
			l.server.Edit(func(*proxmoxtest.Cloud) { acl.Run(err.Error()) })
			_, err = cloud.Import(t, file, "")
			require.NoError(t, err)
		}
	})

	t.Run("refusals", func(t *testing.T) {
		for want, edit := range map[string]func(*proxmoxtest.Cloud){
			"pvesm set local --content iso,import": func(c *proxmoxtest.Cloud) { c.Storage("local").Content = "iso" },
			"make room there":                      func(c *proxmoxtest.Cloud) { c.Storage("local").Available = 1 },
			"pve2 needs a template of its own":     func(c *proxmoxtest.Cloud) { c.Storage("ceph").Shared, c.Host("pve2").Offline = false, true },
		} {
			l, cloud := newImportLab(t)
			l.server.Edit(func(c *proxmoxtest.Cloud) { c.Writable = false; edit(c) })
			_, err := cloud.Import(t, file, "")
			require.ErrorContains(t, err, want)
		}
		_, cloud := newImportLab(t)
		_, err := cloud.Import(t, imagetest.OVA(t, disktest.Raw(t, imagetest.Version)), "")
		require.ErrorContains(t, err, "Proxmox takes qcow2 and raw")
	})
}
