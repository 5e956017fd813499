package proxmox_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/site"
	"github.com/slipway-k8s/slipway/internal/site/proxmox/proxmoxtest"
	"github.com/slipway-k8s/slipway/internal/site/sitetest"
)

// The keys are those of pkg/config in the cloud controller v0.13 and the storage driver v0.19.
func TestTheDriversGetTheirTokenAndTheProvidersFormOfID(t *testing.T) {
	l := newLab(t)
	l.site.Spec.Proxmox.AllowedStorages = []string{"local-lvm", "ceph"}
	revision := l.start().Revision
	const secret = `@"a'#b\:<&`
	l.secret["secret"] = []byte(secret)
	files, authority := sitetest.WorkloadFiles(t, provider, revision, l.secret)
	require.YAMLEq(t, fmt.Sprintf(`{features: {provider: capmox}, clusters: [{url: %q, token_id: %q, token_secret: %q, region: pve}]}`,
		l.server.URL+"/api2/json", proxmoxtest.TokenID, secret), files["kube-system/proxmox-config/config.yaml"])
	require.Equal(t, l.server.Authority, authority)
	require.Equal(t, []string{"ceph*", "local-lvm"}, sitetest.Classes(provider.Addons(revision).Disks))
}

func TestThePrintedCommandsLetWorkloadsAttachDisksAndMakeNoVM(t *testing.T) {
	acl := proxmoxtest.ACL{}
	l := newLab(t).edit(func(l *lab, c *cloud) {
		c.ACL, l.site.Spec.Proxmox.Pool = acl, "kubernetes"
		c.Guests = append(c.Guests, &guest{ID: 200, Name: "mail", Host: "pve1"}, &guest{ID: 100000, Name: "prod-cp-abcde", Host: "pve1", Pool: "kubernetes"})
	})
	logIn := func() (findings finding.List) {
		_, err := provider.LogIn(t.Context(), findings.About(v1.ObjectRef{}), site.LoginRequest{
			Site: &l.site.Spec, Workloads: true, Given: []byte(proxmoxtest.TokenID + "=" + proxmoxtest.Secret), Authority: l.server.Authority,
			Getenv: func(string) string { return "" },
		})
		require.NoError(t, err)
		return findings
	}
	lacking := logIn()
	requireFindings(t, lacking, "lacks Sys.Audit", "lacks VM.Audit, VM.Config.Disk on /pool/kubernetes", "Datastore.Audit on /storage/ceph")
	l.edit(func(*lab, *cloud) { acl.Run(sentences(lacking)) })
	requireFindings(t, logIn())
	l.edit(func(_ *lab, c *cloud) {
		require.Equal(t, map[string]bool{"VM.Audit": true, "VM.Config.Disk": true}, c.Privileges("/vms/100000"))
		require.Empty(t, c.Privileges("/vms/200"))
		require.Empty(t, c.Privileges("/storage/local"), "the boot data there holds every cluster's keys")
	})
}
