package vsphere_test

import (
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/vmware/govmomi/simulator"
	"github.com/vmware/govmomi/vim25/types"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/site/vsphere/vspheretest"
)

func TestImagesSayWhatTheirVersionWasTakenFrom(t *testing.T) {
	t.Parallel()
	l := newLab(t)
	l.AddTemplate("kubernetes", "golden", nil)
	l.AddTemplate("templates", "golden", nil)
	vspheretest.Edit(l.Inventory, "/DC0/vm/templates/golden", func(own *simulator.VirtualMachine) {
		own.Config.VAppConfig = &types.VmConfigInfo{Product: []types.VAppProductInfo{{Version: "kube-v1.32.3"}}}
	})
	l.AddTemplate("templates", "rocky-9-kube-v1.33.4", nil)
	l.AddTemplate("templates", "kube-v1.35.1", map[string]string{"KUBERNETES_SEMVER": "v1.35.0"})
	l.AddVM("templates", vm{Name: "no-template-kube-v1.30.0"})
	var rows [][]string
	for _, image := range vspheretest.Must(provider.Images(t.Context(), l.Secret.Login()))(t) {
		rows = append(rows, says(image.Ref, image.Version, image.OS, image.Evidence))
		require.Equal(t, image.Version == "1.34.3", image.Is(templatePath) && image.Is("templates/ubuntu-2404-kube-v1.34.3"), "a NodeImage may give the path")
	}
	require.Equal(t, [][]string{
		{"kubernetes/golden", "", "", "none"},
		{"templates/golden", "1.32.3", "", "vApp product version"},
		{"kube-v1.35.1", "", "", "vApp property KUBERNETES_SEMVER v1.35.0 contradicts name kube-v1.35.1"},
		{"rocky-9-kube-v1.33.4", "1.33.4", "rocky", "name"},
		{"ubuntu-2404-kube-v1.34.3", "1.34.3", "ubuntu", "vApp property KUBERNETES_SEMVER"},
	}, rows)
}

func TestASurveyProposesASiteThatPasses(t *testing.T) {
	t.Parallel()
	l := newLab(t)
	survey := func(addresses string) (v1.SiteSpec, error) {
		proposed, _, err := provider.Survey(t.Context(), new(finding.List).About(v1.ObjectRef{}), l.Secret.Login(), addresses)
		return proposed, err
	}
	_, err := survey("192.0.2.10-192.0.2.99")
	require.ErrorContains(t, err, "no running VM tells")
	l.AddGuest(vm{Name: "vcsa"}, "192.0.2.3")
	for _, addresses := range says("", "junk", "198.51.100.10-198.51.100.99") {
		_, err = survey(addresses)
		require.ErrorContains(t, err, "in 192.0.2.0/24 on VM Network")
	}

	l.editHosts("DC0_C1/*H0", func(host *simulator.HostSystem) { host.Summary.Hardware.MemorySize *= 2 })
	l.editDatastore(func(d *types.DatastoreSummary) { d.FreeSpace = 1 })
	l.Site.Spec = vspheretest.Must(survey("192.0.2.10-192.0.2.99"))(t)
	require.Equal(t, v1.VSphereLocation{ResourcePool: "DC0_C1/Resources", Datastore: "LocalDS_1"}, l.Site.Spec.VSphere.VSphereLocation)
	require.Equal(t, []v1.SiteNetwork{{
		Name: "default", CIDR: "192.0.2.0/24", Gateway: "192.0.2.1", DNS: says("192.0.2.2"),
		EndpointAddresses: says("192.0.2.10-192.0.2.18"), NodeAddresses: says("192.0.2.19-192.0.2.83"), ServiceAddresses: says("192.0.2.84-192.0.2.99"),
	}}, l.Site.Spec.Networks)
	l.Site.Spec.Credentials, l.Site.Spec.WorkloadCredentials = "vc", "vc-workloads"
	l.Expect()

	l.Do(vspheretest.Must(l.Finder.VirtualMachine(t.Context(), templatePath))(t).Destroy(t.Context()))
	_, err = survey("192.0.2.10-192.0.2.99")
	require.ErrorContains(t, err, "no template in /DC0 says")
}
