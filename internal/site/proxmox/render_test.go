package proxmox_test

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/site/sitetest"
	"github.com/slipway-k8s/slipway/test/harness"
)

func TestConformance(t *testing.T) {
	sitetest.Run(t, provider, sampleSite(), sampleImage("1.34.3"), harness.Assets(t, "upstream", "cluster-api-provider-proxmox", "crds"))
}

func TestAStoredRevisionRendersAsItAlwaysDid(t *testing.T) {
	sitetest.Frozen(t, provider, "prod", 2)
}

func TestObjectsAndTheirMachinesFitUpstreamsCRDs(t *testing.T) {
	objects := append(sitetest.Frozen(t, provider, "prod", 2), sitetest.Example(t, provider, filepath.Join(harness.Root(), "examples", "proxmox"))...)
	sitetest.RequireFit(t, objects, harness.Assets(t, "upstream", "cluster-api", "crds"), harness.Assets(t, "upstream", "cluster-api-provider-proxmox", "crds"))
}

func TestWhichChangesReplaceMachines(t *testing.T) {
	for name, test := range map[string]struct {
		edit     func(*lab)
		replaces bool
	}{
		"more machines and addresses": {func(l *lab) { l.web.Replicas = new(int32(20)) }, false},
		"the cluster's hosts":         {func(l *lab) { l.cluster.Spec.Proxmox = on("pve1", "pve3") }, false},
		"the order of a group's":      {func(l *lab) { l.web.Proxmox = on("pve2", "pve1") }, false},
		"URL, hosts, DNS, memory and IDs of the Site": {func(l *lab) {
			settings := l.site.Spec.Proxmox
			settings.URL, settings.Nodes, settings.MaxMemoryPercent = "https://127.0.0.1:9", append(settings.Nodes, "pve4"), new(int32(200))
			settings.VMIDs, l.site.Spec.Networks[0].DNS = "5000-9999", []string{"192.0.2.9"}
		}, false},
		"the gateway":        {func(l *lab) { l.site.Spec.Networks[0].Gateway = "192.0.2.254" }, false},
		"a group's hosts":    {func(l *lab) { l.web.Proxmox = on("pve3") }, true},
		"the Site's storage": {func(l *lab) { l.site.Spec.Proxmox.Storage = "nfs" }, true},
		"the network's VLAN": {func(l *lab) { l.site.Spec.Networks[0].Proxmox = &v1.ProxmoxNetwork{VLAN: new(int32(7))} }, true},
	} {
		l := offlineLab(t)
		l.web.Proxmox = on("pve1", "pve2")
		before := sitetest.MachineSources(t, l.start())
		test.edit(l)
		l.cluster.Spec.Revision = "refreshed"
		if after := sitetest.MachineSources(t, l.start()); test.replaces {
			require.NotEqual(t, before, after, name)
		} else {
			require.Equal(t, before, after, name)
		}
	}
}
